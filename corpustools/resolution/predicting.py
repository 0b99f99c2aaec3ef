"""`predict`: which resolver a name or a folder stands for."""

import os
from functools import partial
from pathlib import Path

from ..corpus import CorpusLike, as_corpus
from ..errors import InputError
from ..files import PathLike
from ..tables.reading import TableLike
from ..tables.rows import Rows
from ..training.folder import CARD, read_card
from .bridging.baselines import BASELINES, baseline_scores
from .bridging.predicting import predict_bridging, trained_scores


def predict(
    model: PathLike,
    corpus: CorpusLike,
    *,
    pairs: TableLike | None = None,
    max_distance: int | None = None,
    device: str = "auto",
) -> Rows:
    """Links with a `score` from 0 to 1, from a model folder or from a resolver that needs no training.

    For bridging those are `null`, `nearest` and `dependent`, and the rows are those of `pairs` with
    `specials=True`, or else those of the table `pairs`.
    """
    name, documents = os.fspath(model), as_corpus(corpus)
    if isinstance(model, str) and name in BASELINES:
        return predict_bridging(partial(baseline_scores, BASELINES[name]), documents, pairs, max_distance)
    folder = Path(name)
    card = read_card(folder, names=list(BASELINES))
    if card.get("task") == "bridging":
        return predict_bridging(trained_scores(folder, card, device), documents, pairs, max_distance)
    raise InputError(f"the model is for an unknown task, {card.get('task')!r}", str(folder / CARD))
