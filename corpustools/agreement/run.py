"""`agree`: from tables to the result."""

import re
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..errors import UsageError
from ..files import PathLike
from ..guard import guarded
from ..judgments import Judgments, Kind, Names, Reading, Tables, names, read_judgments, read_rulings, read_spans
from ..outputs import write_text
from ..statistics import signature
from ..tables.sources import TableLike
from .distances import LEVELS
from .measures import DEFAULT_MEASURES, MEASURES
from .request import Request
from .results import Result, judged_result
from .spans import SPAN_MEASURES, span_result

if TYPE_CHECKING:
    from ..corpus import CorpusLike

_DIAGNOSES = ("annotator", "pair", "label", "item")


@guarded
def agree(
    tables: Tables,
    *,
    measure: Names = None,
    level: str | None = None,
    layout: str = "long",
    item: Names = None,
    annotator: str | None = None,
    label: str | None = None,
    annotator_from: str | None = None,
    labels: Names = None,
    order: Names = None,
    missing: Names = None,
    case_sensitive: bool = False,
    duplicates: str = "error",
    annotators: Names = None,
    totals: str | None = None,
    ids: str | None = None,
    unlisted: str | None = None,
    candidates: TableLike | None = None,
    base: int = 0,
    inclusive: bool = False,
    corpus: "CorpusLike | None" = None,
    extent: str | tuple[int, int] | None = None,
    by: Names = None,
    confusion: bool = False,
    gold: TableLike | None = None,
    bootstrap: int = 0,
    resample: str | None = None,
    seed: int = 0,
    verify: bool = False,
    report: PathLike | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """How far annotators agree: the object that `corpustools agree --json` prints.

    `tables` is a path, an Arrow table or a pandas frame, or a list of them; a path may also be an ANA/ANT file
    or an export of MTurk, Label Studio or doccano. Each keyword is the flag of that name. `measure`, `item`,
    `labels`, `order`, `missing` and `by` take one text or a list, and commas in a text do not divide it.

    The figures are in `result["measures"]`; for one-anaphora answers, in each of `result["steps"]`. One that
    is undefined has the value `None` and a `reason`. `by="annotator"` adds `result["by"]["annotator"]`, a list
    of rows. With numbers for labels and no `level`, each measure also has `by_level`.
    `report` names an HTML file to write.
    """
    reading = Reading(
        layout=layout,
        item=names(item),
        annotator=annotator,
        label=label,
        annotator_from=annotator_from,
        labels=names(labels),
        order=names(order),
        missing=names(missing),
        case_sensitive=case_sensitive,
        duplicates=duplicates,
        annotators=names(annotators),
        totals=totals,
        ids=ids,
        unlisted=unlisted,
        base=base,
        inclusive=inclusive,
    )
    groups = tuple(name.lower() if name.lower() in _DIAGNOSES else name for name in names(by))
    request = Request(
        _measures(measure, layout), level or "nominal", groups, confusion, bootstrap, resample, seed, verify
    )
    _check(request, layout, extent, corpus, candidates, gold)
    stretch = None if extent is None else _extent(extent)
    measured: Callable[[Request], Result]
    if layout == "spans":
        measured = partial(span_result, read_spans(tables, reading, stretch, corpus))
    else:
        kept = [name for name in (*groups, resample) if name and name not in _DIAGNOSES]
        judgments = read_judgments(tables, reading, candidates=candidates, corpus=corpus, kept=kept)
        right = None if gold is None else read_rulings(gold, judgments, reading, "gold labels", corpus).labels
        measured = partial(judged_result, judgments, right=right)
        request = replace(request, open_level=level is None and not reading.order and _is_a_scale(judgments))
        reading = replace(reading, item=tuple(judgments.keys))
    result = measured(request) | {"signature": _signature(request, reading, stretch, candidates is not None)}
    if report is not None:
        from .report import agreement_page

        shown = Request(
            request.measures, request.level, tuple(dict.fromkeys(_DIAGNOSES + groups)), True, brief=True
        )
        write_text(agreement_page(result, measured(shown)), report)
    return result


def agree_on_complete(table: TableLike) -> Result:
    """`agree` at its defaults, for a table that is known to lack no rejection, as a study's export is."""
    judgments = replace(read_judgments(table, Reading()), without_negatives="")
    request, reading = Request(DEFAULT_MEASURES), Reading(item=tuple(judgments.keys))
    return judged_result(judgments, request, None) | {"signature": _signature(request, reading, None, False)}


def _is_a_scale(judgments: Judgments) -> bool:
    """Three numbers or more could be categories, ranks or amounts, and only the user knows which."""
    return judgments.kind is Kind.LABELS and len(judgments.scheme.values or ()) >= 3


def _measures(given: Names, layout: str) -> tuple[str, ...]:
    known: Sequence[str] = list(SPAN_MEASURES if layout == "spans" else MEASURES)
    measures = tuple(dict.fromkeys(name.lower() for name in names(given)))
    for name in measures:
        if name in SPAN_MEASURES and name not in known:
            raise UsageError(f"--measure {name} needs --layout spans")
        if name not in known:
            raise UsageError(f"no measure {name!r} for --layout {layout}; choose among {', '.join(known)}")
    return measures or (tuple(known) if layout == "spans" else DEFAULT_MEASURES)


def _check(
    request: Request, layout: str, extent: object, corpus: object, candidates: object, gold: object
) -> None:
    if request.level not in LEVELS:
        raise UsageError(f"unknown level {request.level!r}; choose among {', '.join(LEVELS)}")
    if request.bootstrap < 0 or request.bootstrap == 1 or (request.resample and not request.bootstrap):
        raise UsageError("--bootstrap takes the number of resamples, such as 1000, and --resample needs it")
    if extent is not None and (layout != "spans" or corpus is not None):
        raise UsageError("--extent is for --layout spans, in place of --corpus")
    not_for_spans = {
        "--level": request.level != "nominal",
        "--confusion": request.confusion,
        "--candidates": candidates is not None,
        "--gold": gold is not None,
        "--resample": request.resample not in (None, "doc"),
    }
    for flag in (flag for flag, given in not_for_spans.items() if given and layout == "spans"):
        raise UsageError(f"{flag} does not apply to --layout spans")


def _extent(extent: str | tuple[int, int]) -> tuple[int, int]:
    text = extent if isinstance(extent, str) else "-".join(map(str, extent))
    match = re.fullmatch(r"\s*(\d{1,15})\s*[-–]\s*(\d{1,15})\s*", text)
    if not match or int(match[1]) >= int(match[2]):
        raise UsageError(f"--extent is START-END, such as 0-500, not {text!r}")
    return int(match[1]), int(match[2])


def _signature(request: Request, reading: Reading, extent: tuple[int, int] | None, has_candidates: bool) -> str:
    """Every setting that the figures depend on. One at its default is left out, but for the first few."""
    settings: dict[str, object] = {"measures": request.measures, "level": request.level, "layout": reading.layout}
    settings |= {f.name: value for f in fields(reading) if (value := getattr(reading, f.name)) != f.default}
    if extent:
        settings["extent"] = f"{extent[0]}-{extent[1]}"
    if has_candidates:
        settings["candidates"] = "given"
    settings["interval"] = "bootstrap" if request.bootstrap else "none" if reading.layout == "spans" else "t"
    if request.bootstrap:
        settings |= {"resamples": request.bootstrap, "resample": request.resample or "item", "seed": request.seed}
    return signature(**settings)
