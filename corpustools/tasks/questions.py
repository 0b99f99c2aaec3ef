"""A question, which is a few sentences with an anaphor and any candidates, and an answer to it.

Inside a question, an address names a sentence by its place in the passage (`0:3-5`). The page sees only these,
so nothing in a gold check tells it from the other questions.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..model.address import Address, format_address, is_address, parse_address
from ..model.document import Piece, Sentence


class Answer(NamedTuple):
    """The antecedents that one annotator chose for an anaphor. `[NULL]` stands alone.

    `best` is the most essential of them, in a task that asks for one.
    """

    antecedents: tuple[str, ...]
    best: str = ""

    def stored(self) -> str:
        return json.dumps(self)

    @classmethod
    def load(cls, stored: str) -> "Answer":
        antecedents, best = json.loads(stored)
        return cls(tuple(antecedents), best)


class Key(NamedTuple):
    """The right answer. `optional` may be selected as well; `explanation` is by language."""

    answer: Answer
    optional: tuple[str, ...]
    explanation: dict[str, str]


def pieces(local: str) -> list[Piece]:
    """The runs of tokens at an address inside a question. Raises `ValueError`."""
    return [Piece(int(piece.sentence), piece.start, piece.end) for piece in parse_address(local)]


def local_address(runs: list[Piece]) -> str:
    return " ".join(f"{run.sentence}:{run.start}-{run.end}" for run in runs)


def words_at(local: str) -> set[tuple[int, int]]:
    """Each token at an address, as its sentence and its place there."""
    return {(run.sentence, token) for run in pieces(local) for token in range(run.start, run.end)}


@dataclass(frozen=True)
class Question:
    """What the page asks about one anaphor.

    `frames` gives the part of an address that the page marks, where that is not all of it.

    `about` holds the cells of the candidates table that the export repeats, and `start` is the place of the
    first sentence in its document. A question that the config file spells out has no `doc`.
    """

    doc: str
    sentences: tuple[Sentence, ...]
    anaphor: str
    candidates: tuple[str, ...] = ()
    frames: Mapping[str, str] = field(default_factory=dict)
    about: Mapping[str, str] = field(default_factory=dict)
    start: int = 0

    def address(self, local: str) -> str:
        """The address in the corpus. A special or empty antecedent stays as it is."""
        if not is_address(local):
            return local
        return format_address(tuple(Address(self.sentences[p.sentence].id, p.start, p.end) for p in pieces(local)))

    def text(self, local: str) -> str:
        if not is_address(local):
            return ""
        return " ".join(self.sentences[run.sentence].text(run.start, run.end) for run in pieces(local))

    def has(self, run: Piece) -> bool:
        """Whether these are words of the passage."""
        return 0 <= run.sentence < len(self.sentences) and run.start < run.end <= len(
            self.sentences[run.sentence].tokens
        )

    def frame(self, local: str) -> str:
        return self.frames.get(local, local)

    @property
    def japanese(self) -> bool:
        """Whether there are kana in it."""
        return any("ぁ" <= letter <= "ヺ" for sentence in self.sentences for letter in sentence.text())

    def shown(self) -> dict[str, Any]:
        """What the page gets."""
        return {
            "sentences": [[token[:2] for token in sentence.tokens] for sentence in self.sentences],
            "anaphor": self.frame(self.anaphor),
            "candidates": [{"address": local, "frame": self.frame(local)} for local in self.candidates],
            "language": "ja" if self.japanese else "",
        }
