"""A figure over several runs."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any


def spread(values: Sequence[float | None]) -> dict[str, Any]:
    """The mean, and its 95% interval by Student's t. One run has no interval, and an undefined figure no mean."""
    from scipy.special import stdtrit

    known = [value for value in values if value is not None]
    mean = fmean(known) if len(known) == len(values) else None
    if mean is None or len(known) < 2:
        return {"mean": mean, "ci": None}
    margin = float(stdtrit(len(known) - 1, 0.975)) * stdev(known) / len(known) ** 0.5
    return {"mean": mean, "ci": [mean - margin, mean + margin]}
