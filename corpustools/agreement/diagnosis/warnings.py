"""Signs that a figure misleads, or that an annotator did not read."""

from collections.abc import Iterable

import numpy as np

from ...judgments import Floats, Judgments
from ..distances import SET_LEVELS
from ..ratings import ratio, sums
from ..study import Study

FEW_ITEMS = 30
DOMINANT_SHARE = 0.8
FEWEST_ALIKE = 10
FEWEST_TIMED = 3
FAST_SHARE = 0.25
FAST_SECONDS = 1


def about_items(study: Study) -> list[str]:
    pairable, found = study.counts.pairable, []
    items, totals = len(pairable.sizes), pairable.by_label(pairable.times)
    if not items:
        return [
            "No item has two judgments. If the annotators did share items, name the item's column with --item."
        ]
    if study.level in SET_LEVELS and all(len(members) == 1 for members in study.judgments.scheme.sets):
        found.append(f"No label is a set, so --level {study.level} is nominal here. Join a set's members with |.")
    if items < FEW_ITEMS:
        counted = "1 item has" if items == 1 else f"{items} items have"
        found.append(f"Only {counted} two judgments or more; under {FEW_ITEMS}, the figures are rough.")
    if DOMINANT_SHARE <= (share := totals.max() / totals.sum()) < 1:
        label = study.judgments.scheme.names[int(totals.argmax())]
        found.append(
            f"The label {label!r} is dominant, with {share:.1%} of the judgments, "
            "so alpha and kappa can be low although percent agreement is high (the kappa paradox). "
            "See --by label and --measure ac1."
        )
    return found


def about_annotators(study: Study) -> list[str]:
    if study.judgments.annotator is None:
        return []
    found = []
    if alike := always_alike(study):
        listed = _listed(f"{name} ({label!r})" for name, label in alike.items())
        found.append(f"Always the same answer, where the others' answers vary: {listed}.")
    if fast := too_fast(study.judgments, median_seconds(study.judgments)):
        listed = _listed(f"{name} ({seconds:g} s)" for name, seconds in fast.items())
        found.append(f"Implausibly fast, by their median time for an answer: {listed}.")
    return found


def always_alike(study: Study) -> dict[str, str]:
    """Who gives one label throughout, where answering as the others do would be so uniform under 1 time in 100."""
    judgments, counts, annotator = study.judgments, study.counts, study.annotator("this check")
    label = np.empty(len(judgments.annotators), judgments.label.dtype)
    for step in (101, 1):  # in a large table, a few of the judgments clear everyone
        who, given = annotator[::step], judgments.label[::step]
        label[who] = given
        varied = np.bincount(who[given != label[who]], minlength=len(label)) > 0
        if varied.all():
            return {}
    judged = sums(annotator)
    others_alike = sums(annotator, counts.times[counts.entries(judgments)] - 1)
    others = sums(annotator, counts.sizes[judgments.item] - 1)
    # One who shares no item is held against everyone else's use of the label.
    overall = ratio(counts.by_label(counts.times)[label] - judged, judged.sum() - judged, 1)
    share = np.where(others > 0, ratio(others_alike, others), overall)
    suspects = np.flatnonzero(~varied & (judged >= FEWEST_ALIKE) & (share**judged < 0.01)).tolist()
    return {judgments.annotators[code]: judgments.scheme.names[label[code]] for code in suspects}


def median_seconds(judgments: Judgments) -> Floats | None:
    """For each annotator, if a column has the times; NaN for one with too few."""
    seconds = judgments.seconds()
    if seconds is None or judgments.annotator is None or np.isnan(seconds).all():
        return None
    timed = ~np.isnan(seconds)
    annotator = judgments.annotator[timed]
    ordered = seconds[timed][np.lexsort((seconds[timed], annotator))]
    sizes = np.bincount(annotator, minlength=len(judgments.annotators))
    starts = np.cumsum(sizes) - sizes
    low, high = (ordered.take(starts + middle, mode="clip") for middle in ((sizes - 1) // 2, sizes // 2))
    return np.where(sizes >= FEWEST_TIMED, (low + high) / 2, np.nan)


def too_fast(judgments: Judgments, medians: Floats | None) -> dict[str, float]:
    """Who takes under a quarter of the typical annotator's time, or under a second."""
    if medians is None or np.isnan(medians).all():
        return {}
    limit = max(FAST_SHARE * float(np.nanmedian(medians)), FAST_SECONDS)
    return {
        judgments.annotators[code]: round(float(medians[code]), 2)
        for code in np.flatnonzero(medians < limit).tolist()
    }


def _listed(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:8]) + f" and {len(listed) - 8:,} more (see --by annotator)" * (len(listed) > 8)
