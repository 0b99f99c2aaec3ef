"""Finding damage in a study file. SQLite keeps no checksums, so what still makes sense is not found."""

import sqlite3
from contextlib import closing
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from .answers import Answer, checked_answer
from .layout import GOLD, ITEM, MIGRATIONS, PRACTICE, TABLES
from .questions import pieces

if TYPE_CHECKING:
    from .store import Study

UNREADABLE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What Python raises on a stored value of the wrong shape."""

_COLUMNS = """
    SELECT owner.name, part.name FROM sqlite_master AS owner, pragma_table_info(owner.name) AS part
    WHERE owner.type = 'table'"""

_QUESTIONS = """
    SELECT id, answer FROM questions LEFT JOIN (
        SELECT question, answer FROM assignments UNION SELECT question, answer FROM decisions) ON question = id
    ORDER BY id"""

_ODD_ANSWER = """
    SELECT 1 FROM assignments JOIN questions ON questions.id = question
    WHERE (answer IS NULL) != (state IN ('held', 'lapsed'))
        OR (answer IS NOT NULL AND (typeof(seconds) != 'real' OR (is_right IS NULL) != (kind = 'item')))"""


def lacks_columns(database: sqlite3.Connection, version: int) -> bool:
    return not _columns_of(version) <= set(map(tuple, database.execute(_COLUMNS)))


@cache
def _columns_of(version: int) -> set[tuple[str, str]]:
    with closing(sqlite3.connect(":memory:")) as model:
        model.executescript(";".join([TABLES, *(step for old in range(1, version) for step in MIGRATIONS[old])]))
        return set(model.execute(_COLUMNS))


def find_damage(study: "Study") -> str | None:
    """The first fault in the file's structure, its questions or its answers, or `None`."""
    if study.value("PRAGMA integrity_check(1)") != "ok" or study.row("PRAGMA foreign_key_check"):
        return "its tables do not fit together"
    settings = study.settings
    counted = dict(study.run("SELECT kind, count(*) FROM questions GROUP BY kind").fetchall())
    if [counted.get(kind, 0) for kind in (ITEM, GOLD, PRACTICE)] != [
        settings.items,
        settings.gold,
        settings.practice,
    ]:
        return "it does not have the questions that it was made with"
    if study.value(_ODD_ANSWER):
        return "an answer is incomplete"
    for number, rows in groupby(study.run(_QUESTIONS), key=lambda row: row["id"]):
        try:
            _read_question(study, number, [Answer.load(answer) for _, answer in rows if answer is not None])
        except UNREADABLE:
            return f"question {number} or an answer to it cannot be read"
    return None


def _read_question(study: "Study", number: int, answers: list[Answer]) -> None:
    question, key = study.question(number), study.key(number)
    runs = pieces(" ".join([question.anaphor, *question.candidates, *question.frames.values()]))
    if any(run.end > len(question.sentences[run.sentence].tokens) for run in runs):
        raise ValueError("an address is outside the passage")
    for answer in [*answers, key.answer] if key else answers:
        checked_answer(study.settings.task, question, *answer)
