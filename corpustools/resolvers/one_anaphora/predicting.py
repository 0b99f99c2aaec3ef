"""`predict` for one-anaphora: a row for each anaphor."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ... import notes
from ...corpus import Corpus
from ...corpus.addressed import addressed_rows
from ...model.document import Document
from ...tables.rows import Row, Rows
from ...training import require_torch
from .occurrences import occurrences
from .verdicts import COLUMNS, Resolver, link

_AT_ONCE = 256


def trained_resolver(folder: Path, card: Mapping[str, Any], device: str) -> Resolver:
    require_torch("a trained model")
    from ...training.devices import Device
    from .model import Model

    return partial(Model.load(folder, card).verdicts, device=Device.choose(device))


def predict_one_anaphora(resolve: Resolver, corpus: Corpus) -> Rows:
    return Rows(COLUMNS, _links(resolve, corpus))


def _links(resolve: Resolver, corpus: Corpus) -> Iterator[Row]:
    found = (row[0] for row in addressed_rows(corpus, _addressed, slice(1, 2)))
    notes.count("anaphors", 0, even_zero=True)
    while ones := list(islice(found, _AT_ONCE)):
        rows = [link(one, verdict) for one, verdict in zip(ones, resolve(ones), strict=True) if verdict.accepts]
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
