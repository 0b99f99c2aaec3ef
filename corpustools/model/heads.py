"""The head word of a mention or a phrase: the one that the annotation states, else by the tree, else by tags."""

import re
from collections.abc import Iterable, Sequence

from .document import ROOT, Document, Piece, Span, Token
from .relations import ONE

FUNCTION_WORDS = ("特殊", "助詞", "判定詞", "助動詞")
"""How JUMAN's tags of signs, particles, the copula and auxiliaries start."""

# Over UPOS, Penn, C5 and C7 tags, and either half of an ambiguity tag.
_NOUN = re.compile(r"(^|-)(NOUN|PROPN|N[NPD])")
_PREMODIFIER = re.compile(r"(^|-)(ADJ|NUM|JJ|AJ|CD|CRD|ORD|MC)")
_JOINERS = ("-", "'s", "’s", "'", "’")


def head_of(document: Document, span: Span | Iterable[Piece]) -> Piece:
    """The token that heads a span, or some pieces: *car* in "John's old car from Spain".

    A span without tokens is its own head.
    """
    pieces = span.pieces if isinstance(span, Span) else tuple(span)
    places = [Piece(piece.sentence, at, at + 1) for piece in pieces for at in range(piece.start, piece.end)]
    if isinstance(span, Span) and span.head is not None and span.head < len(places):
        return places[span.head]
    if len(places) < 2:
        return (places or pieces)[0]
    tokens = {place: document.sentences[place.sentence].tokens[place.start] for place in places}
    if all(token.head is not None for token in tokens.values()):
        # As in CorefUD: of several words that no other in the span governs, the first.
        words = [place for place, token in tokens.items() if not _is_sign(token)] or places
        inside = {place[:2] for place in words}
        return next((place for place in words if not _is_governed(document, place, inside)), words[0])
    return places[head_by_tags([tokens[place] for place in places])]


def head_by_tags(tokens: Sequence[Token]) -> int:
    """The index of the head among some tokens, of which there is at least one.

    In Japanese it is the last that is no function word: 屋根 in 「屋根」は. Otherwise it is the last noun before
    anything that modifies it from behind; without a noun, the last word.
    """
    backwards = range(len(tokens) - 1, -1, -1)
    if not tokens[-1].upos and not tokens[-1].tag.isascii():
        return next((at for at in backwards if not tokens[at].tag.startswith(FUNCTION_WORDS)), 0)
    head, is_open = None, True
    for at, token in enumerate(tokens):
        if _NOUN.search(token.upos or token.tag) or token.form.lower() in ONE:
            head, is_open = at, False
        elif token.form.lower() in _JOINERS:  # "John's broken car", "water-cooled engine"
            is_open = True
        elif not is_open and not _PREMODIFIER.search(token.upos or token.tag):
            break
    return min(backwards, key=lambda at: _is_sign(tokens[at])) if head is None else head


def in_cycle(tokens: Sequence[Token]) -> int | None:
    """The index of a token whose heads lead back to itself, if there is one."""
    reached_from: dict[int, int] = {}
    for start in range(len(tokens)):
        at: int | None = start
        while at is not None and 0 <= at < len(tokens) and at not in reached_from:
            reached_from[at] = start
            at = tokens[at].head
        if at is not None and reached_from.get(at) == start:
            return at
    return None


def _is_governed(document: Document, place: Piece, inside: set[tuple[int, int]]) -> bool:
    """Whether one of the words `inside`, each a sentence and an index, stands above this one in the tree."""
    tokens = document.sentences[place.sentence].tokens
    head = tokens[place.start].head
    for _ in tokens:  # so that a cycle ends too
        if head is None or head == ROOT or (place.sentence, head) in inside:
            break
        head = tokens[head].head
    return (place.sentence, head) in inside


def _is_sign(token: Token) -> bool:
    return token.upos == "PUNCT" if token.upos else not any(map(str.isalnum, token.form))
