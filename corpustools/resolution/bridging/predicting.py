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
from ...errors import UsageError
from ...tables import links
from ...tables.reading import TableLike, read_table
from ...tables.rows import LINK_COLUMNS, Row, Rows
from ...training import require_torch
from ...training.folder import read_card
from .questions import Floats, Question, questions_of

Score = Callable[[Sequence[Question]], Floats]
_DOCUMENTS_AT_ONCE = 128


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


def predict_bridging(score: Score, corpus: Corpus, pairs: TableLike | None, max_distance: int | None) -> Rows:
    if pairs is not None and max_distance is not None:
        raise UsageError("--pairs lists the pairs already; give --max-distance to corpustools pairs")
    asked = _candidates(corpus, max_distance) if pairs is None else _listed(corpus, pairs)
    return Rows((*LINK_COLUMNS, "score"), _scored(score, asked))


def _candidates(corpus: Corpus, max_distance: int | None) -> Iterator[Question]:
    work = partial(candidate_pairs, max_distance=max_distance)
    for document, rows in addressed_documents(corpus, work, slice(1, 3)):
        if rows:
            yield Question.of(document, [(row[1], row[2]) for row in rows])


def _listed(corpus: Corpus, pairs: TableLike) -> Iterator[Question]:
    table = read_table(pairs)
    table.require("antecedent")
    (questions,) = questions_of(corpus, [(table, links.anaphors(table), links.antecedents(table))])
    for done, question in enumerate(questions):
        notes.progress(done, len(questions))
        distinct = list(dict.fromkeys(question.pairs))
        notes.count("repeated rows dropped", len(question.pairs) - len(distinct))
        yield Question(question.document, distinct, [])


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
                yield (document.id, *addresses, *texts, float(f"{next(scores):.6g}"))
