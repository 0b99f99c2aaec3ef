"""`train one-anaphora`: the folds, if any are asked for, and then the model that is kept."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ... import notes
from ...corpus import Corpus, CorpusLike, as_corpus
from ...errors import UsageError
from ...files import PathLike
from ...tables.rows import Rows, write_table
from ...tables.sources import TableLike, as_list
from ...training import require_torch
from ...training.folder import building, fingerprint
from .examples import Example, read_data
from .folds import Fold, Predicted, figures, fold, held_out_documents
from .occurrences import COLUMNS, link
from .settings import chosen_settings

if TYPE_CHECKING:
    from .fitting import Trainer


def train_one_anaphora(
    corpus: CorpusLike,
    train: TableLike | Sequence[TableLike],
    output: PathLike,
    *,
    model: str = "cloze",
    folds: int | None = None,
    augment: int = 0,
    negatives: str | None = None,
    vectors: PathLike | None = None,
    hidden: int | None = None,
    encoder: PathLike | None = None,
    layers: int | None = None,
    max_length: int | None = None,
    epochs: int | None = None,
    patience: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    base: int = 0,
    inclusive: bool = False,
    unlisted: str | None = None,
    seed: int = 0,
    device: str = "auto",
    precision: str = "auto",
    restart: bool = False,
) -> dict[str, Any]:
    """Train detection and selection into the folder `output`. `train` are links tables or ANA/ANT files.

    The arguments are the command's flags. The result counts the data, and with `folds` has the figures on the
    `held_out` documents, for `all` occurrences and in the `balanced` setting.
    """
    paths = {"vectors": vectors and os.fspath(vectors), "encoder": encoder and os.fspath(encoder)}
    sizes = {"hidden": hidden, "layers": layers, "max_length": max_length, "augment": augment}
    paces = {"epochs": epochs, "patience": patience, "batch_size": batch_size, "learning_rate": learning_rate}
    settings, schedule = chosen_settings(model, negatives=negatives, seed=seed, **paths, **sizes, **paces)
    if folds is not None and folds < 2:
        raise UsageError("--folds must be 2 or more")
    if not (tables := as_list(train)):
        raise UsageError("name a table to train on with --train")
    require_torch("training")
    from ...training.devices import Device
    from .fitting import Trainer, new_lexicon

    where, documents = Device.choose(device, precision), as_corpus(corpus)
    needs_text = settings.hidden is not None and settings.vectors is None
    data = read_data(
        documents,
        tables,
        base=base,
        inclusive=inclusive,
        unlisted=unlisted,
        made=augment > 0,
        text=needs_text,
        seed=seed,
    )
    tested = held_out_documents(data.examples, folds, seed) if folds else []
    divide = partial(fold, data.examples, made=data.made, augment=augment, dev=not settings.weighs_cues, seed=seed)
    whole = divide(set())
    result: dict[str, Any] = {"model": model, **_counts(whole.train + whole.dev), "unjudged": data.unjudged}
    result |= {"folds": folds, "held_out": None}
    about = {
        "schedule": asdict(schedule),
        "data": fingerprint([*map(_content, data.examples + data.made), *data.text]),
    }
    with building(output, {**asdict(settings), **asdict(schedule), **result, **about}, restart=restart) as draft:
        trainer = Trainer(settings, schedule, new_lexicon(settings, data, seed), where)
        if tested:
            result["held_out"] = _report(
                _judged(trainer, list(map(divide, tested)), draft), documents, seed, draft
            )
        with notes.share_of_progress(len(tested), len(tested) + 1):
            trainer.model(whole, draft).save(draft, {**about, "result": result})
    return result


def _judged(trainer: "Trainer", folds: list[Fold], folder: Path) -> list[list[Predicted]]:
    """Each fold's held-out examples with their predictions. The last share of the progress is the kept model's."""
    judged = []
    for number, own in enumerate(folds):
        with notes.share_of_progress(number, len(folds) + 1):
            predictions = trainer.held_out(own, folder / f"fold-{number + 1}")
        judged.append(list(zip(own.test, predictions, strict=True)))
    return judged


def _counts(examples: Sequence[Example]) -> dict[str, int]:
    real = [example for example in examples if not example.one.made]
    return {
        "documents": len({example.one.doc for example in real}),
        "occurrences": len(real),
        "anaphors": sum(example.is_anaphor for example in real),
        "made": len(examples) - len(real),
    }


def _content(example: Example) -> list[object]:
    """What goes into the fingerprint of the data."""
    words = [(word.text, sorted(word.classes)) for word in example.one.words]
    return [example.one.doc, example.one.anaphor, words, example.is_anaphor, sorted(example.antecedents or ())]


def _report(folds: list[list[Predicted]], corpus: Corpus, seed: int, folder: Path) -> dict[str, Any]:
    """Writes the held-out predictions and each document's fold, and gives the figures of all folds together."""
    numbered = [(number, *pair) for number, judged in enumerate(folds, 1) for pair in judged]
    rows = [
        (*link(example.one, prediction), number) for number, example, prediction in numbered if prediction.accepts
    ]
    write_table(Rows((*COLUMNS, "fold"), rows), folder / "held-out.tsv", None)
    places = {example.one.doc: number for number, example, _ in numbered}
    write_table(Rows(("doc", "fold"), places.items()), folder / "folds.tsv", None)
    return figures([pair for judged in folds for pair in judged], corpus, seed)
