"""The result for labelled items and for one-anaphora answers, as the JSON has it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..errors import InputError, UsageError
from ..judgments import Judgments, Kind
from . import bridging, diagnosis, steps
from .distances import ORDERED_LEVELS
from .figures import Figure, ReliabilityData, figure, resampled, undefined
from .measures import MEASURES
from .peers import verification
from .request import Request

Result = dict[str, Any]

MOST_LISTED_LABELS = 200
BRIEF_ITEMS = 100
BRIEF_LABELS = 14
OPEN_LEVELS = ("nominal", "ordinal", "interval")
_OPEN_LEVEL = (
    "The labels are numbers, and the verdict depends on what they mean. Say --level nominal for categories, "
    "ordinal for ranks, or interval for amounts. Until then, a figure that names no level is nominal."
)


def judged_result(judgments: Judgments, request: Request, right: steps.Gold | None) -> Result:
    """`right` has the gold label of some items."""
    if judgments.kind is not Kind.ANSWERS:
        return _plain(ReliabilityData(judgments, request.level), request, right)
    if request.level in ORDERED_LEVELS:
        raise UsageError(f"antecedents have no order, so --level {request.level} does not apply; try masi")
    first, first_gold = steps.anaphor_step(judgments, right)
    second, second_gold = steps.antecedent_step(judgments, request.level, right)
    antecedent = _plain(second, request, second_gold) | steps.disagreements(second)
    anaphor = _plain(first, request, first_gold)
    if judgments.without_negatives:
        _blank_figures(anaphor, [*judgments.warnings, judgments.without_negatives])
    return {**_sizes(judgments), "steps": {"anaphor": anaphor, "antecedent": antecedent}}


def _blank_figures(result: Result, warnings: list[str]) -> None:
    """Agreement over the accepted candidates alone would be far too low. An item's own stands."""
    reason = "without --candidates there are no negatives"
    result |= {
        "measures": {name: undefined("nominal", reason) for name in result["measures"]},
        "warnings": warnings,
    }
    for name, rows in result.get("by", {}).items():
        for row in rows if name != "item" else ():
            figures = [key for key in row if key.split("_")[0] in (*MEASURES, "agreement", "share")]
            row.update(dict.fromkeys(figures))


def _sizes(judgments: Judgments) -> Result:
    return {"items": judgments.size, "annotators": judgments.annotator_count, "judgments": judgments.total}


def _plain(study: ReliabilityData, request: Request, right: steps.Gold | None) -> Result:
    judgments = study.judgments
    result: Result = _sizes(judgments) | {
        "unpaired_items": int((study.counts.sizes < 2).sum()),
        "measures": _measures(study, request),
        "warnings": [*judgments.warnings, *diagnosis.item_warnings(study), *diagnosis.annotator_warnings(study)],
    }
    if request.open_level:
        _add_levels(result, study, request)
    if judgments.annotator is not None:
        result["overlap"] = diagnosis.overlap(study)
    if judgments.kind is Kind.BRIDGING:
        result["top_antecedent"] = bridging.top_antecedent(study)
    if right is not None:
        result["gold"] = diagnosis.gold_accuracy(judgments, right)
    if request.by:
        result["by"] = _tables(study, request, result.get("gold"))
    if request.confusion and not (request.brief and judgments.kind is Kind.ANSWERS):
        result["confusion"] = diagnosis.confusion(study, BRIEF_LABELS if request.brief else None)
    return result


def _add_levels(result: Result, study: ReliabilityData, request: Request) -> None:
    names = (name for name in request.measures if MEASURES[name].weighted and name != "percent")
    weighted = replace(request, measures=tuple(names))
    at = {level: _measures(ReliabilityData(study.judgments, level), weighted) for level in OPEN_LEVELS[1:]}
    for name, nominal in result["measures"].items():
        others = {level: figures[name] for level, figures in at.items() if name in figures}
        nominal["by_level"] = {"nominal": {key: nominal[key] for key in nominal if key != "by_label"}, **others}
    result["warnings"].insert(0, _OPEN_LEVEL)


def _measures(study: ReliabilityData, request: Request) -> dict[str, Figure]:
    figures = {name: figure(study, name) for name in request.measures}
    defined = [name for name, found in figures.items() if found["value"] is not None]
    few_labels = study.counts.categories <= MOST_LISTED_LABELS and study.judgments.kind is not Kind.ANSWERS
    if few_labels and study.level not in ORDERED_LEVELS and (listed := {"alpha", "fleiss"}.intersection(defined)):
        rows = diagnosis.by_label(study)
        for name in listed:
            figures[name]["by_label"] = {row["label"]: row[name] for row in rows}
    if "cohen" in defined:
        pairs = diagnosis.by_pair(study)
        figures["cohen"]["pairs"] = [
            {"annotators": [row["annotator"], row["other"]], "items": row["items"], "value": row["cohen"]}
            for row in pairs
        ]
    if request.bootstrap and defined:
        for name, found in resampled(study, defined, request.bootstrap, request.seed, request.resample).items():
            figures[name].update(found)
    for name in figures if request.verify else ():
        figures[name]["verified"] = verification(study, name, figures[name]["value"])
    return figures


def _tables(study: ReliabilityData, request: Request, accuracy: Result | None) -> dict[str, list[Result]]:
    def table(name: str) -> list[Result]:
        if not study.judgments.size:
            return []
        if name == "annotator":
            return diagnosis.by_annotator(study, accuracy)
        if name == "pair":
            return diagnosis.by_pair(study)
        if name == "label":
            return diagnosis.by_label(study)
        if name == "item":
            return diagnosis.by_item(study, BRIEF_ITEMS if request.brief else None)
        return diagnosis.by_column(study, name, request.measures)

    if not request.brief:
        return {name: table(name) for name in request.by}
    tables = {}
    for name in request.by:
        with suppress(InputError):  # a page shows what the judgments allow: counts have no annotators
            tables[name] = table(name)
    return tables
