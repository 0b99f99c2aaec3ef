"""Training both networks of a model, and judging a fold's held-out documents with it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from ...training.devices import Device
from ...training.encoders import Encoder
from ...training.folder import CHECKPOINT
from ...training.loop import Objective, fit, infer, seeded
from ...training.schedule import Schedule
from ...training.weights import read_tensors, write_tensors
from .cloze import Cloze
from .cues import initial_weights
from .examples import Data, Example, Instance, balanced, detection_instances, selection_instances
from .folds import Fold
from .linear import Linear, cues_of
from .model import Lexicon, Model, new_network
from .networks import Network
from .occurrences import Prediction
from .settings import DETECTION, SELECTION, Settings
from .vectors import published_vectors, trained_vectors

_VERDICTS = "held-out.safetensors"


def new_lexicon(settings: Settings, data: Data, seed: int) -> Lexicon:
    if settings.model == "linear":
        return None
    if settings.encoder is not None:
        with seeded(seed):  # a pooler that the files lack is made at random
            encoder = Encoder.pretrained(
                settings.encoder, layers=settings.layers, masked=settings.model == "cloze"
            )
        return Cloze(encoder, settings.max_length or 0) if settings.model == "cloze" else encoder
    if settings.vectors is None:
        return trained_vectors(data.text, seed)
    return published_vectors(settings.vectors, (w.text for own in data.examples for w in own.one.words))


@dataclass(frozen=True)
class Trainer:
    settings: Settings
    schedule: Schedule
    lexicon: Lexicon
    device: Device

    def model(self, fold: Fold, folder: Path) -> Model:
        networks = {task: self._network(task, fold, folder / task) for task in (DETECTION, SELECTION)}
        return Model(self.settings, self.lexicon, networks)

    def held_out(self, fold: Fold, folder: Path) -> list[Prediction]:
        """The predictions are stored, so that a run that goes on need not keep the fold's networks."""
        ones = [example.one for example in fold.test]
        if not (folder / _VERDICTS).exists():
            anaphors = {example.one for example in fold.test if example.is_anaphor}
            predictions = self.model(fold, folder).predictions(ones, self.device, anaphors)
            listed = ([prediction.anaphor, *prediction.margins.values()] for prediction in predictions)
            tensors = {one.anaphor: torch.tensor(own) for one, own in zip(ones, listed, strict=True)}
            write_tensors(tensors, folder / _VERDICTS)
        for spent in folder.rglob(CHECKPOINT):
            spent.unlink()
        stored, _ = read_tensors(folder / _VERDICTS)
        rows = (stored[one.anaphor].tolist() for one in ones)
        return [
            Prediction(row[0], dict(zip(one.nouns, row[1:], strict=False)))
            for one, row in zip(ones, rows, strict=True)
        ]

    def _network(self, task: str, fold: Fold, folder: Path) -> Network:
        train = self._instances(task, fold.train)
        dev = self._instances(task, fold.dev)
        network = self._untrained(task, train)

        def loss(instances: list[Instance]) -> torch.Tensor:
            return _cross_entropy(network, instances).sum() + network.penalty() * len(instances) / len(train)

        def evaluate() -> dict[str, float]:
            asked = dev or train
            losses = torch.stack(infer(network, asked, partial(_cross_entropy, network), self.device))
            with torch.no_grad():
                mean = losses.mean().item() + float(network.penalty()) / len(train)
            return {"log_likelihood": -mean}

        fit(Objective(network, train, loss, evaluate, "log_likelihood"), self.schedule, self.device, folder)
        return network

    def _instances(self, task: str, examples: list[Example]) -> list[Instance]:
        if task == DETECTION:
            instances = detection_instances(examples)
        else:
            instances = selection_instances(examples, together=self.settings.weighs_cues)
        return balanced(instances, self.schedule.seed) if self.settings.negatives == "balanced" else instances

    def _untrained(self, task: str, train: list[Instance]) -> Network:
        cloze = self.lexicon if isinstance(self.lexicon, Cloze) else None
        cues = cues_of(train, cloze, self.device) if self.settings.weighs_cues else []
        seen = {name for rows in cues for row in rows for name in row}
        names = sorted(seen.union(initial_weights(task, cloze=cloze is not None)))
        with seeded(self.schedule.seed):
            network = new_network(self.settings, self.lexicon, task, names)
        if isinstance(network, Linear):
            network.prepare(train, cues)
        return network


def _cross_entropy(network: Network, instances: list[Instance]) -> torch.Tensor:
    """Each instance's cross entropy. Of several right answers, any will do."""
    probabilities = network(instances).float().log_softmax(1)
    wrong = torch.tensor(
        [[at not in instance.right for at in range(probabilities.shape[1])] for instance in instances]
    )
    return -probabilities.masked_fill(wrong.to(probabilities.device), -torch.inf).logsumexp(1)
