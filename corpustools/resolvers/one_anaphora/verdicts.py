"""What a resolver says about an occurrence, and the row that follows from it."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ...tables.rows import LINK_COLUMNS, Row
from .occurrences import Occurrence
from .phrases import extent

COLUMNS = (*LINK_COLUMNS, "score")


class Verdict(NamedTuple):
    """`anaphor` is the chance that it is one. `margins` has each noun's log odds against no antecedent."""

    anaphor: float
    margins: Mapping[int, float]

    @property
    def accepts(self) -> bool:
        return self.anaphor >= 0.5


Resolver = Callable[[Sequence[Occurrence]], list[Verdict]]


def link(one: Occurrence, verdict: Verdict) -> Row:
    """The best antecedent or none, scored by the chance that detection and selection are both right."""
    nearest_first = sorted(verdict.margins.items(), key=lambda item: abs(one.at - item[0]))  # which wins a tie
    options: dict[int | None, float] = dict([(None, 0.0), *nearest_first])
    best = max(options, key=options.__getitem__)
    score = verdict.anaphor / sum(math.exp(margin - options[best]) for margin in options.values())
    span = None if best is None else extent(one, best)
    address, text = (one.address(span), one.text(span)) if span else ("", "")
    return one.doc, one.anaphor, address, one.text(one.span), text, float(f"{score:.4g}")
