"""`agree --verify`: the same figures from statsmodels and krippendorff, on the dense tables that they take."""

import warnings
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np

from ..errors import missing_extra
from ..judgments import Floats
from ..statistics import rounded
from .figures import ReliabilityData
from .ratings import Ratings

TOLERANCE = 1e-7
MOST_CELLS = 50_000_000


class _Unverifiable(Exception):
    """Why the peer cannot compute the figure."""


def verification(data: ReliabilityData, name: str, value: float | None) -> dict[str, Any]:
    """Whether a peer `agrees` with the value. That is `None`, with a `reason`, where no peer can say."""
    try:
        if value is None:
            raise _Unverifiable("it is undefined")
        if name not in _PEERS:
            raise _Unverifiable("neither statsmodels nor krippendorff has this measure")
        package, recompute = _PEERS[name]
        with warnings.catch_warnings(action="ignore"):  # about statistics that are not used here
            theirs = float(recompute(data))
    except _Unverifiable as why:
        return {"agrees": None, "reason": str(why)}
    return {
        "agrees": abs(theirs - value) < TOLERANCE,
        "peer": f"{package} {version(package)}",
        "value": rounded(theirs),
    }


def _dense(counts: Ratings, cells_an_item: int) -> Floats:
    if len(counts.sizes) * cells_an_item > MOST_CELLS:
        raise _Unverifiable("the peer's dense matrices would be too large")
    table = np.zeros((len(counts.sizes), counts.categories))
    table[counts.item, counts.label] = counts.times
    return table


def _alpha(data: ReliabilityData) -> float:
    try:
        import krippendorff
    except ImportError:
        raise _Unverifiable(str(missing_extra("verify", "it"))) from None
    level: Any = "interval" if data.level == "quadratic" else data.level
    if level not in ("nominal", "ordinal", "interval", "ratio"):
        raise _Unverifiable(f"krippendorff has no level {level}")
    counts = data.counts.pairable
    return krippendorff.alpha(
        value_counts=_dense(counts, counts.categories**2).astype(int),
        value_domain=list(data.judgments.scheme.values or range(counts.categories)),
        level_of_measurement=level,
    )


def _kappa(data: ReliabilityData, counts: Ratings, method: str) -> float:
    from statsmodels.stats.inter_rater import fleiss_kappa

    if data.level != "nominal":
        raise _Unverifiable("statsmodels has no weights for this measure")
    if counts.sizes.min() < counts.sizes.max():
        raise _Unverifiable("statsmodels needs the same number of judgments for each item")
    return fleiss_kappa(_dense(counts, counts.categories), method)


def _bennett(data: ReliabilityData) -> float:
    return _kappa(data, data.counts.pairable, "uniform")


def _percent(data: ReliabilityData) -> float:
    if data.counts.categories < 2:
        raise _Unverifiable("statsmodels needs two categories")
    return 1 - (1 - _bennett(data)) * (1 - 1 / data.counts.categories)


def _cohen(data: ReliabilityData) -> float:
    from statsmodels.stats.inter_rater import cohens_kappa

    ratings, values = data.attributed.pairable, data.judgments.scheme.values
    kinds = {"nominal": None, "linear": "linear", "quadratic": "quadratic", "interval": "quadratic"}
    if len(data.judgments.annotators) != 2 or data.level not in kinds:
        raise _Unverifiable("statsmodels takes two annotators, with no weights or linear or quadratic ones")
    if ratings.categories**2 > MOST_CELLS / 10:
        raise _Unverifiable("the peer's dense matrices would be too large")
    table = np.zeros((ratings.categories, ratings.categories))
    np.add.at(table, (ratings.label[::2], ratings.label[1::2]), 1)
    kind = kinds[data.level]
    return cohens_kappa(table, np.array(values) if kind else None, return_results=False, wt=kind)


_PEERS: dict[str, tuple[str, Callable[[ReliabilityData], float]]] = {
    "alpha": ("krippendorff", _alpha),
    "fleiss": ("statsmodels", lambda data: _kappa(data, data.counts, "fleiss")),
    "scott": ("statsmodels", lambda data: _kappa(data, data.counts.pairable, "fleiss")),
    "percent": ("statsmodels", _percent),
    "bennett": ("statsmodels", _bennett),
    "brennan-prediger": ("statsmodels", _bennett),
    "cohen": ("statsmodels", _cohen),
}
