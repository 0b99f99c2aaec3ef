"""The tasks that an annotation tool exports, as a long table."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from .. import notes
from ..errors import InputError
from ..tables import aliases, column_key
from ..tables.table import Table, object_columns, text_column
from .labels import SET_SEPARATOR
from .settings import ReadOptions

TEXT_LENGTH = "length of the text"

_OWN_COLUMNS = {column_key(name) for own in ("item", "annotator", "label") for name in (own, *aliases(own))}


@dataclass(frozen=True)
class Annotation:
    """One annotator's work on a task. Each mark is a label with its start and end, or with two `None`."""

    annotator: str | None
    marks: Sequence[tuple[Any, Any, str]]
    seconds: Any = None


@dataclass(frozen=True)
class Task:
    """`data` tells it from other tasks; `metadata` only describes it."""

    id: str
    data: dict[str, Any]
    annotations: Sequence[Annotation]
    line: int
    metadata: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def content(self) -> str:
        return json.dumps(self.data, sort_keys=True)


def name_items(files: Sequence[Sequence[Task]]) -> list[dict[tuple[str, str], str]]:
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


def as_table(tasks: Sequence[Task], items: dict[tuple[str, str], str], name: str, options: ReadOptions) -> Table:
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


def _cells(annotation: Annotation, task: Task, name: str, options: ReadOptions) -> list[dict[str, Any]]:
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
