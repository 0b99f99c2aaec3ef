"""Counting the votes in the JSON Lines of Ueda and Kurohashi's Crowd corpus, which has a row a question."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from .. import notes
from ..corpus import Corpus
from ..errors import InputError, place
from ..files import Source
from ..model.address import NULL
from ..model.bridging import base_phrases, special_antecedent
from ..model.document import Document, clean_id
from ..tables.jsonl import read_objects
from .votes import Poll, Polls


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


def count_votes(sources: list[Source], corpus: Corpus) -> Polls:
    questions = list(_questions(sources))
    documents = dict(corpus.map(partial(_phrases, frozenset(question.doc for question in questions))))
    polls: Polls = {}
    for question in questions:
        if question.doc not in documents and corpus.left_out:
            notes.count("questions left out, their document not being read")
            continue
        try:
            if question.doc not in documents:
                raise ValueError(f"the corpus has no document {question.doc!r}")
            _count(polls, question, documents[question.doc])
        except ValueError as error:
            raise InputError(str(error), question.path, question.line) from None
        except (KeyError, TypeError, AttributeError):
            cause = "a question needs did, target.dtid, votes (objects with 0, 1 and 2) and null"
            raise InputError(cause, question.path, question.line) from None
    return polls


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


def _count(polls: Polls, question: _Question, phrases: list[_Phrase]) -> None:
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
        poll = polls.setdefault(anaphor.address, Poll(question.doc, anaphor.text))
        poll.workers += workers
        for phrase, (_, selected, best) in counts:
            poll.add(phrase.address, phrase.text, selected + best, best)
        poll.add(NULL, "", null, 0)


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
