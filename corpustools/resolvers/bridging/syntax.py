"""A document's dependency tree over the units that pairs point at: base phrases in KNP, else words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from ...model.bridging import FUNCTION_WORDS, base_phrases
from ...model.document import BUNSETSU, ROOT, Document, Sentence, Span, Token
from .questions import Pieces

_MARKING = ("case", "det", "nmod:poss")


class Unit(NamedTuple):
    """`number` counts through the document, and `parent` is one such.

    `link` is the dependency's type. `marker` is the particles of a base phrase (の, には), or a word's preposition
    and determiner. `chunk` is the number of the first unit in its bunsetsu.
    """

    number: int
    sentence: int
    parent: int | None
    link: str
    marker: str
    lemma: str
    tag: str
    chunk: int


@dataclass(frozen=True)
class Tree:
    units: list[Unit]
    by_token: dict[tuple[int, int], Unit]
    dependents: dict[int | None, list[Unit]]

    @classmethod
    def of(cls, document: Document) -> "Tree":
        tree = cls([], {}, {})
        phrases: dict[int, list[Span]] = {}
        for span in base_phrases(document):
            phrases.setdefault(span.pieces[0].sentence, []).append(span)
        starts = {span.pieces[0][:2] for span in document.spans if span.kind == BUNSETSU}
        for index, sentence in enumerate(document.sentences):
            if index in phrases:
                tree._add_phrases(index, sentence, phrases[index], starts)
            else:
                tree._add_words(index, sentence)
        for unit in tree.units:
            tree.dependents.setdefault(unit.parent, []).append(unit)
        return tree

    @property
    def is_parsed(self) -> bool:
        return any(unit.link for unit in self.units)

    def unit(self, pieces: Pieces) -> Unit:
        """The unit at an address. Of several, the last whose parent lies outside; for an empty node, the next."""
        found = [self.by_token[p.sentence, at] for p in pieces for at in range(p.start, p.end)]
        if not found:
            sentence, at = pieces[0][:2]
            return self.by_token.get((sentence, at)) or self.by_token.get((sentence, at - 1), self.units[0])
        inside = {unit.number for unit in found}
        return next((unit for unit in reversed(found) if unit.parent not in inside), found[-1])

    def _add_phrases(
        self, index: int, sentence: Sentence, spans: list[Span], starts: set[tuple[int, int]]
    ) -> None:
        first = chunk = len(self.units)
        for number, span in enumerate(spans, first):
            piece, dependency = span.pieces[0], span.extra.get("knp:dependency", "")
            chunk = number if piece[:2] in starts else chunk
            head, marker = _head_and_marker(sentence.tokens[piece.start : piece.end])
            target = int(dependency[:-1]) if dependency[:-1].isdecimal() else len(spans)
            parent = first + target if target < len(spans) else None
            unit = Unit(number, index, parent, dependency[-1:], marker, head.lemma or head.form, head.tag, chunk)
            self.units.append(unit)
            self.by_token.update({(index, at): unit for at in range(piece.start, piece.end)})

    def _add_words(self, index: int, sentence: Sentence) -> None:
        first = len(self.units)
        markers: dict[int | None, str] = {}
        for token in sentence.tokens:
            if token.deprel in _MARKING:
                word = "POSS" if token.deprel == "nmod:poss" else token.form.lower()
                markers[token.head] = f"{markers.get(token.head, '')} {word}".strip()
        for at, token in enumerate(sentence.tokens):
            parent = None if token.head in (None, ROOT) else first + (token.head or 0)
            lemma, tag = (token.lemma or token.form).lower(), token.tag or token.upos
            unit = Unit(first + at, index, parent, token.deprel, markers.get(at, ""), lemma, tag, first + at)
            self.units.append(unit)
            self.by_token[index, at] = unit


def unit_name(document: Document) -> str:
    return "base phrases" if base_phrases(document) else "words"


def _head_and_marker(tokens: Sequence[Token]) -> tuple[Token, str]:
    """屋根 and には、 for 屋根には、.

    `pairs` finds a head by a rule of its own, which also passes over a prefix and may find none. This one stays as
    it is, since stored models have weights for the tags and markers that it gives.
    """
    tail = len(list(takewhile(lambda token: token.tag.startswith(FUNCTION_WORDS), reversed(tokens[1:]))))
    end = len(tokens) - tail
    return tokens[end - 1] if tokens else Token(""), "".join(token.form for token in tokens[end:])
