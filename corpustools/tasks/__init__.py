"""The tasks by name, and the reading of judgments as those of the task that they belong to.

A new task is a subclass of `Task`, given to `register`.
"""

from collections.abc import Sequence
from contextlib import suppress

from .. import notes
from ..corpus import CorpusLike
from ..errors import InputError, UsageError
from ..judgments import PAIR, InputTable, JoinedTables, Judgments, ReadOptions, Tables, read_tables
from ..tables.sources import TableLike
from ..tables.table import Table
from .bridging import Bridging
from .linking import Linking, OneAnaphora
from .protocol import Gold, Step, Task, item_table
from .questions import Answer, Key, Question, local_address, pieces, words_at
from .votes import Method, Outcome, Verdicts, majority

__all__ = [
    "TASKS",
    "Answer",
    "Gold",
    "Key",
    "Linking",
    "Method",
    "Outcome",
    "Question",
    "Step",
    "Task",
    "Verdicts",
    "answer_faults",
    "item_table",
    "local_address",
    "majority",
    "pieces",
    "read_judgments",
    "register",
    "task_named",
    "words_at",
]

TASKS: dict[str, Task] = {}


def register(task: Task) -> None:
    """Offer a task to studies. Of two that recognise a table, the later one reads it."""
    TASKS[task.name] = task


register(OneAnaphora())
register(Bridging())


def task_named(name: str) -> Task:
    if name.lower() not in TASKS:
        raise UsageError(f"unknown task {name!r}; choose among {', '.join(sorted(TASKS))}")
    return TASKS[name.lower()]


def read_judgments(
    tables: Tables,
    options: ReadOptions,
    *,
    candidates: TableLike | None = None,
    corpus: CorpusLike | None = None,
    kept: Sequence[str] = (),
) -> tuple[Task, Judgments]:
    """The judgments in some tables, with their task. Those that no task recognises are plain labels."""
    joined, offered = read_tables(tables, options, candidates, corpus, kept)
    task = next((task for task in reversed(TASKS.values()) if task.recognises(joined, options)), Task())
    return task, task.read(joined, options, offered)


def answer_faults(table: Table) -> list[InputError]:
    """The answers in a table of links or judgments that break their task's rules, if it is a task's."""
    joined, options = JoinedTables([InputTable(table, None, 1)], PAIR), ReadOptions(missing=("",))
    with suppress(InputError), notes.collect_notes():
        tasks = (task for task in reversed(TASKS.values()) if task.recognises(joined, options))
        return list(next(tasks, Task()).faults(joined, options))
    return []
