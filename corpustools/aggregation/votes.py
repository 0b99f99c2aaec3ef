"""Essentiality from votes (Ueda and Kurohashi 2022, equation 1, divided by its maximum).

They are counted in bridging judgments, or in the JSON Lines of the authors' Crowd corpus.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from .. import notes
from ..corpus import Corpus
from ..corpus.passages import Passages, sentences_of
from ..errors import InputError, place
from ..files import Source
from ..judgments import unrejected_rows
from ..link import links
from ..model.address import NULL, parse_address
from ..model.bridging import base_phrases, special_antecedent
from ..model.document import Document, clean_id
from ..tables.jsonl import read_objects
from ..tables.rows import LINK_COLUMNS, Row, Rows
from ..tables.sources import TableLike, read_table
from ..tables.table import Table

SCORE_COLUMNS = ("relation", "selected", "best", "workers", "votes", "score")


@dataclass(frozen=True)
class PairTable:
    table: Table
    anaphors: list[str]
    antecedents: list[str]

    @classmethod
    def read(cls, source: TableLike) -> "PairTable":
        table = read_table(source)
        table.require("antecedent")
        listed = cls(table, links.anaphors(table), links.antecedents(table))
        if "" in listed.antecedents:
            raise table.error(listed.antecedents.index(""), "a pair needs an antecedent")
        return listed

    def pairs(self) -> Iterator[tuple[str, str]]:
        return zip(self.anaphors, self.antecedents, strict=True)

    def take(self, rows: list[int]) -> "PairTable":
        return PairTable(
            self.table.take(rows), [self.anaphors[r] for r in rows], [self.antecedents[r] for r in rows]
        )

    def sentences(self) -> frozenset[str]:
        return sentences_of(self.anaphors + self.antecedents)

    def check(self, passages: Passages) -> None:
        passages.checked_links(self.table, self.anaphors, self.antecedents)

    def extended(self, columns: Sequence[str], values: Iterable[Row | None]) -> Rows:
        """Each row with its `values` in `columns`, in place of older scores. A row with `None` is left out."""
        stale = [name for name in self.table.columns if name in SCORE_COLUMNS or name.lower() in columns]
        if stale:
            notes.remark(f"new scores take the place of these columns of --pairs: {', '.join(stale)}")
        own = links.passed_through(self.table, [name for name in self.table.columns if name not in stale])
        rows = ((*row, *added) for row, added in zip(own.rows, values, strict=True) if added is not None)
        return Rows([*own.columns, *columns], rows, own.types)


_VOTE_COLUMNS = ("selected", "best", "workers", "votes", "score")


@dataclass
class Count:
    """`selected` counts labels 1 and 2, `best` label 2."""

    text: str = ""
    selected: int = 0
    best: int = 0


@dataclass
class Votes:
    """The answers about one anaphor, counted by antecedent."""

    doc: str = ""
    text: str = ""
    workers: int = 0
    counts: dict[str, Count] = field(default_factory=dict)

    def add(self, antecedent: str, text: str, selected: int, best: int) -> None:
        count = self.counts.setdefault(antecedent, Count(text))
        count.selected += selected
        count.best += best

    def figures(self, antecedent: str) -> Row:
        count = self.counts.get(antecedent, Count())
        # Nobody can mark [NULL] as the most essential noun, so its selections count double.
        votes = count.selected + (count.selected if antecedent == NULL else count.best)
        return count.selected, count.best, self.workers, votes, votes / (2 * self.workers)


VotesByAnaphor = dict[str, Votes]
"""By the anaphor's address."""


def voted_pairs(by_anaphor: VotesByAnaphor) -> Rows:
    rows = [
        (own.doc, anaphor, antecedent, own.text, count.text, *own.figures(antecedent))
        for anaphor, own in by_anaphor.items()
        for antecedent, count in own.counts.items()
        if count.selected
    ]
    return Rows((*LINK_COLUMNS, *_VOTE_COLUMNS), rows)


def scored_by_votes(by_anaphor: VotesByAnaphor, listed: PairTable, corpus: Corpus | None) -> Rows:
    """The listed rows, the unvoted at 0. An anaphor that nobody answered is unknown, not 0, and is left out."""
    if corpus:
        answered = listed.take([row for row, anaphor in enumerate(listed.anaphors) if anaphor in by_anaphor])
        answered.check(Passages.find(corpus, answered.sentences()))
    voted = {(row[1], row[2]) for row in voted_pairs(by_anaphor).rows}
    notes.count("voted pairs that are not in --pairs", len(voted.difference(listed.pairs())))
    notes.count(
        "anaphors of --pairs left out, as nobody answered them", len(set(listed.anaphors) - by_anaphor.keys())
    )
    figures = (
        by_anaphor[anaphor].figures(other) if anaphor in by_anaphor else None for anaphor, other in listed.pairs()
    )
    return listed.extended(_VOTE_COLUMNS, figures)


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


def count_judgments(tables: list[tuple[Table, str]], corpus: Corpus | None, skip_bad: bool) -> VotesByAnaphor:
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
    by_anaphor: VotesByAnaphor = {}
    for answer in answers.values():
        judgments = list(answer.values())
        if _is_valid(judgments, skip_bad):
            first = judgments[0]
            own = by_anaphor.setdefault(first.anaphor, Votes(first.doc, first.anaphor_text))
            own.workers += 1
            for one in judgments:
                own.add(one.antecedent, one.antecedent_text, int(bool(one.label)), int(one.label == 2))
    notes.count("answers counted", sum(own.workers for own in by_anaphor.values()), even_zero=True)
    return by_anaphor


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
    """Whether an answer follows the task's rules. One with no label at all was not given."""
    blank = sum(judgment.label is None for judgment in answer)
    if blank == len(answer):
        notes.count("answers left blank, which do not count")
        return False
    notes.count("empty labels read as 0", blank)
    selected = [judgment for judgment in answer if judgment.label]
    best = sum(judgment.label == 2 for judgment in selected)
    fault = links.answer_fault(len(selected), best, any(judgment.antecedent == NULL for judgment in selected))
    if fault and not skip_bad:
        first = (selected or answer)[0]
        cause = f"the answer of {first.annotator} for {first.anaphor} {fault} (--skip-bad leaves such answers out)"
        raise InputError(cause, first.path, first.line)
    notes.count("invalid answers skipped", int(bool(fault)))
    return not fault


class _Question(NamedTuple):
    doc: str
    row: dict[str, Any]
    path: str
    line: int


class _Phrase(NamedTuple):
    address: str
    text: str


def is_vote_file(head: str) -> bool:
    return bool(re.match(r'\s*\{[^\n]*("votes"\s*:\s*\[|"dtid"\s*:)', head))


def count_votes(sources: list[Source], corpus: Corpus) -> VotesByAnaphor:
    questions = list(_questions(sources))
    documents = dict(corpus.map(partial(_phrases, frozenset(question.doc for question in questions))))
    by_anaphor: VotesByAnaphor = {}
    for question in questions:
        if question.doc not in documents and corpus.left_out:
            notes.count("questions left out, their document not being read")
            continue
        try:
            if question.doc not in documents:
                raise ValueError(f"the corpus has no document {question.doc!r}")
            _count(by_anaphor, question, documents[question.doc])
        except ValueError as error:
            raise InputError(str(error), question.path, question.line) from None
        except (KeyError, TypeError, AttributeError):
            cause = "a question needs did, target.dtid, votes (objects with 0, 1 and 2) and null"
            raise InputError(cause, question.path, question.line) from None
    return by_anaphor


def _questions(sources: list[Source]) -> Iterator[_Question]:
    seen: dict[tuple[str, str], _Question] = {}
    for source in sources:
        for line, row in read_objects(source.lines(), source.name):
            question = _Question(clean_id(str(row.get("did", source.stem))), row, source.name, line)
            first = seen.setdefault((question.doc, str(row.get("qid", row.get("target")))), question)
            if first is question:
                yield question
            elif first.row == row:
                notes.count("repeated questions dropped")
            else:
                raise InputError(f"this question has other votes in {place(*first[2:])}", source.name, line)


def _phrases(wanted: frozenset[str], document: Document) -> tuple[str, list[_Phrase]]:
    spans = base_phrases(document) if document.id in wanted else []
    return document.id, [_Phrase(document.address(span.pieces), document.text(span.pieces)) for span in spans]


def _count(by_anaphor: VotesByAnaphor, question: _Question, phrases: list[_Phrase]) -> None:
    row = question.row
    if len(row["votes"]) != len(phrases):
        raise ValueError(f"votes for {len(row['votes'])} base phrases, but {question.doc} has {len(phrases)}")
    anaphor = _anaphor(row["target"], phrases)
    cells = list(zip(phrases, row["votes"], strict=True))
    for name, cell in (row.get("exophors") or {}).items():
        if not (special := special_antecedent(name)):
            raise ValueError(f"the exophor {name!r} is none of the four special antecedents")
        cells.append((_Phrase(special, ""), cell))
    counts = [(phrase, [_whole(cell.get(label, 0)) for label in "012"]) for phrase, cell in cells]
    workers = _whole(row.get("num_workers", sum(counts[0][1])))
    null = _whole(row["null"])
    if null > workers or any(sum(labels) != workers for _, labels in counts):
        raise ValueError(f"the votes do not add up to the question's {workers} workers")
    notes.count("questions counted" if workers else "questions that nobody answered")
    if workers:
        own = by_anaphor.setdefault(anaphor.address, Votes(question.doc, anaphor.text))
        own.workers += workers
        for phrase, (_, selected, best) in counts:
            own.add(phrase.address, phrase.text, selected + best, best)
        own.add(NULL, "", null, 0)


def _anaphor(target: dict[str, Any], phrases: list[_Phrase]) -> _Phrase:
    """`dtid` counts through the document. `sid` and `tid`, which count in the sentence, must agree with it."""
    index = _whole(target["dtid"])
    if index >= len(phrases):
        raise ValueError(f"target.dtid is {index}, but the document has {len(phrases)} base phrases")
    sentences = [phrase.address.rpartition(":")[0] for phrase in phrases]
    here = {"sid": sentences[index], "tid": index - sentences.index(sentences[index])}
    if any(str(target.get(key, value)) != str(value) for key, value in here.items()):
        raise ValueError(
            f"base phrase {index} is number {here['tid']} of {here['sid']}, unlike target.sid and tid"
        )
    return phrases[index]


def _whole(value: Any) -> int:
    if type(value) is not int or not 0 <= value <= 10**9:
        raise ValueError(f"{value!r} stands where a count should")
    return value
