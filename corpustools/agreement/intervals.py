"""95% intervals: from a standard error, or by resampling."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .. import notes
from ..judgments import Codes
from .measures.estimate import Undefined

_Z = 1.959963984540054


def rounded(value: float | np.floating[Any] | None) -> float | None:
    """A figure for the result, without the last digits, which depend on the order of summing. NaN is `None`."""
    return None if value is None or np.isnan(value) else round(float(value), 10) + 0.0


def student_t(freedom: int) -> float:
    """The 0.975 quantile."""
    if freedom < 200:
        from scipy.special import stdtrit

        return float(stdtrit(freedom, 0.975))
    # Abramowitz and Stegun 26.7.5 is good to ten digits here, and spares loading SciPy.
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
        (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
    )
    return _Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def t_interval(value: float, error: float, items: int, floor: float = -np.inf) -> list[float | None]:
    margin = student_t(items - 1) * error
    return [rounded(max(value - margin, floor)), rounded(min(value + margin, 1))]


def _percentiles(values: list[float]) -> list[float | None]:
    """The (N + 1)p-th smallest values. NumPy's default rule is too narrow for few resamples."""
    return [rounded(end) for end in np.quantile(values, [0.025, 0.975], method="weibull")]


def bootstrap(
    statistics: Mapping[str, Callable[[Codes], float]], units: int, resamples: int, seed: int, over: str
) -> dict[str, dict[str, Any]]:
    """Each statistic's percentile interval. A statistic is given the numbers of the units that were drawn."""
    random = np.random.default_rng(abs(seed))
    values: dict[str, list[float]] = {name: [] for name in statistics}
    for done in range(resamples if units > 1 else 0):
        drawn = random.integers(units, size=units)
        for name, statistic in statistics.items():
            try:
                values[name].append(statistic(drawn))
            except Undefined:
                notes.count(f"resamples in which {name} is undefined, left out")
        notes.progress(done + 1, resamples)
    if units < 10:
        notes.remark(f"The bootstrap has only {units} to draw from ({over}), too few for a sound interval.")
    return {
        name: {
            "ci": _percentiles(found) if len(found) > 1 else None,
            "bootstrap": {
                "resamples": len(found),
                "over": over,
                "se": rounded(np.std(found, ddof=1)) if len(found) > 1 else None,
            },
        }
        for name, found in values.items()
    }
