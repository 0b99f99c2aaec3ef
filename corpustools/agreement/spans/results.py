"""The result for spans, shaped like that for labels. An item is a text, and a judgment is a span."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ...errors import UsageError
from ...judgments import MarkedText
from ...statistics import Ints, rounded
from ..figures import bootstrapped, if_defined
from ..measures.estimate import Undefined
from ..request import Request
from .matching import f1, mean_f1, pair_counts
from .unitizing import alpha_u

Texts = Sequence[MarkedText]
Row = dict[str, Any]


class SpanMeasure(NamedTuple):
    title: str
    estimate: Callable[[Texts, Sequence[str]], float]


SPAN_MEASURES = {
    "alpha-u": SpanMeasure("Unitizing alpha", alpha_u),
    "f1-exact": SpanMeasure("Span F1, exact", partial(mean_f1, "f1-exact")),
    "f1-overlap": SpanMeasure("Span F1, by overlap", partial(mean_f1, "f1-overlap")),
}
_F1 = ("f1-exact", "f1-overlap")


def span_result(texts: Texts, request: Request) -> dict[str, Any]:
    labels = sorted({label for text in texts for marks in text.marks.values() for label in marks})
    measures = {name: _figure(name, texts, labels) for name in request.measures}
    if request.bootstrap:

        def statistic(name: str, drawn: Ints) -> float:
            return SPAN_MEASURES[name].estimate([texts[at] for at in drawn], labels)

        defined = [name for name in measures if measures[name]["value"] is not None]
        for name, found in bootstrapped(
            statistic, defined, len(texts), request.bootstrap, request.seed, "doc"
        ).items():
            measures[name].update(found)
    for found in measures.values() if request.verify else ():
        found["verified"] = {"agrees": None, "reason": "neither statsmodels nor krippendorff measures spans"}
    result = {
        "items": len(texts),
        "annotators": len({name for text in texts for name in text.marks}),
        "judgments": _spans(texts, labels),
        "unpaired_items": sum(len(text.marks) < 2 for text in texts),
        "measures": measures,
        "warnings": [],
    }
    if unknown := [name for name in request.by if name not in _TABLES]:
        raise UsageError(f"for spans, --by takes {', '.join(_TABLES)}, not {unknown[0]!r}")
    return result | ({"by": {name: _TABLES[name](texts, labels) for name in request.by}} if request.by else {})


def _figure(name: str, texts: Texts, labels: Sequence[str]) -> dict[str, Any]:
    shape = {"value": None, "level": "nominal", "se": None, "ci": None}
    try:
        value = SPAN_MEASURES[name].estimate(texts, labels)
    except Undefined as why:
        return {**shape, "reason": str(why)}
    return {
        **shape,
        "value": rounded(value),
        "by_label": {label: _value(name, texts, [label]) for label in labels},
    }


def _value(name: str, texts: Texts, labels: Sequence[str]) -> float | None:
    return rounded(if_defined(SPAN_MEASURES[name].estimate, texts, labels))


def _spans(texts: Texts, labels: Sequence[str]) -> int:
    return sum(len(marks.get(label, ())) for text in texts for marks in text.marks.values() for label in labels)


def _all_figures(texts: Texts, labels: Sequence[str]) -> Row:
    return {"judgments": _spans(texts, labels), **{name: _value(name, texts, labels) for name in SPAN_MEASURES}}


def _by_label(texts: Texts, labels: Sequence[str]) -> list[Row]:
    return [{"label": label, **_all_figures(texts, [label])} for label in labels]


def _by_text(column: str, texts: Texts, labels: Sequence[str]) -> list[Row]:
    rows = [{column: text.name, **_all_figures([text], labels)} for text in texts]
    return sorted(rows, key=lambda row: 2 if row["f1-exact"] is None else row["f1-exact"])


def _by_pair(texts: Texts, labels: Sequence[str]) -> list[Row]:
    return [
        {"annotator": first, "other": second, "items": counts["items"], **{k: rounded(f1(counts, k)) for k in _F1}}
        for (first, second), counts in sorted(pair_counts(texts, labels).items())
    ]


def _by_annotator(texts: Texts, labels: Sequence[str]) -> list[Row]:
    pairs, rows = _by_pair(texts, labels), []
    for name in sorted({name for text in texts for name in text.marks}):
        read = [text for text in texts if name in text.marks]
        row: Row = {"annotator": name, "items": len(read), "shared": sum(len(text.marks) > 1 for text in read)}
        for kind in _F1:
            scores = [p[kind] for p in pairs if name in (p["annotator"], p["other"]) and p[kind] is not None]
            row[kind] = rounded(sum(scores) / len(scores)) if scores else None
        rest = [replace(text, marks={who: m for who, m in text.marks.items() if who != name}) for text in texts]
        rows.append({**row, "alpha_without": _value("alpha-u", rest, labels)})
    return sorted(rows, key=lambda row: 1 if row["f1-exact"] is None else -row["f1-exact"])


_TABLES: dict[str, Callable[[Texts, Sequence[str]], list[Row]]] = {
    "annotator": _by_annotator,
    "pair": _by_pair,
    "label": _by_label,
    "item": partial(_by_text, "item"),
    "doc": partial(_by_text, "doc"),
}
