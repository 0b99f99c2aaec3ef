"""Judgments at one level of measurement, with what several figures need worked out once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..judgments import Codes, Judgments
from .distances import Distance, distance_at
from .ratings import Ratings


@dataclass(frozen=True)
class Study:
    """`whole` is the study that these judgments are a part of, and whose labels they keep."""

    judgments: Judgments
    level: str
    whole: "Study | None" = None

    @cached_property
    def distance(self) -> Distance:
        if self.whole:
            return self.whole.distance
        try:
            return distance_at(self.level, self.judgments.scheme)
        except InputError as error:
            raise self._stray_word() or InputError(error.cause, self.judgments.pile.name) from None

    def _stray_word(self) -> InputError | None:
        """Among labels that are mostly numbers, the fault is in the cell that is none."""
        judgments, scheme = self.judgments, self.judgments.scheme
        is_word = np.array([isinstance(scheme.spelling.key(name), str) for name in scheme.names])[judgments.label]
        if not 0 < is_word.mean() < 0.5:
            return None
        first = np.flatnonzero(is_word)[np.argmin(judgments.row[is_word])]
        label = scheme.names[judgments.label[first]]
        remedy = f"mend the cell, say --missing {label!r} if it is no judgment, or give its place in --order"
        return judgments.pile.error(
            judgments.row[first], f"--level {self.level} needs numbers, not {label!r}; {remedy}"
        )

    @cached_property
    def counts(self) -> Ratings:
        return Ratings.counted(self.judgments)

    @cached_property
    def attributed(self) -> Ratings:
        return Ratings.attributed(self.judgments)

    def annotator(self, purpose: str) -> Codes:
        """Who gave each judgment. An error if the table has only counts."""
        if self.judgments.annotator is None:
            raise InputError(f"{purpose} needs to know who judged what, and these are only counts")
        return self.judgments.annotator
