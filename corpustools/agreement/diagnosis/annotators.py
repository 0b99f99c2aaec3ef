"""Each annotator against the others, and each two against one another."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...errors import InputError
from ...judgments import Codes, Floats
from ...statistics import rounded
from ..figures import figure
from ..measures.cohen import pairwise
from ..measures.estimate import Undefined
from ..ratings import ratio, sums, tally
from ..study import Study
from .warnings import always_alike, median_seconds, too_fast

Row = dict[str, Any]


def overlap(study: Study) -> dict[str, dict[str, int]]:
    """How many items each annotator judged, and how many of those someone else did too."""
    annotator = study.annotator("the overlap")
    judged = np.bincount(annotator)
    lone = study.counts.sizes == 1
    alone = np.bincount(annotator[lone[study.judgments.item]], minlength=len(judged)) if lone.any() else 0
    rows = zip(study.judgments.annotators, judged.tolist(), (judged - alone).tolist(), strict=True)
    return {name: {"items": items, "shared": shared} for name, items, shared in rows}


def by_annotator(study: Study, gold: Mapping[str, Any] | None) -> list[Row]:
    """Those who agree most come first; one who shares no item comes last."""
    annotator, judgments = study.annotator("--by annotator"), study.judgments
    others = study.counts.sizes[judgments.item] - 1
    apart = _distance_to_others(study)
    mean_distance = ratio(sums(annotator, ratio(apart, others, 0)), sums(annotator, others > 0))
    agreement, without = 1 - mean_distance / study.distance.largest, _alpha_without(study, annotator, apart)
    seconds, alike = median_seconds(judgments), always_alike(study)
    fast = too_fast(judgments, seconds)
    rows = []
    for code, (name, shares) in enumerate(overlap(study).items()):
        row = {"annotator": name, **shares, "agreement": rounded(agreement[code])}
        row["alpha_without"] = rounded(without[code])
        if gold:
            own = gold["by_annotator"].get(name, {})
            row.update(gold_items=own.get("items", 0), gold_accuracy=own.get("accuracy"))
        if seconds is not None:
            row["median_seconds"] = rounded(seconds[code])
        row["warning"] = "; ".join(["always alike"] * (name in alike) + ["fast"] * (name in fast))
        rows.append(row)
    return sorted(rows, key=lambda row: np.inf if row["agreement"] is None else -row["agreement"])


def _distance_to_others(study: Study) -> Floats:
    """For each judgment, the sum of its distances to the item's other judgments."""
    counts = study.counts
    return study.distance.within(counts.item, counts.label, counts.times)[counts.entries(study.judgments)]


def _alpha_without(study: Study, annotator: Codes, apart: Floats) -> Floats:
    """Alpha as it would be without each annotator, by taking their part out of its two sums."""
    judgments, counts, distance = study.judgments, study.counts, study.distance
    annotators = len(judgments.annotators)
    if study.level == "ordinal":  # its distances change with the judgments
        studies = (Study(judgments.take(annotator != code), study.level) for code in range(annotators))
        return np.array([figure(rest, "alpha")["value"] for rest in studies], float)
    size, item_sum = counts.sizes[judgments.item], sums(judgments.item, apart)
    before = ratio(item_sum, counts.sizes - 1, 0)
    after = ratio(item_sum[judgments.item] - 2 * apart, size - 2, 0)
    observed = before.sum() + sums(annotator, after - before[judgments.item])

    # Of an item with two judgments, the other one is lost too.
    other_label = (sums(judgments.item, judgments.label.astype(float))[judgments.item] - judgments.label)[
        size == 2
    ]
    who = np.concatenate([annotator[size > 1], annotator[size == 2]])
    labels = np.concatenate([judgments.label[size > 1], other_label.astype(np.int64)])
    who, label, lost = tally(who, labels, counts.categories)
    totals = counts.pairable.by_label(counts.pairable.times)
    to_all = distance.to_all(totals)
    change = lost * (distance.within(who, label, lost) - 2 * to_all[label])
    expected = totals @ to_all + sums(who, change, annotators)
    labels_left = np.count_nonzero(totals) - sums(who, lost == totals[label], annotators)
    left = totals.sum() - sums(who, lost, annotators)
    return 1 - (left - 1) * ratio(observed, np.where(labels_left > 1, expected, 0))


def by_pair(study: Study) -> list[Row]:
    """Each two annotators who share an item."""
    study.annotator("--by pair")
    try:
        pairs = pairwise(study.attributed, study.distance)
    except Undefined as why:
        raise InputError(str(why)) from None
    names = study.judgments.annotators
    return [
        {
            "annotator": names[first],
            "other": names[second],
            "items": int(items),
            "agreement": rounded(agreement),
            "cohen": rounded(kappa),
        }
        for first, second, items, agreement, kappa in zip(
            pairs.first, pairs.second, pairs.items, pairs.agreement, pairs.kappa, strict=True
        )
    ]
