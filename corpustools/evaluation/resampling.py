"""The bootstrap over documents: intervals for one system, and the paired test between two."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import notes
from .metrics import Figures, Scorer
from .ranks import Floats

Draws = dict[str, Floats]
"""Each figure's value in each resample, NaN where it is undefined."""


def resample(scorers: Sequence[Scorer], documents: int, resamples: int, seed: int) -> list[Draws]:
    """Every scorer sees the same resamples, so their figures can be compared in pairs."""
    random = np.random.default_rng(abs(seed))
    drawn: list[list[Figures]] = [[] for _ in scorers]
    for done in range(resamples):
        weights = np.bincount(random.integers(documents, size=documents), minlength=documents).astype(float)
        for scorer, figures in zip(scorers, drawn, strict=True):
            figures.append(scorer.figures(weights))
        notes.progress(done + 1, resamples)
    return [{key: np.array([one[key] for one in figures], float) for key in figures[0]} for figures in drawn]


def interval(values: Floats) -> list[float] | None:
    """The 95% percentile interval. NumPy's default rule is too narrow for few resamples."""
    defined = values[~np.isnan(values)]
    return np.quantile(defined, [0.025, 0.975], method="weibull").tolist() if len(defined) > 1 else None


def paired_test(one: float | None, other: float | None, differences: Floats) -> dict[str, Any]:
    """Two-sided: how often a resample's difference lies as far from the observed one as that does from 0."""
    if one is None or other is None:
        return {"difference": None, "ci": None, "p": None}
    defined, observed = differences[~np.isnan(differences)], one - other
    as_far = int((abs(defined - observed) >= abs(observed) - 1e-12).sum())
    p = (as_far + 1) / (len(defined) + 1) if len(defined) > 1 else None
    return {"difference": observed, "ci": interval(defined), "p": p}
