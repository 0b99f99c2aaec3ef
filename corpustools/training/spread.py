"""A figure over several runs."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any


def spread(values: Sequence[float | None], least: float = 0.0) -> dict[str, Any]:
    """The mean, and its 95% interval by Student's t, which stops at `least` and 1. One run has no interval."""
    from scipy.special import stdtrit

    known = [value for value in values if value is not None]
    mean = fmean(known) if len(known) == len(values) else None
    if mean is None or len(known) < 2:
        return {"mean": mean, "ci": None}
    margin = float(stdtrit(len(known) - 1, 0.975)) * stdev(known) / len(known) ** 0.5
    return {"mean": mean, "ci": [max(mean - margin, least), min(mean + margin, 1.0)]}
