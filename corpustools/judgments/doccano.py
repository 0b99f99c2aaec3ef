"""doccano's JSON Lines export: a line a text, and a file an annotator."""

import re
from typing import Any

from .. import notes
from ..errors import InputError
from ..files import Source
from ..tables import aliases, column_key
from ..tables.cells import stored_text
from ..tables.jsonl import read_objects, split_lines
from ..tables.sources import check_lines
from .exports import Annotation, Task
from .settings import ReadOptions

_LISTS = ("label", "labels", "cats", "entities")


def read_tasks(data: bytes, source: Source, options: ReadOptions) -> list[Task] | None:
    """`None` if the file is no such export."""
    if not re.match(r'\s*\{\s*"', data[:200].decode(source.codec, "ignore")):
        return None
    check_lines(data, source.name)
    objects = read_objects(split_lines(source.decode(data)), source.name)
    first = next(objects)
    if not _is_doccano(first[1], options):
        return None
    return [_task(row, source.name, line, options) for line, row in (first, *objects)]


def _is_doccano(row: dict[str, Any], options: ReadOptions) -> bool:
    """A line that names its item or its annotator is a table's row."""
    own = map(column_key, ("item", "annotator", *aliases("annotator"), options.annotator or "annotator"))
    has_text = isinstance(row.get("text", row.get("data")), str)
    has_labels = any(isinstance(row.get(key), list) for key in _LISTS)
    return has_text and has_labels and set(own).isdisjoint(map(column_key, row))


def _task(row: dict[str, Any], name: str, line: int, options: ReadOptions) -> Task:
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
    return Task(stored_text(row.get("id", line)), data, [Annotation(None, marks)], line, metadata)
