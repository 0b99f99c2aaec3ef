"""The same figures once more, from statsmodels and krippendorff, on the dense tables that they take."""

import warnings
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np

from ..errors import missing_extra
from ..judgments import Floats
from ..statistics import rounded
from .ratings import Ratings
from .study import Study

TOLERANCE = 1e-7
MOST_CELLS = 50_000_000


class _Cannot(Exception):
    """Why the peer cannot compute the figure."""


def verification(study: Study, name: str, value: float | None) -> dict[str, Any]:
    """`agrees` is `None`, with a `reason`, where no peer can say."""
    try:
        if value is None:
            raise _Cannot("it is undefined")
        if name not in _PEERS:
            raise _Cannot("neither statsmodels nor krippendorff has this measure")
        package, recompute = _PEERS[name]
        with warnings.catch_warnings(action="ignore"):  # about statistics that are not used here
            theirs = float(recompute(study))
    except _Cannot as why:
        return {"agrees": None, "reason": str(why)}
    return {
        "agrees": abs(theirs - value) < TOLERANCE,
        "peer": f"{package} {version(package)}",
        "value": rounded(theirs),
    }


def _dense(counts: Ratings, cells_an_item: int) -> Floats:
    if len(counts.sizes) * cells_an_item > MOST_CELLS:
        raise _Cannot("the peer's dense matrices would be too large")
    table = np.zeros((len(counts.sizes), counts.categories))
    table[counts.item, counts.label] = counts.times
    return table


def _alpha(study: Study) -> float:
    try:
        import krippendorff
    except ImportError:
        raise _Cannot(str(missing_extra("verify", "it"))) from None
    level: Any = "interval" if study.level == "quadratic" else study.level
    if level not in ("nominal", "ordinal", "interval", "ratio"):
        raise _Cannot(f"krippendorff has no level {level}")
    counts = study.counts.pairable
    return krippendorff.alpha(
        value_counts=_dense(counts, counts.categories**2).astype(int),
        value_domain=list(study.judgments.scheme.values or range(counts.categories)),
        level_of_measurement=level,
    )


def _kappa(study: Study, counts: Ratings, method: str) -> float:
    from statsmodels.stats.inter_rater import fleiss_kappa

    if study.level != "nominal":
        raise _Cannot("statsmodels has no weights for this measure")
    if counts.sizes.min() < counts.sizes.max():
        raise _Cannot("statsmodels needs the same number of judgments for each item")
    return fleiss_kappa(_dense(counts, counts.categories), method)


def _bennett(study: Study) -> float:
    return _kappa(study, study.counts.pairable, "uniform")


def _percent(study: Study) -> float:
    if study.counts.categories < 2:
        raise _Cannot("statsmodels needs two categories")
    return 1 - (1 - _bennett(study)) * (1 - 1 / study.counts.categories)


def _cohen(study: Study) -> float:
    from statsmodels.stats.inter_rater import cohens_kappa

    ratings, values = study.attributed.pairable, study.judgments.scheme.values
    kinds = {"nominal": None, "linear": "linear", "quadratic": "quadratic", "interval": "quadratic"}
    if len(study.judgments.annotators) != 2 or study.level not in kinds:
        raise _Cannot("statsmodels takes two annotators, with no weights or linear or quadratic ones")
    if ratings.categories**2 > MOST_CELLS / 10:
        raise _Cannot("the peer's dense matrices would be too large")
    table = np.zeros((ratings.categories, ratings.categories))
    np.add.at(table, (ratings.label[::2], ratings.label[1::2]), 1)
    kind = kinds[study.level]
    return cohens_kappa(table, np.array(values) if kind else None, return_results=False, wt=kind)


_PEERS: dict[str, tuple[str, Callable[[Study], float]]] = {
    "alpha": ("krippendorff", _alpha),
    "fleiss": ("statsmodels", lambda study: _kappa(study, study.counts, "fleiss")),
    "scott": ("statsmodels", lambda study: _kappa(study, study.counts.pairable, "fleiss")),
    "percent": ("statsmodels", _percent),
    "bennett": ("statsmodels", _bennett),
    "brennan-prediger": ("statsmodels", _bennett),
    "cohen": ("statsmodels", _cohen),
}
