"""An open study file: its settings, its transactions and its questions."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError, UsageError
from ..files import PathLike
from ..model.document import Sentence, Token
from ..outputs import replacing
from .answers import Answer, Key, checked_answer
from .layout import APPLICATION_ID, FORMAT_VERSION
from .questions import Question
from .refusals import Refusal

_WAIT_SECONDS = 10


@dataclass(frozen=True)
class Settings:
    """What is fixed when a study is created. `items`, `gold` and `practice` count its questions."""

    task: str
    workers: int
    seed: int
    title: dict[str, str]
    language: str
    instructions: dict[str, str]
    task_size: int
    tasks_per_worker: int
    gold_every: int
    hold_minutes: int
    items: int
    gold: int
    practice: int
    context_columns: list[str]
    pseudonym_key: str


class Study:
    """For one thread at a time. Other threads and processes open the file for themselves."""

    def __init__(self, database: sqlite3.Connection, path: str) -> None:
        database.row_factory = sqlite3.Row
        self.database = database
        self.path = path
        self.settings = Settings(**json.loads(self.value("SELECT settings FROM study")))

    def run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self.database.execute(statement, values)

    def row(self, query: str, *values: object) -> Any:
        """The first row, or `None`."""
        return self.run(query, *values).fetchone()

    def value(self, query: str, *values: object) -> Any:
        """The first cell, or `None`."""
        row = self.row(query, *values)
        return row and row[0]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All of the block's changes or none. They are on the disk when it ends."""
        with self.database:
            self.run("BEGIN IMMEDIATE")
            yield

    def question(self, number: int) -> Question:
        row = self.row("SELECT first_sentence, last_sentence, content FROM questions WHERE id = ?", number)
        stored = self.run("SELECT name, tokens FROM sentences WHERE id BETWEEN ? AND ? ORDER BY id", *row[:2])
        sentences = (Sentence(name, tuple(Token(*token) for token in json.loads(words))) for name, words in stored)
        content = json.loads(row["content"])
        return Question(**content | {"sentences": tuple(sentences), "candidates": tuple(content["candidates"])})

    def candidates(self, number: int) -> list[str]:
        return json.loads(self.value("SELECT content FROM questions WHERE id = ?", number))["candidates"]

    def checked_answer(self, number: int, antecedents: Sequence[str], best: str) -> Answer:
        """What a page sends as its answer to a question, unless it breaks the task's rules."""
        try:
            return checked_answer(self.settings.task, self.question(number), antecedents, best)
        except ValueError as error:
            raise Refusal("bad-answer", str(error)) from None

    def key(self, number: int) -> Key | None:
        """The right answer to a practice question or a gold check."""
        stored = self.value("SELECT answer_key FROM questions WHERE id = ?", number)
        if stored is None:
            return None
        (antecedents, best), optional, explanation = json.loads(stored)
        return Key(Answer(tuple(antecedents), best), tuple(optional), explanation)


@contextmanager
def open_study(path: PathLike) -> Iterator[Study]:
    name = os.fspath(path)
    if not Path(path).is_file():
        raise InputError("there is no such study; make one with `annotate create`", name)
    address = f"{Path(path).resolve().as_uri()}?mode=rw"
    try:
        # The server may run its event loop in another thread than the one that opened the file.
        connection = sqlite3.connect(
            address, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        with closing(connection) as database:
            _check_format(database, name)
            database.execute("PRAGMA synchronous = FULL")
            yield Study(database, name)
    except sqlite3.DatabaseError as error:
        raise InputError(f"cannot use this study: {error}", name) from None


@contextmanager
def read_study(path: PathLike) -> Iterator[Study]:
    """The study as it is at one moment, however many answers come in meanwhile."""
    with open_study(path) as study:
        study.run("BEGIN")
        yield study


def _check_format(database: sqlite3.Connection, name: str) -> None:
    try:
        (application,) = database.execute("PRAGMA application_id").fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
            raise
        application = None
    if application != APPLICATION_ID:
        raise InputError("this is not a study made by `annotate create`", name)
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        cause = f"this study has format version {version}, and this corpustools reads up to {FORMAT_VERSION}"
        raise InputError(f"{cause}; upgrade corpustools", name)


@contextmanager
def new_file(path: PathLike) -> Iterator[sqlite3.Connection]:
    """A database that appears whole or not at all. Only its owner can read it, since it holds the links."""
    refuse_existing(path)
    with replacing(path) as draft:
        draft.touch(0o600)
        try:
            with closing(sqlite3.connect(draft)) as database:
                database.execute("PRAGMA journal_mode = MEMORY")  # a failed run must leave no journal behind
                yield database
                database.commit()
                # With a write-ahead log, an export does not make the annotators wait.
                database.execute("PRAGMA journal_mode = WAL")
        except sqlite3.DatabaseError as error:
            raise InputError(f"cannot write: {error}", os.fspath(path)) from None
        refuse_existing(path)


def refuse_existing(path: PathLike) -> None:
    name = os.fspath(path)
    if name == "-":
        raise UsageError("a study is a file; name one")
    for taken in filter(os.path.exists, (name, f"{name}-wal")):
        raise InputError("this exists already, and may hold answers; choose another name, or remove it", taken)


def backup_study(study: PathLike, copy: PathLike) -> None:
    """Copy a study to a new file that has every answer so far. It is safe while the study is being served."""
    with open_study(study) as source, new_file(copy) as target:
        source.database.backup(target)
