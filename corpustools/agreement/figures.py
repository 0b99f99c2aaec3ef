"""The measures of one study, as the JSON has them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import notes
from ..judgments import Codes, natural_order
from ..statistics import FEW_UNITS, Ints, bootstrap, percentile_interval, rounded, t_interval
from .measures import MEASURES
from .measures.estimate import Estimate, Undefined
from .ratings import Ratings, members_of
from .study import Study

Figure = dict[str, Any]


def figure(study: Study, name: str) -> Figure:
    measure = MEASURES[name]
    level = study.level if measure.weighted else "nominal"
    try:
        estimate = _estimate(study, name)
    except Undefined as why:
        return undefined(level, str(why))
    error, floor = estimate.standard_error, 0 if name == "percent" else -np.inf
    interval = None if error is None else t_interval(estimate.value, error, len(estimate.influence), floor)
    return {
        "value": rounded(estimate.value),
        "level": level,
        "se": rounded(error),
        "ci": interval and list(map(rounded, interval)),
        **estimate.more,
    }


def undefined(level: str, reason: str) -> Figure:
    return {"value": None, "level": level, "se": None, "ci": None, "reason": reason}


def _estimate(study: Study, name: str) -> Estimate:
    distance = study.distance  # labels that do not fit the level are an error, even where nothing is defined
    with np.errstate(divide="ignore", invalid="ignore"):
        estimate = MEASURES[name].estimate(_ratings(study, name), distance)
    if not np.isfinite(estimate.value):
        raise Undefined("the labels are too close together to compute with")
    return estimate


def _ratings(study: Study, name: str) -> Ratings:
    if not MEASURES[name].attributed:
        return study.counts
    if study.judgments.annotator is None:
        raise Undefined("counts do not say who gave which judgment")
    return study.attributed


def resampled(
    study: Study, names: Sequence[str], resamples: int, seed: int, column: str | None
) -> dict[str, Figure]:
    """Bootstrap intervals, drawing items, or all the items with one value in `column` at a time."""
    study = Study(study.judgments.in_order(), study.level)
    units, items_of = (study.judgments.size, np.asarray) if column is None else _clusters(study, column)

    def statistic(name: str, drawn: Ints) -> float:
        return MEASURES[name].estimate(_ratings(study, name).take(items_of(drawn)), study.distance).value

    return bootstrapped(statistic, names, units, resamples, seed, column or "item")


def bootstrapped(
    statistic: Callable[[str, Ints], float], names: Sequence[str], units: int, resamples: int, seed: int, over: str
) -> dict[str, Figure]:
    """Each figure's keys `ci` and `bootstrap`. `statistic` is given its name and the units that were drawn."""

    def figures(drawn: Ints) -> dict[str, float | None]:
        return {name: if_defined(statistic, name, drawn) for name in names}

    found = {}
    for name, values in bootstrap(figures, names, units, resamples, seed).items():
        defined, interval = values[~np.isnan(values)], percentile_interval(values)
        found[name] = {
            "ci": interval and list(map(rounded, interval)),
            "bootstrap": {
                "resamples": len(defined),
                "over": over,
                "se": interval and rounded(defined.std(ddof=1)),
            },
        }
    if units < FEW_UNITS:
        notes.remark(f"The bootstrap has only {units} to draw from ({over}), too few for a sound interval.")
    return found


def if_defined(measure: Callable[..., float], *arguments: object) -> float | None:
    """The measure's value, or `None` where it is undefined."""
    try:
        return measure(*arguments)
    except Undefined:
        return None


def _clusters(study: Study, column: str) -> tuple[int, Callable[[Ints], Codes]]:
    judgments = study.judgments
    groups = judgments.groups(column, "--resample takes a column; for links, --corpus fills in doc")
    group = np.argsort(natural_order(groups.texts))[groups.codes]
    of_item = np.empty(judgments.size, np.int64)
    of_item[judgments.item] = group
    for at in groups.rows_with("")[:1]:
        raise judgments.pile.error(judgments.row[at], f"--resample {column} needs a {column} in every row")
    for at in np.flatnonzero(of_item[judgments.item] != group)[:1]:
        raise judgments.pile.error(judgments.row[at], f"--resample needs one {column} for each item; this has two")
    items = np.argsort(of_item, kind="stable")
    return len(groups.texts), lambda drawn: items[members_of(of_item[items], drawn)[0]]
