"""The head word of a span: from dependencies where the tokens have them, else by a rule over English tags."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .document import ROOT, Document, Piece, Token
from .relations import ONE

# Over UPOS, Penn, C5 and C7 tags, and either half of an ambiguity tag.
_NOUN = re.compile(r"(^|-)(NOUN|PROPN|N[NPD])")
_PREMODIFIER = re.compile(r"(^|-)(ADJ|NUM|JJ|AJ|CD|CRD|ORD|MC)")
_JOINERS = ("-", "'s", "’s", "'", "’")


class _Word(NamedTuple):
    place: Piece
    token: Token


def head_of(document: Document, pieces: Iterable[Piece]) -> Piece:
    """The one token that heads a span: *car* in "John's old car from Spain". An empty span is its own head."""
    pieces = tuple(pieces)
    words = [
        _Word(Piece(piece.sentence, at, at + 1), document.sentences[piece.sentence].tokens[at])
        for piece in pieces
        for at in range(piece.start, piece.end)
    ]
    if not words:
        return pieces[0]
    if all(word.token.head is not None for word in words):
        return min(words, key=lambda word: (_is_sign(word.token), _depth(document, word.place))).place
    return _by_tags(words).place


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


def _depth(document: Document, place: Piece) -> int:
    """The steps up to the root. The count ends on a cycle too."""
    tokens = document.sentences[place.sentence].tokens
    depth, head = 0, tokens[place.start].head
    while head is not None and head != ROOT and depth < len(tokens):
        depth, head = depth + 1, tokens[head].head
    return depth


def _by_tags(words: list[_Word]) -> _Word:
    """The last noun before anything that modifies it from behind; without a noun, the last word."""
    head, is_open = None, True
    for word in words:
        token = word.token
        if _NOUN.search(token.upos or token.tag) or token.form.lower() in ONE:
            head, is_open = word, False
        elif token.form.lower() in _JOINERS:  # "John's broken car", "water-cooled engine"
            is_open = True
        elif not is_open and not _PREMODIFIER.search(token.upos or token.tag):
            break
    return head or min(reversed(words), key=lambda word: _is_sign(word.token))


def _is_sign(token: Token) -> bool:
    return token.upos == "PUNCT" if token.upos else not any(map(str.isalnum, token.form))
