"""What all published figures share: 95% intervals, the bootstrap, the paired test, F1 and the signature."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import __version__, notes

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Figures = dict[str, float | None]
"""Figures by name. One that is undefined is `None`, and never 0."""

FEW_UNITS = 10
"""A bootstrap that draws from fewer gives no sound interval."""

_Z = 1.959963984540054


def fraction(part: float, whole: float) -> float | None:
    """`part / whole`, or `None` for a fraction of nothing."""
    return float(part / whole) if whole else None


def precision_recall_f1(right: float, predicted: float, gold: float, prefix: str = "") -> Figures:
    """The three figures, from the counts of right, predicted and gold things. `prefix` goes before each name."""
    return {
        f"{prefix}precision": fraction(right, predicted),
        f"{prefix}recall": fraction(right, gold),
        f"{prefix}f1": fraction(2 * right, predicted + gold),
    }


def rounded(value: float | np.floating[Any] | None) -> float | None:
    """A figure to ten decimals, since the later ones depend on the order of summing. NaN is `None`."""
    return None if value is None or np.isnan(value) else round(float(value), 10) + 0.0


def student_t(freedom: int) -> float:
    """The 0.975 quantile of Student's t."""
    if freedom < 200:
        from scipy.special import stdtrit

        return float(stdtrit(freedom, 0.975))
    # Loading SciPy adds a third to `agree` on 1,000 items; Abramowitz and Stegun 26.7.5 gives ten digits here.
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
        (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
    )
    return _Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def t_interval(value: float, error: float, units: int, least: float = -np.inf) -> list[float]:
    """The 95% interval of a figure with this standard error over so many units. It stops at `least` and at 1."""
    margin = student_t(units - 1) * error
    return [max(value - margin, least), min(value + margin, 1.0)]


def mean_with_interval(values: Sequence[float | None], least: float = 0.0) -> dict[str, Any]:
    """The `mean` of a figure over several runs, and its `ci`. One run has no interval."""
    if None in values:
        return {"mean": None, "ci": None}
    runs = np.array(values, float)
    mean = float(runs.mean())
    if len(runs) < 2:
        return {"mean": mean, "ci": None}
    return {"mean": mean, "ci": t_interval(mean, float(runs.std(ddof=1)) / len(runs) ** 0.5, len(runs), least)}


def bootstrap(
    figures: Callable[[Ints], Mapping[str, float | None]],
    names: Iterable[str],
    units: int,
    resamples: int,
    seed: int,
) -> dict[str, Floats]:
    """Each named figure's value in each resample of the units, NaN where it is undefined (Efron 1979).

    `figures` is given the numbers of the units that were drawn, with replacement. The same `units` and `seed`
    give the same resamples, so two systems' values can be compared in pairs. One unit gives no resample.
    """
    random, found = np.random.default_rng(abs(seed)), []
    for done in range(resamples if units > 1 else 0):
        found.append(figures(random.integers(units, size=units)))
        notes.progress(done + 1, resamples)
    values = {name: np.array([one[name] for one in found], float) for name in names}
    for name, own in values.items():
        notes.count(f"resamples in which {name} is undefined, left out", int(np.isnan(own).sum()))
    return values


def percentile_interval(values: Floats) -> list[float] | None:
    """The 95% interval of a bootstrap's values: the (N + 1)p-th smallest of the N that are defined."""
    defined = values[~np.isnan(values)]
    # NumPy's default rule is too narrow for few resamples.
    return np.quantile(defined, [0.025, 0.975], method="weibull").tolist() if len(defined) > 1 else None


def paired_test(observed: float, differences: Floats) -> dict[str, Any]:
    """The `difference` of two systems, with its `ci` and two-sided `p` from its values in their resamples.

    `p` is how often a resample's difference lies as far from the observed one as that does from 0.
    """
    defined = differences[~np.isnan(differences)]
    as_far = int((abs(defined - observed) >= abs(observed) - 1e-12).sum())
    p = (as_far + 1) / (len(defined) + 1) if len(defined) > 1 else None
    return {"difference": observed, "ci": percentile_interval(defined), "p": p}


def signature(**settings: object) -> str:
    """The settings that a figure depends on, and the version, as `name:value|…`. `None` is left out."""
    return "|".join(
        f"{name.replace('_', '-')}:{','.join(value) if isinstance(value, tuple) else value}"
        for name, value in {**settings, "version": __version__}.items()
        if value is not None
    )
