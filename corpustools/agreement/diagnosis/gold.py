"""Accuracy on the items whose right label is known."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...judgments import Judgments
from ...statistics import rounded
from ..ratings import sums

_NOT_GOLD, _NEVER_GIVEN = -1, -2


def accuracy(judgments: Judgments, gold: Mapping[int, str]) -> dict[str, Any]:
    """`gold` has the label for some item numbers. Only the very label is right, whatever the level."""
    codes = {name: code for code, name in enumerate(judgments.scheme.names)}
    of_item = np.full(judgments.size, _NOT_GOLD)
    of_item[list(gold)] = [codes.get(label, _NEVER_GIVEN) for label in gold.values()]
    times = np.ones(len(judgments.item)) if judgments.times is None else judgments.times.astype(float)
    wanted = of_item[judgments.item]
    asked, right = times * (wanted != _NOT_GOLD), times * (wanted == judgments.label)
    by_annotator = {}
    if judgments.annotator is not None:
        rows = zip(
            judgments.annotators, sums(judgments.annotator, asked), sums(judgments.annotator, right), strict=True
        )
        by_annotator = {name: {"items": int(n), "accuracy": rounded(hits / n)} for name, n, hits in rows if n}
    return {
        "items": len(gold),
        "judgments": int(asked.sum()),
        "accuracy": rounded(right.sum() / asked.sum()) if gold else None,
        "by_annotator": by_annotator,
    }
