"""Completion codes: one for each finished task, and the owner's check of those that workers hand in."""

import secrets
from collections.abc import Sequence
from typing import Any

from ..files import PathLike
from ..tables.rows import Row, Rows
from .annotators import folded
from .store import Study, read_study

VALID = "valid"
CODE_COLUMNS = ("code", "verdict", "annotator", "answers", "gold_checks", "gold_right")

# Without look-alikes, and without digits first, so that a spreadsheet takes no code for a number or a date.
_LETTERS = "ACDEFHJKMNPRTUVWXY"
_SIGNS = _LETTERS + "34679"
_LENGTH = 10

_ISSUED = """
    WITH tasks AS (
        SELECT rowid AS number, *, lead(task_start) OVER (PARTITION BY annotator ORDER BY task_start) AS task_end
        FROM codes)
    SELECT code, name, excluded, count(*) AS answers, count(is_right) AS checks, total(is_right) AS passed
    FROM tasks JOIN annotators ON annotators.id = tasks.annotator
    JOIN assignments ON assignments.annotator = tasks.annotator AND answer IS NOT NULL AND step >= tasks.task_start
        AND step < coalesce(task_end, nullif(annotators.task_start, tasks.task_start), answered)
    GROUP BY number ORDER BY number"""


def completion_code(study: Study, annotator: Any) -> str:
    """The code of the annotator's present task, the same each time."""
    task = annotator["id"], annotator["task_start"]
    code = study.value("SELECT code FROM codes WHERE annotator = ? AND task_start = ?", *task)
    if code is None:
        code = "".join(secrets.choice(_SIGNS if place > 1 else _LETTERS) for place in range(_LENGTH))
        study.run("INSERT INTO codes VALUES (?, ?, ?)", code, *task)
    return code


def earlier_codes(study: Study, annotator: Any) -> list[str]:
    """Those of the annotator's tasks before the present one, in order."""
    earlier = "SELECT code FROM codes WHERE annotator = ? AND task_start < ? ORDER BY task_start"
    return [code for (code,) in study.run(earlier, annotator["id"], annotator["task_start"])]


def verify_codes(study: PathLike, codes: Sequence[str] | None = None, *, annotator: str | None = None) -> Rows:
    """For each of `codes`, or every code issued: `code verdict annotator answers gold_checks gold_right`.

    The verdict is `valid`, `unknown`, `repeated` (earlier among `codes`), `excluded` (its annotator is), or
    `another annotator's`, if `annotator` says who handed it in. Letter case and spaces do not matter.
    """
    with read_study(study) as opened:
        return code_table(opened, codes, annotator)


def code_table(study: Study, codes: Sequence[str] | None, annotator: str | None = None) -> Rows:
    issued = {folded(row["code"]): row for row in study.run(_ISSUED)}
    if codes is None:
        codes = [
            row["code"] for row in issued.values() if not annotator or folded(row["name"]) == folded(annotator)
        ]
    seen: set[str] = set()
    rows: list[Row] = []
    for code in [codes] if isinstance(codes, str) else codes:
        if task := issued.get(folded("".join(code.split()))):
            verdict = "repeated" if task["code"] in seen else _verdict(task, annotator)
            rows.append(
                (task["code"], verdict, task["name"], task["answers"], task["checks"], int(task["passed"]))
            )
            seen.add(task["code"])
        else:
            rows.append((code, "unknown", "", None, None, None))
    return Rows(CODE_COLUMNS, rows, dict.fromkeys(CODE_COLUMNS[3:], "int64"))


def _verdict(task: Any, annotator: str | None) -> str:
    if annotator is not None and folded(annotator) != folded(task["name"]):
        return "another annotator's"
    return "excluded" if task["excluded"] else VALID
