"""Average precision and rank correlation, in which tied scores enter together.

Rows are sorted once. A figure is then a function of each document's weight, which makes a bootstrap cheap.
"""

from dataclasses import dataclass

import numpy as np

from ..statistics import Bools, Floats, Ints


@dataclass(frozen=True)
class PooledPrecision:
    """A row's `step` is the first of the positives' distinct scores, from the top, that it reaches."""

    step: Ints
    doc: Ints
    positive: Ints

    @classmethod
    def of(cls, doc: Ints, positive: Bools, predicted: Floats) -> "PooledPrecision":
        levels = np.unique(-predicted[positive])
        step = np.searchsorted(levels, -predicted)
        reached = step < len(levels)
        return cls(step[reached], doc[reached], np.flatnonzero(positive[reached]))

    def value(self, weights: Floats) -> float | None:
        rows = weights[self.doc]
        hits = np.bincount(self.step[self.positive], rows[self.positive])
        if not hits.any():
            return None
        retrieved = np.bincount(self.step, rows).cumsum()
        return float((hits * hits.cumsum() / np.maximum(retrieved, 1)).sum() / hits.sum())


@dataclass(frozen=True)
class RankCorrelation:
    """Spearman's. `gold` and `predicted` number each side's distinct scores in rising order."""

    gold: Ints
    predicted: Ints
    doc: Ints

    @classmethod
    def of(cls, doc: Ints, gold: Floats, predicted: Floats) -> "RankCorrelation":
        order = np.argsort(predicted)
        gold_levels, levels = (np.unique(side[order], return_inverse=True)[1] for side in (gold, predicted))
        return cls(gold_levels, levels, doc[order])

    def value(self, weights: Floats) -> float | None:
        rows = weights[self.doc]
        (gold, gold_spread), (predicted, spread) = _ranks(self.gold, rows), _ranks(self.predicted, rows)
        if not (gold_spread and spread):
            return None
        together = np.einsum("i,i,i", rows, gold[self.gold], predicted[self.predicted])
        return float(np.clip(together / np.sqrt(gold_spread * spread), -1, 1))


def _ranks(levels: Ints, rows: Floats) -> tuple[Floats, float]:
    """Each level's mean rank, centred on 0, and their sum of squares over the rows."""
    sizes = np.bincount(levels, rows)
    ranks = sizes.cumsum() - (sizes + sizes.sum()) / 2
    return ranks, float(np.einsum("i,i,i", sizes, ranks, ranks))


def average_precisions(anaphor: Ints, positive: Bools, predicted: Floats) -> tuple[Ints, Floats]:
    """The anaphors that have a positive row, and the average precision of each."""
    order = np.lexsort((-predicted, anaphor))
    anaphor, positive, predicted = anaphor[order], positive[order], predicted[order]
    ends = np.flatnonzero(np.append((np.diff(anaphor) != 0) | (np.diff(predicted) != 0), True)) + 1
    rows = np.flatnonzero(positive)
    first, end = np.searchsorted(anaphor, anaphor[rows]), ends[np.searchsorted(ends, rows, side="right")]
    hits = np.append(0, positive.cumsum())
    found, index, counts = np.unique(anaphor[rows], return_inverse=True, return_counts=True)
    return found, np.bincount(index, (hits[end] - hits[first]) / (end - first)) / counts
