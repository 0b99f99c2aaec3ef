"""Label Studio's JSON export: an array of tasks, each with everyone's annotations."""

import re
from collections.abc import Iterator
from typing import Any

from .. import notes
from ..errors import InputError
from ..files import Source
from ..tables.cells import stored_text
from ..tables.jsonl import check_depth, parse_json
from .exports import Annotation, Task
from .settings import ReadOptions

_VALUES = ("choices", "taxonomy", "labels", "rating", "number")


def read_tasks(data: bytes, source: Source, options: ReadOptions) -> list[Task] | None:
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
            Task(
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
        raise InputError(f"the questions here are {', '.join(sorted(found))}; choose one with --label", name)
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
