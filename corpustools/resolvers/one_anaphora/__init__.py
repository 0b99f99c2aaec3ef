"""One-anaphora resolution (Khullar et al. 2020, section 5): detecting anaphors, and selecting antecedents."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ... import notes
from ...corpus import Corpus
from ...corpus.passages import addressed_rows
from ...model.document import Document
from ...tables.rows import Row, Rows
from ...training import require_torch
from .cues import SELECTION_WEIGHTS, Cues, none_cues, noun_cues
from .occurrences import COLUMNS, Occurrence, Prediction, Resolver, link, occurrences

_REJECTED = Prediction(0.0, {})


def builtin(ones: Sequence[Occurrence]) -> list[Prediction]:
    """The best noun by recency, countability and parallel structure, or none."""
    return [Prediction(1.0, _margins(one)) if one.template else _REJECTED for one in ones]


def nearest_noun(ones: Sequence[Occurrence]) -> list[Prediction]:
    """The last noun before the anaphor's own phrase."""
    return [Prediction(1.0, _nearest(one)) if one.template else _REJECTED for one in ones]


BASELINES: dict[str, Resolver] = {"builtin": builtin, "nearest-noun": nearest_noun}


def _margins(one: Occurrence) -> dict[int, float]:
    none = _weighed(none_cues(one))
    return {at: _weighed(cues) - none for at, cues in noun_cues(one).items()}


def _weighed(cues: Cues) -> float:
    return sum(SELECTION_WEIGHTS.get(name, 0.0) * value for name, value in cues.items())


def _nearest(one: Occurrence) -> dict[int, float]:
    """Each earlier noun beats none, and is as good as sure against those before it."""
    return {at: 20.0 * rank for rank, at in enumerate(one.nouns, 1) if at < one.at}


_AT_ONCE = 256


def trained_resolver(folder: Path, card: Mapping[str, Any], device: str) -> Resolver:
    require_torch("a trained model")
    from ...training.devices import Device
    from .model import Model

    return partial(Model.load(folder, card).predictions, device=Device.choose(device))


def predict_one_anaphora(resolve: Resolver, corpus: Corpus) -> Rows:
    return Rows(COLUMNS, _links(resolve, corpus))


def _links(resolve: Resolver, corpus: Corpus) -> Iterator[Row]:
    found = (row[0] for row in addressed_rows(corpus, _addressed, slice(1, 2)))
    notes.count("anaphors", 0, even_zero=True)
    while ones := list(islice(found, _AT_ONCE)):
        rows = [
            link(one, prediction)
            for one, prediction in zip(ones, resolve(ones), strict=True)
            if prediction.accepts
        ]
        notes.count("anaphors", len(rows))
        notes.count("anaphors with no antecedent", sum(not row[2] for row in rows))
        notes.count("other uses of one", len(ones) - len(rows))
        yield from rows


def _addressed(document: Document) -> list[Row]:
    """Each occurrence, with an address in each sentence that its row may point into."""
    return [
        (one, " ".join(one.address(range(at, at + 1)) for at, word in enumerate(one.words) if not word.place))
        for one in occurrences(document)
    ]
