"""Counting the votes in bridging judgments: a links table with `annotator` and a `label` of 0, 1 or 2."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .. import notes
from ..corpus import Corpus
from ..corpus.passages import Passages, sentences_of
from ..errors import InputError, place
from ..judgments import unrejected_rows
from ..link import links
from ..model.address import NULL, parse_address
from ..tables.table import Table
from .votes import Poll, Polls


class _Judgment(NamedTuple):
    doc: str
    anaphor: str
    antecedent: str
    anaphor_text: str
    antecedent_text: str
    annotator: str
    label: float | None
    path: str
    line: int
    by_file: bool


def count_judgments(tables: list[tuple[Table, str]], corpus: Corpus | None, skip_bad: bool) -> Polls:
    """Each table comes with the annotator's name that holds if it has no such column."""
    tables = [(_approved(table), name) for table, name in tables]
    passages = None
    if corpus:
        addresses = (a for table, _ in tables for a in links.anaphors(table) + links.antecedents(table))
        passages = Passages.find(corpus, sentences_of(addresses))
        tables = [(table.take(passages.rows_read(links.anaphors(table))), name) for table, name in tables]
    answers: dict[tuple[str, str], dict[str, _Judgment]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    for table, name in tables:
        for judgment in _judgments(table, name, passages):
            annotator = spellings.setdefault(judgment.annotator.casefold(), judgment.annotator)
            if annotator != judgment.annotator:
                notes.remark(f"the annotator {judgment.annotator} is taken to be {annotator}")
            _add(answers[judgment.anaphor, annotator], judgment)
    polls: Polls = {}
    for answer in answers.values():
        judgments = list(answer.values())
        if _is_valid(judgments, skip_bad):
            first = judgments[0]
            poll = polls.setdefault(first.anaphor, Poll(first.doc, first.anaphor_text))
            poll.workers += 1
            for one in judgments:
                poll.add(one.antecedent, one.antecedent_text, int(bool(one.label)), int(one.label == 2))
    notes.count("answers counted", sum(poll.workers for poll in polls.values()), even_zero=True)
    return polls


def _approved(table: Table) -> Table:
    """Without the assignments that were rejected on MTurk."""
    kept = unrejected_rows(table)
    notes.count("rows of rejected assignments skipped", len(table) - len(kept))
    return table.take(kept)


def _judgments(table: Table, name: str, passages: Passages | None) -> Iterator[_Judgment]:
    remedy = "bridging judgments have anaphor, antecedent, annotator and label"
    for column in ("anaphor", "antecedent", "label"):
        table.require(column, remedy)
    anaphors, antecedents, labels = links.anaphors(table), links.antecedents(table), links.bridging_labels(table)
    by_file = not table.find("annotator")
    notes.count("tables without an annotator column, each taken for one worker's", int(by_file))
    annotators = [name] * len(table) if by_file else table.strings("annotator")
    for column, cells in (("antecedent", antecedents), ("annotator", annotators)):
        if "" in cells:
            raise table.error(cells.index(""), f"this row has no {column}")
    if passages:
        anaphor_texts, antecedent_texts = passages.checked_links(table, anaphors, antecedents)
        docs = [passages.passage(parse_address(anaphor)[0]).doc for anaphor in anaphors]
    else:
        docs, anaphor_texts, antecedent_texts = (
            links.optional(table, column) for column in ("doc", "anaphor_text", "antecedent_text")
        )
    columns = (docs, anaphors, antecedents, anaphor_texts, antecedent_texts, annotators, labels)
    return map(_Judgment, *columns, [table.name] * len(table), table.lines.tolist(), [by_file] * len(table))


def _add(answer: dict[str, _Judgment], judgment: _Judgment) -> None:
    other = next(iter(answer.values()), judgment)
    first = answer.setdefault(judgment.antecedent, judgment)
    if judgment.by_file and (first is not judgment or other.path != judgment.path):
        cause = f"{judgment.annotator} would answer {judgment.anaphor} twice (see {place(other.path, other.line)})"
        remedy = "a table without an annotator column is one worker's, named by its file"
        raise InputError(f"{cause}: {remedy}", judgment.path, judgment.line)
    if first is not judgment:
        if first.label != judgment.label:
            cause = f"{judgment.annotator} gave this pair another label in {place(first.path, first.line)}"
            raise InputError(cause, judgment.path, judgment.line)
        notes.count("repeated rows dropped")


def _is_valid(answer: list[_Judgment], skip_bad: bool) -> bool:
    """An answer is `[NULL]` alone, or has exactly one label 2. One with no label at all was not given."""
    blank = sum(judgment.label is None for judgment in answer)
    if blank == len(answer):
        notes.count("answers left blank, which do not count")
        return False
    notes.count("empty labels read as 0", blank)
    selected = [judgment for judgment in answer if judgment.label]
    best = sum(judgment.label == 2 for judgment in selected)
    if any(judgment.antecedent == NULL for judgment in selected):
        fault = "selects [NULL] beside another antecedent" if len(selected) > 1 else None
    else:
        fault = None if best == 1 else f"has {best} labels 2, and needs exactly one, or else [NULL] alone"
    if fault and not skip_bad:
        first = (selected or answer)[0]
        cause = f"the answer of {first.annotator} for {first.anaphor} {fault} (--skip-bad leaves such answers out)"
        raise InputError(cause, first.path, first.line)
    notes.count("invalid answers skipped", int(bool(fault)))
    return not fault
