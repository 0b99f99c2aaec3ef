"""A question as the network takes it: windows of sub-words, the nouns in them, and the pairs to score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import notes
from ...model.address import NULL, SPECIALS
from .features import MOST_FEATURES, features_of
from .questions import Floats, Pieces, Question
from .subwords import Subwords, home, windows

Indices = NDArray[np.int64]
Slot = tuple[int, tuple[int, ...]]
"""A window, and the places in it whose vectors are averaged for one noun or special antecedent."""
RESERVED = 2 + len(SPECIALS)


@dataclass(frozen=True, eq=False)
class Example:
    """A window is a start mark, text, an end mark and the five specials, whose ids are -1 to -5.

    `pairs` holds two indices into `slots` for each pair. The first `asked` are the question's; after them comes
    `[NULL]` for each anaphor that lacked it, since calibration needs it. `gold` is for those asked. `unknown`
    counts the sub-words that the encoder lacks.
    """

    windows: list[list[int]]
    slots: list[Slot]
    pairs: Indices
    anaphor: Indices
    null: NDArray[np.bool_]
    features: Indices
    asked: int
    gold: Floats
    loss: str
    windowed: bool
    unknown: int

    @property
    def length(self) -> int:
        return sum(map(len, self.windows))

    @property
    def terms(self) -> int:
        return self.rivals.shape[1] if self.loss == "ranking" else self.asked

    @cached_property
    def rivals(self) -> Indices:
        return rivals_of(self.anaphor[: self.asked], self.gold)


def account_for(examples: Iterable[Example]) -> None:
    """Say what the encoder could not take as it stood."""
    for example in examples:
        notes.count("documents longer than the encoder's input, read in windows", example.windowed)
        notes.count("sub-words that the encoder does not know", example.unknown)


def rivals_of(anaphor: Indices, gold: Floats) -> Indices:
    """Two rows of indices: each pair, and each of the same anaphor that scores less."""
    by_anaphor = np.split(np.argsort(anaphor, kind="stable"), np.bincount(anaphor).cumsum()[:-1])
    above = np.flatnonzero(gold > 0)
    lower = [(own := by_anaphor[anaphor[pair]])[gold[own] < gold[pair]] for pair in above]
    return np.stack([above.repeat(list(map(len, lower))), np.concatenate([above[:0], *lower])])


@dataclass(frozen=True)
class Preparing:
    """`length` is a window's, marks and specials included. `vocabulary` numbers the features from 1."""

    tokenizer: Any
    length: int
    spaced: bool
    vocabulary: Mapping[str, int]
    loss: str

    def example(self, question: Question, gold: Sequence[float] | Floats = ()) -> Example:
        anaphors = {anaphor: None for anaphor, _ in question.pairs}
        answered = {anaphor for anaphor, other in question.pairs if other == NULL}
        pairs = [*question.pairs, *((anaphor, NULL) for anaphor in anaphors if anaphor not in answered)]
        numbers = {anaphor: number for number, anaphor in enumerate(anaphors)}
        layout = _Layout(
            Subwords.of(question.document, self.tokenizer, spaced=self.spaced), self.length - RESERVED
        )
        slots = [layout.pair(anaphor, other) for anaphor, other in pairs]
        return Example(
            [self._marked(layout.subwords.ids[run.start : run.stop]) for run in layout.used],
            list(layout.slots),
            np.array(slots, dtype=np.int64),
            np.array([numbers[anaphor] for anaphor, _ in pairs], dtype=np.int64),
            np.array([other == NULL for _, other in pairs]),
            self._features(Question(question.document, pairs, [])),
            len(question.pairs),
            np.array(gold, dtype=np.float64),
            self.loss,
            len(layout.windows) > 1,
            layout.subwords.ids.count(self.tokenizer.unk_token_id),
        )

    def _marked(self, ids: list[int]) -> list[int]:
        own = self.tokenizer
        start, end = (
            next((mark for mark in marks if mark is not None), 0)
            for marks in ((own.cls_token_id, own.bos_token_id), (own.sep_token_id, own.eos_token_id))
        )
        return [start, *ids, end, *range(-1, -1 - len(SPECIALS), -1)]

    def _features(self, question: Question) -> Indices:
        named, width = (features_of(question), MOST_FEATURES) if self.vocabulary else ([], 0)
        rows = [[self.vocabulary.get(name, 0) for name in names] + [0] * (width - len(names)) for names in named]
        return np.array(rows, dtype=np.int64)


class _Layout:
    """Both ends of a pair are read in the anaphor's window if they can be, and else each in its own."""

    def __init__(self, subwords: Subwords, size: int) -> None:
        self.subwords = subwords
        self.windows = windows(len(subwords.ids), size)
        self.used: dict[range, int] = {}
        self.slots: dict[Slot, int] = {}
        self._nouns: dict[Pieces, tuple[list[int], range]] = {}

    def pair(self, anaphor: Pieces, other: Pieces | str) -> tuple[int, int]:
        places, window = self._noun(anaphor)
        first = self._slot(window, places)
        if isinstance(other, str):
            return first, self._numbered(window, (len(window) + 2 + SPECIALS.index(other),))
        places, own = self._noun(other)
        return first, self._slot(window if places[0] in window and places[-1] in window else own, places)

    def _noun(self, pieces: Pieces) -> tuple[list[int], range]:
        if pieces not in self._nouns:
            places = self.subwords.at(pieces)
            self._nouns[pieces] = places, self.windows[home(places[len(places) // 2], self.windows)]
        return self._nouns[pieces]

    def _slot(self, window: range, places: list[int]) -> int:
        return self._numbered(window, tuple(1 + place - window.start for place in places if place in window))

    def _numbered(self, window: range, places: tuple[int, ...]) -> int:
        return self.slots.setdefault((self.used.setdefault(window, len(self.used)), places), len(self.slots))
