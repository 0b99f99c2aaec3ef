"""One seed's run: from instances with gold scores to a model folder."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ... import notes
from ...evaluation import bridging_metrics
from ...model.document import Document
from ...training.devices import Device
from ...training.folder import WEIGHTS, fingerprint
from ...training.loop import Figures, Objective, fit, infer, seeded
from ...training.schedule import Schedule
from ...training.weights import load_weights, save_weights
from .calibration import Calibration, Outputs
from .examples import Example, note_coverage
from .features import Tree, features_of, unit_name, vocabulary_of
from .model import BridgingModel, outputs_of
from .network import BridgingNetwork
from .pairs import Floats, Instance
from .scorer import summed_loss
from .settings import Settings

CRITERION = "pooled_ap"  # what the paper's authors tuned on
_SCORER_ALONE: dict[str, Any] = {"batch_size": 16, "learning_rate": 1e-3, "warmup": 50}
Answered = Sequence[tuple[Instance, Floats]]


@dataclass(frozen=True)
class Data:
    train: Answered
    dev: Answered

    @cached_property
    def summary(self) -> dict[str, Any]:
        return {"train": _summary(self.train), "dev": _summary(self.dev)}


def _summary(answered: Answered) -> dict[str, Any]:
    instances = [instance for instance, _ in answered]
    return {
        "documents": len({instance.document.id for instance in instances}),
        "pairs": sum(len(instance.pairs) for instance in instances),
        "max_distance": max(instance.max_distance for instance in instances),
        "units": unit_name(instances[0].document),
        "fingerprint": fingerprint((_content(q.document), q.pairs, gold.tolist()) for q, gold in answered),
    }


def _content(document: Document) -> object:
    """All of a document that a model may read."""
    return document.id, [sentence.text() for sentence in document.sentences], Tree.of(document).units


def train_one(
    data: Data, settings: Settings, schedule: Schedule, device: Device, folder: Path, first: bool
) -> None:
    """Only the `first` of several seeds says what it found in the data."""
    named = (names for instance, _ in data.train for names in features_of(instance))
    vocabulary = vocabulary_of(named) if settings.features else []
    with seeded(schedule.seed):
        model = BridgingModel.new(settings, vocabulary)
    train, dev = ([model.preprocessor.example(*one) for one in answered] for answered in (data.train, data.dev))
    if first:
        names = (instance.document.id for instance, _ in (*data.train, *data.dev))
        note_coverage(dict(zip(names, (*train, *dev), strict=True)).values())
    network = model.network
    if settings.scorer_epochs:
        alone = replace(schedule, epochs=settings.scorer_epochs, **_SCORER_ALONE)
        _train_scorer(network, train, dev, alone, device, folder / "scorer")
    objective = Objective(
        network,
        train,
        lambda examples: summed_loss(network(examples), examples),
        lambda: _figures(dev, model.outputs(dev, device)),
        CRITERION,
        dict.fromkeys(("scorer.", "specials"), settings.scorer_rate) if settings.scorer_rate else {},
    )
    best = fit(objective, schedule, device, folder)
    (folder / "scorer" / WEIGHTS).unlink(missing_ok=True)
    notes.remark(f"seed {schedule.seed}: kept epoch {best['epoch']} of {schedule.epochs}")
    record = {"schedule": asdict(schedule), "device": device.place.type, "precision": device.precision}
    record |= {"data": data.summary, "epoch": best["epoch"], "dev": best["dev"]}
    model.calibrated(model.outputs(dev, device), _gold(dev)).save(folder, record)


def _train_scorer(
    network: BridgingNetwork,
    train: list[Example],
    dev: list[Example],
    schedule: Schedule,
    device: Device,
    folder: Path,
) -> None:
    """The scorer alone, on vectors that are computed once. An epoch of this costs a few percent of a whole one."""
    scorer = network.scorer
    if (folder / WEIGHTS).exists():
        load_weights(scorer, folder)
        return

    def slots(examples: list[Example]) -> Sequence[Tensor]:
        return network.slots(examples).split([len(example.slots) for example in examples])

    vectors = dict(zip([*train, *dev], infer(network, [*train, *dev], slots, device), strict=True))
    scorer.standardise(torch.cat([vectors[example] for example in train]))

    def scores(examples: list[Example]) -> Sequence[Tensor]:
        return scorer(torch.cat([vectors[example] for example in examples]).to(device.place), examples)

    def evaluate() -> Figures:
        return _figures(dev, outputs_of(dev, infer(scorer, dev, scores, device)))

    objective = Objective(
        scorer, train, lambda examples: summed_loss(scores(examples), examples), evaluate, CRITERION
    )
    fit(objective, schedule, device, folder)
    save_weights(scorer, folder)


def _gold(examples: list[Example]) -> Floats:
    return np.concatenate([example.gold for example in examples])


def _figures(examples: list[Example], outputs: Outputs) -> Figures:
    gold = _gold(examples)
    return bridging_metrics(outputs.anaphor, outputs.null, gold, Calibration.fitted(outputs, gold).scores(outputs))
