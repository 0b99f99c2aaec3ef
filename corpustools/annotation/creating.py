"""`annotate create`."""

import json
import random
import secrets
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

from .. import notes
from ..corpus import CorpusLike, as_corpus
from ..errors import InputError, UsageError
from ..files import PathLike
from ..guard import guarded
from .annotators import ENTRY, OWNER, add_team, names_in, renew_link
from .answers import Key
from .config import Config, read_config
from .examples import keyed_question
from .layout import APPLICATION_ID, GOLD, ITEM, PRACTICE, TABLES
from .questions import BRIDGING, ONE_ANAPHORA, TASKS, Question
from .store import Settings, Study, new_file, refuse_existing

if TYPE_CHECKING:
    from ..tables.reading import TableLike

MOST_WORKERS = 1000
_WORKERS_IN_THE_PAPERS = {BRIDGING: 8, ONE_ANAPHORA: 3}


class _Entry(NamedTuple):
    kind: str
    turn: int
    question: Question
    key: Key | None = None


@guarded
def create_study(
    study: PathLike,
    *,
    task: str,
    corpus: CorpusLike,
    candidates: "TableLike",
    workers: int | None = None,
    annotators: Sequence[str] = (),
    config: PathLike | None = None,
    seed: int = 0,
    overwrite: bool = False,
) -> None:
    """Make the file `study`, which holds all that its pages show and, later, the answers.

    `task` is `bridging`, with the table of `pairs` as `candidates`, or `one-anaphora`, with that of `mine`.
    Each item gets `workers` annotators: by default all of `annotators`, or else 8 for bridging and 3 for
    one-anaphora. `annotators` names those who get a personal link. `config` is a TOML file with instructions,
    practice questions and gold checks.
    """
    from ..tables.reading import read_table
    from .candidates import read_questions

    if task not in TASKS:
        raise UsageError(f"unknown task {task!r}; choose {' or '.join(TASKS)}")
    team = names_in(annotators)
    workers = (len(team) or _WORKERS_IN_THE_PAPERS[task]) if workers is None else workers
    if not 1 <= workers <= MOST_WORKERS:
        raise UsageError(f"--workers is from 1 to {MOST_WORKERS}")
    refuse_existing(study)
    read_config(task, config, japanese=False)  # so that a slip in it does not wait for a large corpus
    questions = read_questions(task, read_table(candidates), as_corpus(corpus))
    chosen = read_config(task, config, japanese=_is_mostly_japanese(questions))
    entries = _entries(task, questions, chosen, seed)
    with new_file(study) as database:
        _fill(database, _settings(task, workers, seed, chosen, entries), entries)
        made = Study(database, "")
        made.migrate()
        add_team(made, team or [f"annotator{number + 1}" for number in range(workers)])
        for role in (OWNER, ENTRY):
            renew_link(made, role)
    for kind, name in ((ITEM, "items"), (PRACTICE, "practice questions"), (GOLD, "gold checks")):
        notes.count(name, sum(entry.kind == kind for entry in entries), even_zero=True)
    notes.count("annotators an item", workers)
    if 0 < len(team) < workers:
        notes.remark(f"Each item needs {workers} annotators, and only {len(team)} have a personal link so far.")


def _is_mostly_japanese(questions: list[Question]) -> bool:
    sample = questions[:99]
    return 2 * sum(question.japanese for question in sample) > len(sample)


def _entries(task: str, questions: list[Question], config: Config, seed: int) -> list[_Entry]:
    """In the candidates' order. One that the config takes for practice or as a check is no item."""
    by_anaphor = {question.address(question.anaphor): question for question in questions}
    keyed: dict[str, _Entry] = {}
    for kind, examples in ((PRACTICE, config.practice), (GOLD, config.gold)):
        for turn, example in enumerate(examples):
            try:
                question, key = keyed_question(task, example, by_anaphor)
                if (anaphor := question.address(question.anaphor)) in keyed:
                    raise ValueError(f"{anaphor} is in the config twice")
            except ValueError as error:
                raise InputError(f"{example.name}: {error}", config.path) from None
            keyed[anaphor] = _Entry(kind, turn, question, key)
    turns = list(range(len(by_anaphor.keys() - keyed.keys())))
    if not turns:
        raise InputError("every candidate is a practice question or a gold check, so no item is left", config.path)
    notes.count(
        "candidates that are practice questions or gold checks, and so no items", len(questions) - len(turns)
    )
    random.Random(seed).shuffle(turns)
    listed = [
        keyed.pop(name) if name in keyed else _Entry(ITEM, turns.pop(), question)
        for name, question in by_anaphor.items()
    ]
    return [*listed, *keyed.values()]


def _settings(task: str, workers: int, seed: int, config: Config, entries: list[_Entry]) -> Settings:
    kinds = [entry.kind for entry in entries]
    if GOLD in kinds and config.numbers["task_size"] < 2:
        raise InputError("with gold checks, task_size must be 2 or more", config.path)
    return Settings(
        task,
        workers,
        seed,
        config.title,
        config.language,
        config.instructions,
        **config.numbers,
        items=kinds.count(ITEM),
        gold=kinds.count(GOLD),
        practice=kinds.count(PRACTICE),
        context_columns=list(entries[0].question.about),
        pseudonym_key=secrets.token_hex(16),
    )


def _fill(database: sqlite3.Connection, settings: Settings, entries: list[_Entry]) -> None:
    database.executescript(f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1;")
    database.executescript(TABLES)
    database.execute("INSERT INTO study (settings) VALUES (?)", [_json(asdict(settings))])
    numbers = _store_sentences(database, [entry.question for entry in entries])
    for kind, turn, question, key in entries:
        content = {name: value for name, value in vars(question).items() if name != "sentences"}
        first = numbers[_passage_of(question), question.start]
        database.execute(
            "INSERT INTO questions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            [
                *(kind, turn, settings.workers if kind == ITEM else None),
                *(first, first + len(question.sentences) - 1, _json(content), key and _json(key)),
            ],
        )


def _store_sentences(database: sqlite3.Connection, questions: list[Question]) -> dict[tuple[str, int], int]:
    """Each sentence once, in its document's order. Gives their numbers."""
    sentences = {
        (_passage_of(question), place): sentence
        for question in questions
        for place, sentence in enumerate(question.sentences, question.start)
    }
    numbers = {place: number for number, place in enumerate(sorted(sentences))}
    database.executemany(
        "INSERT INTO sentences VALUES (?, ?, ?)",
        (
            (n, sentences[place].id, _json([t[:2] for t in sentences[place].tokens]))
            for place, n in numbers.items()
        ),
    )
    return numbers


def _passage_of(question: Question) -> str:
    """The document, or for a question that the config spells out, a name that no document can have."""
    return question.doc or f" {question.sentences[0].id}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
