"""`predict`: which resolver a name or a folder stands for."""

import os
from functools import partial
from pathlib import Path

from ..corpus import CorpusLike, as_corpus
from ..errors import InputError, UsageError
from ..files import PathLike
from ..tables.reading import TableLike
from ..tables.rows import Rows
from ..training.folder import CARD, read_card
from .bridging.baselines import BASELINES, baseline_scores
from .bridging.predicting import predict_bridging, trained_scores
from .one_anaphora.baselines import BASELINES as RESOLVERS
from .one_anaphora.predicting import predict_one_anaphora, trained_resolver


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
    `specials=True`, or else those of the table `pairs`. For one-anaphora they are `builtin` and `nearest-noun`,
    and a row is an anaphor with its best antecedent, or with none.
    """
    name, documents = os.fspath(model), as_corpus(corpus)
    if isinstance(model, str) and name in BASELINES:
        return predict_bridging(partial(baseline_scores, BASELINES[name]), documents, pairs, max_distance, {})
    if isinstance(model, str) and name in RESOLVERS:
        _refuse_bridging_options(pairs, max_distance)
        return predict_one_anaphora(RESOLVERS[name], documents)
    folder = Path(name)
    card = read_card(folder, names=[*RESOLVERS, *BASELINES])
    if card.get("task") == "one-anaphora":
        _refuse_bridging_options(pairs, max_distance)
        return predict_one_anaphora(trained_resolver(folder, card, device), documents)
    if card.get("task") == "bridging":
        taught = card.get("data", {}).get("train", {})
        return predict_bridging(trained_scores(folder, card, device), documents, pairs, max_distance, taught)
    raise InputError(f"the model is for an unknown task, {card.get('task')!r}", str(folder / CARD))


def _refuse_bridging_options(pairs: TableLike | None, max_distance: int | None) -> None:
    if pairs is not None or max_distance is not None:
        raise UsageError("--pairs and --max-distance are for bridging, and this model resolves one-anaphora")
