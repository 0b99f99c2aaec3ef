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
from ...training.entries import entry
from ...training.folder import CARD, read_card
from .questions import Floats, Question, questions_of
from .syntax import unit_name

Score = Callable[[Sequence[Question]], Floats]
_DOCUMENTS_AT_ONCE = 128
_VERDICTS = ("relation", "selected", "best", "workers", "votes")


def _trained_scores(folder: Path, card: Mapping[str, Any], device: str) -> Score:
    """The scores of a folder's model. If it holds several seeds, their mean."""
    require_torch("a trained model")
    from ...training.devices import Device
    from .model import BridgingModel

    where = Device.choose(device)
    members = [folder / Path(name).name for name in entry(card, "members", list[str], folder / CARD, [])]
    if members:
        notes.remark(f"each score is the mean of {len(members)} seeds; for one alone, name {members[0]}")
    models = [BridgingModel.load(own, read_card(own)) for own in members or [folder]]

    def score(questions: Sequence[Question]) -> Floats:
        first = models[0].scores(questions, where)
        with notes.collect_notes():  # the same documents, counted once
            return np.mean([first, *(model.scores(questions, where) for model in models[1:])], axis=0)

    return score


def predict_trained(
    folder: Path,
    card: Mapping[str, Any],
    device: str,
    corpus: Corpus,
    pairs: TableLike | None,
    max_distance: int | None,
) -> Rows:
    """A model is asked about the kind of unit, and by default the distances, that it was trained on."""
    units = entry(card, "data.train.units", str | None, folder / CARD)
    score = partial(_checked, _trained_scores(folder, card, device), units)
    if pairs is None and max_distance is None:
        max_distance = entry(card, "data.train.max_distance", int | None, folder / CARD)
        if max_distance is not None:
            notes.remark(f"--max-distance is {max_distance}, as in the model's training pairs")
    return predict_bridging(score, corpus, pairs, max_distance)


def predict_bridging(score: Score, corpus: Corpus, pairs: TableLike | None, max_distance: int | None) -> Rows:
    if pairs is not None:
        if max_distance is not None:
            raise UsageError("--pairs lists the pairs already; give --max-distance to corpustools pairs")
        return _listed(score, corpus, pairs)
    return Rows((*LINK_COLUMNS, "score"), _scored(score, _candidates(corpus, max_distance)))


def _checked(score: Score, units: str | None, questions: Sequence[Question]) -> Floats:
    for question in questions:
        if units and (own := unit_name(question.document)) != units:
            raise InputError(
                f"the model was trained on {units}, and this corpus has {own}", question.document.path
            )
    return score(questions)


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
