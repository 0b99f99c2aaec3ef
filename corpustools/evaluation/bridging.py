"""`evaluate bridging`: two scored links tables in, figures with their intervals out."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import notes, statistics
from ..errors import InputError, UsageError
from ..link import links
from ..model.address import NULL, is_address
from ..statistics import FEW_UNITS, Bools, Ints, paired_test, percentile_interval, signature
from ..tables.reading import TableLike
from .gold import Gold, read_gold, read_predictions
from .metrics import THRESHOLD, Pairs, Scorer, best_threshold


def evaluate_bridging(
    gold: TableLike,
    predicted: TableLike,
    *,
    against: TableLike | None = None,
    threshold: float = THRESHOLD,
    predicted_threshold: float | None = None,
    sweep: bool = False,
    bootstrap: int = 1000,
    seed: int = 0,
) -> dict[str, Any]:
    """Score predicted essentiality against gold's. The result is that of `evaluate bridging --json`.

    A pair is positive from `threshold`; a predicted one from `predicted_threshold` if that is given, or with
    `sweep` from the score that is best here. `bootstrap` resamples of the documents give 95% intervals, and a
    paired test between `predicted` and the predictions `against`.
    """
    _check(threshold, predicted_threshold, sweep, bootstrap, paired=against is not None)
    truth = _Truth.of(read_gold(gold), threshold)
    cut = None if sweep else threshold if predicted_threshold is None else predicted_threshold
    systems = [truth.scored(table, cut) for table in (predicted, against) if table is not None]
    resamples = bootstrap if bootstrap and truth.can_be_resampled(paired=against is not None) else 0
    results = [result for _, result in systems]
    if resamples:
        _add_intervals(results, [scorer for scorer, _ in systems], truth.documents, resamples, seed)
    drawing = {"bootstrap": resamples, "seed": seed} if resamples else {}
    return {
        **results[0],
        **({"against": results[1]} if against is not None else {}),
        "documents": truth.documents or None,
        "anaphors": int(truth.anaphor.max()) + 1,
        "pairs": len(truth.anaphor),
        "threshold": threshold,
        "signature": signature(
            task="bridging", threshold=threshold, predicted="sweep" if sweep else cut, **drawing
        ),
    }


def _check(threshold: float, predicted: float | None, sweep: bool, bootstrap: int, *, paired: bool) -> None:
    if not 0 < threshold <= 1:
        raise UsageError("--threshold is above 0 and at most 1: 7 votes of 16 are 0.4375")
    if predicted is not None and not math.isfinite(predicted):
        raise UsageError("--predicted-threshold takes a number")
    if sweep and predicted is not None:
        raise UsageError("--sweep finds the predicted threshold; give either it or --predicted-threshold")
    if bootstrap < 0 or (paired and not bootstrap):
        raise UsageError("--bootstrap is a number of resamples, and --against needs some")


def _add_intervals(
    results: list[dict[str, Any]], scorers: list[Scorer], documents: int, resamples: int, seed: int
) -> None:
    names, drawn = list(results[0]["in_text"]), []
    for place, (result, scorer) in enumerate(zip(results, scorers, strict=True)):
        defined = [name for name in names if result[name] is not None]
        with notes.share_of_progress(place, len(results)):
            drawn.append(statistics.bootstrap(scorer.resampled, defined, documents, resamples, seed))
        result["ci"] = dict.fromkeys(names) | {name: percentile_interval(own) for name, own in drawn[-1].items()}
    if len(results) > 1:
        results[0]["paired_test"] = {
            name: paired_test(results[0][name] - results[1][name], drawn[0][name] - drawn[1][name])
            if name in drawn[0] and name in drawn[1]
            else dict.fromkeys(("difference", "ci", "p"))
            for name in names
        }


@dataclass(frozen=True)
class _Truth:
    """Gold as arrays. `documents` is 0 where the table does not name them."""

    gold: Gold
    threshold: float
    documents: int
    doc: Ints
    anaphor: Ints
    null: Bools
    in_text: Bools

    @classmethod
    def of(cls, gold: Gold, threshold: float) -> "_Truth":
        names = [name.strip() for name in links.optional(gold.table, "doc")]
        by_anaphor = {anaphor: name for anaphor, name in zip(gold.anaphors, names, strict=True) if name}
        names = [by_anaphor.get(anaphor, "") for anaphor in gold.anaphors]
        documents = 0 if "" in names else len(set(names))
        doc = _numbered(names if documents else [""] * len(names))
        null = np.array([antecedent == NULL for antecedent in gold.antecedents])
        if not null.any():
            notes.remark("gold has no [NULL] rows (pairs --specials), so any score above 0 can be an answer")
        in_text = np.array(list(map(is_address, gold.antecedents)))
        return cls(gold, threshold, documents, doc, _numbered(gold.anaphors), null, in_text)

    def scored(self, table: TableLike, cut: float | None) -> tuple[Scorer, dict[str, Any]]:
        """`cut` is the predicted threshold, or `None` to find the best."""
        predicted, counts = read_predictions(table, self.gold)
        if cut is None:
            cut = best_threshold(self.null, self.gold.scores, predicted, self.threshold)
            notes.remark("--sweep tunes on these very pairs; for test data, pass dev's as --predicted-threshold")
        pairs = Pairs(self.doc, self.anaphor, self.null, self.gold.scores, predicted, self.threshold, cut)
        scorer, once = Scorer.of(pairs), np.ones(self.documents or 1)
        parts = {"in_text": self.in_text, "special": ~self.in_text & ~self.null}
        split = {name: Scorer.of(pairs, rows).figures(once) for name, rows in parts.items()}
        return scorer, {**scorer.figures(once), **split, "ci": None, "predicted_threshold": cut, **counts}

    def can_be_resampled(self, *, paired: bool) -> bool:
        if self.documents < 2:
            cause = "gold is one document" if self.documents else "gold does not name each anaphor's doc"
            if paired:
                raise InputError(f"the paired test resamples documents, but {cause}", self.gold.table.name)
            notes.remark(f"there are no intervals, since {cause}")
        elif self.documents < FEW_UNITS:
            notes.remark(f"{self.documents} documents are too few for a sound interval or test")
        return self.documents > 1


def _numbered(names: list[str]) -> Ints:
    """By sorted name, so that the order of the rows does not move an interval."""
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return np.array([numbers[name] for name in names])
