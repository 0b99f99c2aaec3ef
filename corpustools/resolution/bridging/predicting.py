"""`predict` for bridging: a score for every candidate pair."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ... import notes
from ...candidates import candidate_pairs
from ...corpus import Corpus
from ...corpus.addressed import addressed_documents
from ...errors import InputError, UsageError
from ...tables import links
from ...tables.reading import TableLike, read_table
from ...tables.rows import LINK_COLUMNS, Row, Rows
from ...training import require_torch
from ...training.folder import read_card
from .questions import Floats, Question, questions_of
from .syntax import unit_name

Score = Callable[[Sequence[Question]], Floats]
_DOCUMENTS_AT_ONCE = 128
_VERDICTS = ("relation", "selected", "best", "workers", "votes")


def trained_scores(folder: Path, card: Mapping[str, Any], device: str) -> Score:
    """The scores of a folder's model. If it holds several seeds, their mean."""
    require_torch("a trained model")
    from ...training.devices import Device
    from .model import BridgingModel

    where = Device.choose(device)
    members = [folder / Path(str(name)).name for name in card.get("members", ())]
    if members:
        notes.remark(f"each score is the mean of {len(members)} seeds; for one alone, name {members[0]}")
    models = [BridgingModel.load(own, read_card(own)) for own in members or [folder]]

    def score(questions: Sequence[Question]) -> Floats:
        first = models[0].scores(questions, where)
        with notes.collect_notes():  # the same documents, counted once
            return np.mean([first, *(model.scores(questions, where) for model in models[1:])], axis=0)

    return score


def predict_bridging(
    score: Score, corpus: Corpus, pairs: TableLike | None, max_distance: int | None, taught: Mapping[str, Any]
) -> Rows:
    """`taught` describes a trained model's training data, and is empty for a baseline."""
    score = _checking(score, taught)
    if pairs is not None:
        if max_distance is not None:
            raise UsageError("--pairs lists the pairs already; give --max-distance to corpustools pairs")
        return _listed(score, corpus, pairs)
    asked = _candidates(corpus, taught.get("max_distance") if max_distance is None else max_distance)
    if max_distance is None and "max_distance" in taught:
        notes.remark(f"--max-distance is {taught['max_distance']}, as in the model's training pairs")
    return Rows((*LINK_COLUMNS, "score"), _scored(score, asked))


def _checking(score: Score, taught: Mapping[str, Any]) -> Score:
    def checked(questions: Sequence[Question]) -> Floats:
        for question in questions:
            if taught.get("units", own := unit_name(question.document)) != own:
                cause = f"the model was trained on {taught['units']}, and this corpus has {own}"
                raise InputError(cause, question.document.path)
        return score(questions)

    return checked


def _candidates(corpus: Corpus, max_distance: int | None) -> Iterator[Question]:
    work = partial(candidate_pairs, max_distance=max_distance)
    for document, rows in addressed_documents(corpus, work, slice(1, 3)):
        if rows:
            yield Question.of(document, [(row[1], row[2]) for row in rows])


def _listed(score: Score, corpus: Corpus, pairs: TableLike) -> Rows:
    """The table's rows in its order. Its own columns pass through, but for what other steps said of a pair."""
    table = read_table(pairs)
    table.require("antecedent")
    (questions,) = questions_of(corpus, [(table, links.anaphors(table), links.antecedents(table))])
    scored = _scored(score, iter(questions))
    found: dict[int, Row] = {}
    for done, question in enumerate(questions, 1):
        found.update(zip(question.rows, islice(scored, len(question.rows)), strict=True))
        notes.progress(done, len(questions))
    rows = sorted(found)
    ours = {table.find(name) for name in (*LINK_COLUMNS, "score", *_VERDICTS)}
    own = links.passed_through(table.take(rows), [name for name in table.columns if name not in ours])
    extras = own.rows if own.columns else [()] * len(rows)
    joined = ((*found[row][:-1], *extra, found[row][-1]) for row, extra in zip(rows, extras, strict=True))
    return Rows((*LINK_COLUMNS, *own.columns, "score"), joined, own.types)


def _scored(score: Score, asked: Iterator[Question]) -> Iterator[Row]:
    while questions := list(islice(asked, _DOCUMENTS_AT_ONCE)):
        scores = iter(score(questions).tolist())
        for question in questions:
            document = question.document
            shown = {
                end: (end, "") if isinstance(end, str) else (document.address(end), document.text(end))
                for end in {end for pair in question.pairs for end in pair}
            }
            for anaphor, other in question.pairs:
                addresses, texts = zip(shown[anaphor], shown[other], strict=True)
                yield (document.id, *addresses, *texts, float(f"{next(scores):.10g}"))
