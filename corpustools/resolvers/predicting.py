"""`predict`: which resolver a name or a folder stands for."""

from functools import partial
from pathlib import Path

from ..corpus import CorpusLike, as_corpus
from ..errors import InputError, UsageError
from ..files import PathLike
from ..tables.rows import Rows
from ..tables.sources import TableLike
from ..training.folder import CARD, read_card
from .bridging import BASELINES as BRIDGING_BASELINES
from .bridging import baseline_scores, predict_bridging, predict_trained
from .bridging.settings import TASK as BRIDGING
from .one_anaphora import BASELINES as ONE_ANAPHORA_BASELINES
from .one_anaphora import predict_one_anaphora, trained_resolver
from .one_anaphora.settings import TASK as ONE_ANAPHORA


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
    documents = as_corpus(corpus)
    if isinstance(model, str) and model in BRIDGING_BASELINES:
        return predict_bridging(
            partial(baseline_scores, BRIDGING_BASELINES[model]), documents, pairs, max_distance
        )
    if isinstance(model, str) and model in ONE_ANAPHORA_BASELINES:
        _refuse_bridging_options(pairs, max_distance)
        return predict_one_anaphora(ONE_ANAPHORA_BASELINES[model], documents)
    folder = Path(model)
    card = read_card(folder, names=[*ONE_ANAPHORA_BASELINES, *BRIDGING_BASELINES])
    if card.get("task") == ONE_ANAPHORA:
        _refuse_bridging_options(pairs, max_distance)
        return predict_one_anaphora(trained_resolver(folder, card, device), documents)
    if card.get("task") == BRIDGING:
        return predict_trained(folder, card, device, documents, pairs, max_distance)
    raise InputError(f"the model is for an unknown task, {card.get('task')!r}", str(folder / CARD))


def _refuse_bridging_options(pairs: TableLike | None, max_distance: int | None) -> None:
    if pairs is not None or max_distance is not None:
        raise UsageError("--pairs and --max-distance are for bridging, and this model resolves one-anaphora")
