"""The exports of Label Studio and doccano, as tables of judgments."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from .. import notes
from ..errors import InputError, shown_name
from ..files import Source
from ..tables import aliases, column_key
from ..tables.cells import stored_text
from ..tables.jsonl import check_depth, parse_json, read_objects, split_lines
from ..tables.sources import check_lines
from ..tables.table import Table, object_columns, text_column
from .labels import SET_SEPARATOR
from .options import ReadOptions

TEXT_LENGTH = "length of the text"

_OWN_COLUMNS = {column_key(name) for own in ("item", "annotator", "label") for name in (own, *aliases(own))}


@dataclass(frozen=True)
class Annotation:
    """One annotator's work on a task. Each mark is a label with its start and end, or with two `None`."""

    annotator: str | None
    marks: Sequence[tuple[Any, Any, str]]
    seconds: Any = None


@dataclass(frozen=True)
class ExportedTask:
    """`data` tells it from other tasks; `metadata` only describes it."""

    id: str
    data: dict[str, Any]
    annotations: Sequence[Annotation]
    line: int
    metadata: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def content(self) -> str:
        return json.dumps(self.data, sort_keys=True)


def name_items(files: Sequence[Sequence[ExportedTask]]) -> list[dict[tuple[str, str], str]]:
    """For each file, the item that a task's content and id stand for.

    Projects number their tasks differently, so tasks are matched by their data, and named by the lowest id.
    Where one file has the same data twice, the ids or else their order tell which is which.
    """
    ids: defaultdict[str, list[list[str]]] = defaultdict(lambda: [[] for _ in files])
    for at, tasks in enumerate(files):
        for task in tasks:
            ids[task.content][at].append(task.id)
    items: list[dict[tuple[str, str], str]] = [{} for _ in files]
    taken: defaultdict[str, int] = defaultdict(int)
    for content, by_file in sorted(ids.items()):
        ordered = [sorted(set(own), key=lambda id: (len(id), id)) for own in by_file]
        fullest = min(ordered, key=lambda own: (-len(own), [(len(id), id) for id in own]))
        names = []
        for id in fullest:
            taken[id] += 1
            names.append(id if taken[id] == 1 else f"{id} ({taken[id]})")
        named = dict(zip(fullest, names, strict=True))
        for at, own in enumerate(ordered):
            same_project = named.keys() >= set(own)
            for rank, id in enumerate(own):
                items[at][content, id] = named[id] if same_project else names[rank]
    return items


def as_table(
    tasks: Sequence[ExportedTask], items: dict[tuple[str, str], str], name: str, options: ReadOptions
) -> Table:
    rows, lines = [], []
    for task in tasks:
        item = items[task.content, task.id]
        fields = (task.metadata | task.data).items()
        described = {f"Input.{key}" if column_key(key) in _OWN_COLUMNS else key: value for key, value in fields}
        notes.count("tasks without an annotation left out", not task.annotations)
        for annotation in task.annotations:
            who = {} if annotation.annotator is None else {"annotator": annotation.annotator}
            for cells in _cells(annotation, task, name, options):
                rows.append({**described, "item": item, "seconds": annotation.seconds, **who, **cells})
                lines.append(task.line)
    own = {key: text_column([]) for key in ("item", options.label or "label")}
    data = pa.table(own | object_columns(rows, name, text_column))
    return Table(data, name, np.array(lines, np.int64))


def _cells(annotation: Annotation, task: ExportedTask, name: str, options: ReadOptions) -> list[dict[str, Any]]:
    """One row with a set of labels; or one for each span, and an empty one to say that there is none."""
    column, wants_spans = options.label or "label", options.layout == "spans"
    if any((start is not None) != wants_spans for start, _, _ in annotation.marks):
        cause = (
            "has labels without offsets; leave --layout out" if wants_spans else "has spans; say --layout spans"
        )
        raise InputError(f"task {task.id} {cause}", name, task.line)
    if not wants_spans:
        return [{column: SET_SEPARATOR.join(label for _, _, label in annotation.marks)}]
    texts = [value for value in task.data.values() if isinstance(value, str)]
    text = task.data.get("text", texts[0] if len(texts) == 1 else None)
    # Both tools count as a browser does, in UTF-16 units.
    length = len(text.encode("utf-16-le")) // 2 if isinstance(text, str) else None
    return [
        {"start": start, "end": end, column: label, TEXT_LENGTH: length}
        for start, end, label in annotation.marks or [(None, None, "")]
    ]


_VALUES = ("choices", "taxonomy", "labels", "rating", "number")


def read_label_studio(data: bytes, source: Source, options: ReadOptions) -> list[ExportedTask] | None:
    """`None` if the file is no such export."""
    if not re.match(r"\s*\[\s*[{\]]", data[:200].decode(source.codec, "ignore")):
        return None
    text, name = source.decode(data), source.name
    try:
        tasks = parse_json(text)
    except ValueError as error:
        cause = f"not valid JSON ({getattr(error, 'msg', error)})"
        raise InputError(cause, name, getattr(error, "lineno", None)) from None
    check_depth(tasks, name)
    try:
        question = _question(tasks, name, options.label)
        return [
            ExportedTask(
                stored_text(task.get("id", number)),
                dict(task["data"].items()),
                list(_annotations(task["annotations"], question)),
                0,
            )
            for number, task in enumerate(tasks, 1)
        ]
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"a JSON array is read as Label Studio's export, but this one differs ({error})"
        raise InputError(f"{cause}; export as JSON, not JSON-MIN, or save a table as JSON Lines", name) from None


def _question(tasks: list[Any], name: str, wanted: str | None) -> str | None:
    """The `from_name` whose answers are the labels."""
    found = {
        result["from_name"]
        for task in tasks
        for annotation in task["annotations"]
        for result in annotation.get("result") or ()
        if not annotation.get("was_cancelled") and any(key in result.get("value", ()) for key in _VALUES)
    }
    fitting = [question for question in found if wanted is None or question.casefold() == wanted.casefold()]
    if found and len(fitting) != 1:
        raise InputError(
            f"the questions here are {', '.join(map(shown_name, sorted(found)))}; choose one with --label", name
        )
    return fitting[0] if fitting else None


def _annotations(annotations: list[Any], question: str | None) -> Iterator[Annotation]:
    for annotation in annotations:
        if annotation.get("was_cancelled"):
            notes.count("cancelled annotations left out")
            continue
        who = annotation["completed_by"]
        if isinstance(who, dict):
            who = who.get("email") or who["id"]
        values = [
            result["value"] for result in annotation.get("result") or () if result.get("from_name") == question
        ]
        marks = [
            (
                value.get("start"),
                value.get("end"),
                "/".join(label) if isinstance(label, list) else stored_text(label),
            )
            for value in values
            for key in _VALUES
            if key in value
            for label in (value[key] if isinstance(value[key], list) else [value[key]])
        ]
        yield Annotation(stored_text(who), marks, annotation.get("lead_time"))


_LISTS = ("label", "labels", "cats", "entities")


def read_doccano(data: bytes, source: Source, options: ReadOptions) -> list[ExportedTask] | None:
    """`None` if the file is no such export."""
    if not re.match(r'\s*\{\s*"', data[:200].decode(source.codec, "ignore")):
        return None
    check_lines(data, source.name)
    objects = read_objects(split_lines(source.decode(data)), source.name)
    first = next(objects)
    if not _is_doccano(first[1], options):
        return None
    return [_doccano_task(row, source.name, line, options) for line, row in (first, *objects)]


def _is_doccano(row: dict[str, Any], options: ReadOptions) -> bool:
    """A line that names its item or its annotator is a table's row."""
    own = map(column_key, ("item", "annotator", *aliases("annotator"), options.annotator or "annotator"))
    has_text = isinstance(row.get("text", row.get("data")), str)
    has_labels = any(isinstance(row.get(key), list) for key in _LISTS)
    return has_text and has_labels and set(own).isdisjoint(map(column_key, row))


def _doccano_task(row: dict[str, Any], name: str, line: int, options: ReadOptions) -> ExportedTask:
    filled = [key for key in _LISTS if isinstance(row.get(key), list)]
    key = options.label or next(
        (key for key in filled if (key == "entities") == (options.layout == "spans")), None
    )
    marks: list[tuple[Any, Any, str]] = []
    try:
        for mark in row[key or filled[0]][:]:
            if isinstance(mark, dict):
                mark = [mark["start_offset"], mark["end_offset"], mark["label"]]
            start, end, label = mark if isinstance(mark, list) else (None, None, mark)
            marks.append((start, end, stored_text(label)))
        data = {"text": row["text"] if "text" in row else row["data"]}  # as some versions call it
    except (LookupError, TypeError, ValueError):
        raise InputError(
            "doccano's lines have a text and a list of labels or of [start, end, tag]", name, line
        ) from None
    if options.layout == "spans":  # doccano exports the texts that an annotator has not reached too
        notes.count("lines with no span, taken as texts that were read and have none", not marks)
    metadata = {key: value for key, value in row.items() if key != "data" and not isinstance(value, list | dict)}
    return ExportedTask(stored_text(row.get("id", line)), data, [Annotation(None, marks)], line, metadata)
