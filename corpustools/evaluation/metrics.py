"""The bridging metrics of Ueda and Kurohashi (2022), on arrays with one entry for each gold row.

Rows are sorted once. A figure is then a function of each document's weight, which makes a bootstrap cheap.
In average precision and rank correlation, tied scores enter together.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..statistics import Bools, Figures, Floats, Ints, fraction, precision_recall_f1

THRESHOLD = 7 / 16
METRICS = ("multi_f1", "single_f1", "accuracy", "map", "pooled_ap", "spearman")


def bridging_metrics(
    anaphor: Ints, null: Bools, gold: Floats, predicted: Floats, threshold: float = THRESHOLD
) -> Figures:
    """Each of `METRICS`, or `None` where it is undefined. `null` marks the `[NULL]` rows."""
    anaphor = np.unique(anaphor, return_inverse=True)[1]
    pairs = Pairs(np.zeros_like(anaphor), anaphor, null, gold, predicted, threshold, threshold)
    figures = Scorer.of(pairs).figures(np.ones(1))
    return {key: figures[key] for key in METRICS}


def single_f1(anaphor: Ints, null: Bools, gold: Floats, predicted: Floats) -> float | None:
    """Single-F1 alone, which is quicker than `bridging_metrics`. `anaphor` counts from 0 without gaps."""
    rows = _single_rows(Pairs(anaphor, anaphor, null, gold, predicted, THRESHOLD, THRESHOLD), np.ones_like(null))
    return fraction(2 * len(rows["right"]), len(rows["answered"]) + len(rows["answerable"]))


def best_threshold(null: Bools, gold: Floats, predicted: Floats, threshold: float = THRESHOLD) -> float:
    """The predicted score from which to call a pair positive for the best `multi_f1`; the highest of equals.

    Gold is positive from `threshold`, which is also the answer where there is nothing to find.
    """
    positive = gold[~null] >= threshold
    if not positive.any():
        return threshold
    levels, level = np.unique(-predicted[~null], return_inverse=True)
    f1 = np.bincount(level, positive).cumsum() / (np.bincount(level).cumsum() + positive.sum())
    return float(-levels[f1.argmax()])


@dataclass(frozen=True)
class Pairs:
    """Gold's rows with their predictions. `doc` and `anaphor` are numbers from 0, with none left out."""

    doc: Ints
    anaphor: Ints
    null: Bools
    gold: Floats
    predicted: Floats
    threshold: float
    predicted_threshold: float

    @cached_property
    def first_rows(self) -> Ints:
        return np.unique(self.anaphor, return_index=True)[1]

    @cached_property
    def gold_tops(self) -> Bools:
        """Each anaphor's tied best antecedents. It has none if `[NULL]` beats them, or if they score 0."""
        return ~self.null & (self.gold == self._highest(self.gold, np.ones_like(self.null))) & (self.gold > 0)

    @cached_property
    def may_be_null(self) -> Bools:
        """For each row, whether `[NULL]` is among the tied best of its anaphor in gold."""
        return self._highest(self.gold, self.null) == self._highest(self.gold, np.ones_like(self.null))

    @cached_property
    def answers(self) -> Ints:
        """The row that each anaphor's prediction picks, if any: the earliest of its best, unless that is `[NULL]`.

        A best pair at 0 is no answer where `[NULL]` is at 0 too. Without a `[NULL]` row, it must score over 0.
        """
        best = self._highest(self.predicted, np.ones_like(self.null))
        null = self._highest(self.predicted, self.null)
        stands = np.where(np.isneginf(null), best > 0, (best != 0) | (null != 0))
        rows = self.earliest((self.predicted == best) & stands)
        return rows[~self.null[rows]]

    def earliest(self, among: Bools) -> Ints:
        rows = np.flatnonzero(among)
        return rows[np.unique(self.anaphor[rows], return_index=True)[1]]

    def _highest(self, scores: Floats, among: Bools) -> Floats:
        """For each row, the highest score among its anaphor's rows."""
        highest = np.full(len(self.first_rows), -np.inf)
        np.maximum.at(highest, self.anaphor[among], scores[among].astype(float))
        return highest[self.anaphor]


@dataclass(frozen=True)
class PooledPrecision:
    """The average precision of all pairs at once.

    A row's `step` is the first of the positives' distinct scores, from the top, that it reaches.
    """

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
    """Spearman's rank correlation. `gold` and `predicted` number each side's distinct scores in rising order."""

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


@dataclass(frozen=True)
class Scorer:
    """All the metrics of one system, for any weighting of the documents.

    `sums` holds, by name, each document's share of the counts that most figures are made of.
    """

    sums: dict[str, Floats]
    pooled: PooledPrecision
    correlation: RankCorrelation

    @classmethod
    def of(cls, pairs: Pairs, part: Bools | None = None) -> "Scorer":
        """The scorer of all rows, or of the `part` with one kind of antecedent.

        A top pair of the other kind is then no answer.
        """
        part = np.ones_like(pairs.null) if part is None else part
        links, positive = part & ~pairs.null, pairs.gold >= pairs.threshold
        documents = int(pairs.doc.max(initial=0)) + 1
        counted = _multi_rows(pairs, links) | _single_rows(pairs, part)
        sums = {name: np.bincount(pairs.doc[rows], minlength=documents) * 1.0 for name, rows in counted.items()}
        anaphors, precisions = average_precisions(pairs.anaphor[links], positive[links], pairs.predicted[links])
        docs = pairs.doc[pairs.first_rows[anaphors]]
        sums["precisions"] = np.bincount(docs, precisions, documents) * 1.0
        sums["ranked"] = np.bincount(docs, minlength=documents) * 1.0
        return cls(
            sums,
            PooledPrecision.of(pairs.doc[links], positive[links], pairs.predicted[links]),
            RankCorrelation.of(pairs.doc[part], pairs.gold[part], pairs.predicted[part]),
        )

    def resampled(self, drawn: Ints) -> Figures:
        """The figures over these documents, each as often as it is named."""
        return self.figures(np.bincount(drawn, minlength=len(drawn)).astype(float))

    def figures(self, weights: Floats) -> Figures:
        """The figures, with each document counted as often as its weight says."""
        total = {name: float(shares @ weights) for name, shares in self.sums.items()}
        return {
            **precision_recall_f1(total["multi_right"], total["multi_predicted"], total["multi_gold"], "multi_"),
            **precision_recall_f1(total["right"], total["answered"], total["answerable"], "single_"),
            "accuracy": fraction(total["right"] + total["rightly_null"], total["anaphors"]),
            "map": fraction(total["precisions"], total["ranked"]),
            "pooled_ap": self.pooled.value(weights),
            "spearman": self.correlation.value(weights),
        }


def _multi_rows(pairs: Pairs, links: Bools) -> dict[str, Bools | Ints]:
    gold = links & (pairs.gold >= pairs.threshold)
    predicted = links & (pairs.predicted >= pairs.predicted_threshold)
    return {"multi_right": gold & predicted, "multi_predicted": predicted, "multi_gold": gold}


def _single_rows(pairs: Pairs, part: Bools) -> dict[str, Bools | Ints]:
    """The rows that Single-F1 and accuracy count.

    Of gold's tied tops, `[NULL]` too, the predicted one counts, or else the first antecedent.
    """
    answers, firsts = pairs.answers, pairs.earliest(pairs.gold_tops)
    right = answers[pairs.gold_tops[answers]]
    found = np.isin(pairs.anaphor[firsts], pairs.anaphor[right])
    rightly_null = pairs.may_be_null[firsts] & ~np.isin(pairs.anaphor[firsts], pairs.anaphor[answers])
    wanted = np.append(right, firsts[~found & ~rightly_null])
    right, answers, wanted = (rows[part[rows]] for rows in (right, answers, wanted))
    return {
        "right": right,
        "answered": answers,
        "answerable": wanted,
        "rightly_null": np.delete(pairs.first_rows, pairs.anaphor[np.append(answers, wanted)]),
        "anaphors": pairs.first_rows,
    }
