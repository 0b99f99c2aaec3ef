"""`train bridging`: reading and checking the data, and one run for each seed."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ... import notes
from ...corpus import Corpus, CorpusLike, as_corpus
from ...errors import InputError, UsageError
from ...evaluation import THRESHOLD, ScoredPairs, read_gold
from ...files import PathLike
from ...model.address import NULL
from ...model.bridging import base_phrases
from ...statistics import mean_with_interval
from ...tables.sources import TableLike, as_list
from ...training import require_torch
from ...training.folder import CARD, building, read_card, write_card
from ...training.schedule import Schedule
from .pairs import Instance, read_instances
from .settings import JAPANESE_ENCODER, OTHER_ENCODER, PRESETS, TASK, Preset, Settings

if TYPE_CHECKING:
    from .fitting import Data


def train_bridging(
    corpus: CorpusLike,
    train: TableLike | Sequence[TableLike],
    dev: TableLike,
    output: PathLike,
    *,
    encoder: PathLike | None = None,
    preset: str = "expert",
    loss: str | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    warmup: int | None = None,
    batch_size: int = 32,
    weight_decay: float = 0.01,
    eps: float = 1e-8,
    features: bool = False,
    hidden: int = 1024,
    scorer_rate: float | None = None,
    scorer_epochs: int = 0,
    scorer_dropout: float = 0.0,
    layers: int | None = None,
    dropout: float | None = None,
    freeze_embeddings: bool = False,
    max_length: int | None = None,
    spaced: bool | None = None,
    seed: int = 0,
    seeds: int = 1,
    device: str = "auto",
    precision: str = "auto",
    restart: bool = False,
) -> dict[str, Any]:
    """Train a bridging model into the folder `output`, and return its figures on `dev`.

    The arguments are the command's flags. The result has a line for each seed under `runs`, and under `dev` each
    metric's `mean` and `ci`, its 95% interval over the seeds.
    """
    chosen = _preset(preset, loss=loss, epochs=epochs, learning_rate=learning_rate, warmup=warmup)
    schedule = Schedule(
        chosen.epochs, batch_size, chosen.learning_rate, chosen.warmup, weight_decay=weight_decay, eps=eps
    )
    if seeds < 1:
        raise UsageError("--seeds must be 1 or more")
    schedules = [replace(schedule, seed=number) for number in range(seed, seed + seeds)]
    settings = Settings(
        encoder="",  # its default depends on the corpus, and the other settings are checked before that is read
        loss=chosen.loss,
        features=features,
        hidden=hidden,
        scorer_rate=scorer_rate,
        scorer_epochs=scorer_epochs,
        scorer_dropout=scorer_dropout,
        layers=layers,
        dropout=dropout,
        freeze_embeddings=freeze_embeddings,
        max_length=max_length,
    )
    require_torch("training")
    from ...training.devices import Device
    from .fitting import train_one

    where = Device.choose(device, precision)
    data = _read(as_corpus(corpus), as_list(train), dev)
    name = str(encoder or (JAPANESE_ENCODER if base_phrases(data.train[0][0].document) else OTHER_ENCODER))
    settings = replace(settings, encoder=name, spaced=_wants_spaces(name) if spaced is None else spaced)
    if warmup is None:
        schedules = [_with_fitting_warmup(own, len(data.train)) for own in schedules]
    plan = {**asdict(settings), **asdict(schedules[0]), "seeds": seeds, **data.summary}
    with building(output, plan, restart=restart) as draft:
        folders = [draft / f"seed-{own.seed}" for own in schedules] if seeds > 1 else [draft]
        for number, (own, folder) in enumerate(zip(schedules, folders, strict=True)):
            if not (folder / CARD).exists():
                with notes.share_of_progress(number, seeds):
                    train_one(data, settings, own, where, folder, number == 0)
        result = _result(folders)
        if seeds > 1:
            write_card(
                draft, TASK, {"members": [folder.name for folder in folders], "data": data.summary, **result}
            )
    notes.remark("the epoch and the thresholds were chosen on --dev, so report figures from other documents")
    return result


def _with_fitting_warmup(schedule: Schedule, examples: int) -> Schedule:
    """The presets are for thousands of documents. With a few, their warm-up would outlast the run."""
    most = schedule.epochs * -(-examples // schedule.batch_size) // 5
    if schedule.warmup > most:
        notes.remark(f"the preset's warm-up is cut to {most} steps, a fifth of this run")
    return replace(schedule, warmup=min(schedule.warmup, most))


def _preset(name: str, **given: Any) -> Preset:
    if name not in PRESETS:
        raise UsageError(f"no preset is called {name!r}; choose among {', '.join(PRESETS)}")
    return PRESETS[name]._replace(**{key: value for key, value in given.items() if value is not None})


def _wants_spaces(encoder: str) -> bool:
    """The paper's encoder and its kin were trained on text that Juman++ had cut into words."""
    return "roberta-base-japanese" in encoder or "roberta-large-japanese" in encoder


def _read(corpus: Corpus, train: list[TableLike], dev: TableLike) -> "Data":
    from .fitting import Data

    if not train:
        raise UsageError("name a table to train on with --train")
    golds = [read_gold(table) for table in (*train, dev)]
    asked = read_instances(corpus, [(gold.table, gold.anaphors, gold.antecedents) for gold in golds])
    for gold, instances in zip(golds, asked, strict=True):
        _check(gold, instances)
    *taught, tested = (
        [(instance, gold.scores[instance.rows]) for instance in instances]
        for gold, instances in zip(golds, asked, strict=True)
    )
    data = Data([one for answered in taught for one in answered], tested)
    if shared := {q.document.id for q, _ in data.train} & {q.document.id for q, _ in data.dev}:
        notes.count("dev documents that are also trained on, which flatters the dev figures", len(shared))
    return data


def _check(gold: ScoredPairs, instances: list[Instance]) -> None:
    rows = [row for instance in instances for row in instance.rows]
    if not rows:
        raise InputError("none of the table's documents was read", gold.table.name)
    if all(gold.antecedents[row] != NULL for row in rows):
        cause = "no row is [NULL], so a model cannot learn that a noun is no anaphor"
        raise InputError(f"{cause}; make the pairs with pairs --specials", gold.table.name)
    if not any(gold.scores[row] >= THRESHOLD and gold.antecedents[row] != NULL for row in rows):
        raise InputError("no pair but [NULL] scores 7/16 or more, so there is no link to find", gold.table.name)


def _result(folders: list[Path]) -> dict[str, Any]:
    cards = [read_card(folder) for folder in folders]
    runs = [{"seed": card["schedule"]["seed"], "epoch": card["epoch"], **card["dev"]} for card in cards]
    figures = {key: [run[key] for run in runs] for key in cards[0]["dev"]}
    return {
        "runs": runs,
        "dev": {key: mean_with_interval(own, -1 if key == "spearman" else 0) for key, own in figures.items()},
    }
