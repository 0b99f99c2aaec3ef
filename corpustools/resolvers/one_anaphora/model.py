"""A trained resolver: a network for detection, one for selection, and what both read words with."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from ...training.devices import Device
from ...training.encoders import Encoder
from ...training.entries import entry
from ...training.folder import CARD, write_card
from ...training.loop import infer
from ...training.weights import check_hidden_size, load_weights, save_weights
from .cloze import Cloze
from .cues import PRIOR_SD, initial_weights
from .examples import Instance, groups
from .linear import Linear, cues_of
from .networks import Bert, BiLstm, Mlp, Network
from .occurrences import Occurrence, Prediction
from .settings import DETECTION, SELECTION, TASK, Settings
from .vectors import Vectors

Lexicon = Vectors | Encoder | Cloze | None
"""What a model knows of words before it is trained. It is the same for both tasks, and for all folds."""


def new_network(settings: Settings, lexicon: Lexicon, task: str, cues: Sequence[str] = ()) -> Network:
    if isinstance(lexicon, Vectors):
        return (Mlp if settings.model == "mlp" else BiLstm)(lexicon, settings.hidden or 0)
    if isinstance(lexicon, Encoder):
        return Bert(lexicon, settings.max_length or 0)
    return Linear(cues, initial_weights(task, cloze=lexicon is not None), PRIOR_SD[task])


@dataclass(frozen=True)
class Model:
    settings: Settings
    lexicon: Lexicon
    networks: Mapping[str, Network]

    def predictions(
        self, ones: Sequence[Occurrence], device: Device, given: Container[Occurrence] = ()
    ) -> list[Prediction]:
        """Antecedents are weighed for the detected anaphors, and for those `given`."""
        logits = self._logits(DETECTION, [Instance(one, (one.at,)) for one in ones], device)
        predictions = {
            one: Prediction((own[1] - own[0]).sigmoid().item(), {}) for one, own in zip(ones, logits, strict=True)
        }
        asked = [one for one in ones if predictions[one].accepts or one in given]
        instances = [Instance(one, options) for one in asked for options in groups(one, self.settings.weighs_cues)]
        margins: dict[Occurrence, dict[int, float]] = {one: {} for one in ones}
        for instance, own in zip(instances, self._logits(SELECTION, instances, device), strict=True):
            margins[instance.one].update(zip(instance.options, (own[1:] - own[0]).tolist(), strict=False))
        return [predictions[one]._replace(margins=margins[one]) for one in ones]

    def _logits(self, task: str, instances: list[Instance], device: Device) -> list[torch.Tensor]:
        network = self.networks[task]
        if isinstance(network, Linear):
            cloze = self.lexicon if isinstance(self.lexicon, Cloze) else None
            network.prepare(instances, cues_of(instances, cloze, device))
        return infer(network, instances, network, device)

    def save(self, folder: Path, about: Mapping[str, Any]) -> None:
        if isinstance(self.lexicon, Vectors):
            self.lexicon.save(folder)
        elif isinstance(self.lexicon, Encoder):
            self.lexicon.store(folder)
        elif isinstance(self.lexicon, Cloze):
            self.lexicon.encoder.store(folder)
            save_weights(self.lexicon.encoder.model, folder)
        for task, network in self.networks.items():
            save_weights(network, folder / task)
        cues = {task: list(own.columns) for task, own in self.networks.items() if isinstance(own, Linear)}
        write_card(folder, TASK, {"settings": asdict(self.settings), **about, "cues": cues})

    @classmethod
    def load(cls, folder: Path, card: Mapping[str, Any]) -> "Model":
        settings = entry(card, "settings", Settings, folder / CARD)
        check_hidden_size(settings.hidden or 0, folder)
        lexicon, networks = _stored_lexicon(folder, settings), {}
        for task in (DETECTION, SELECTION):
            cues = entry(card, f"cues.{task}", list[str], folder / CARD) if settings.weighs_cues else ()
            networks[task] = new_network(settings, lexicon, task, cues)
            load_weights(networks[task], folder / task)
        return cls(settings, lexicon, networks)


def _stored_lexicon(folder: Path, settings: Settings) -> Lexicon:
    if settings.model == "cloze":
        encoder = Encoder.stored(folder, masked=True)
        load_weights(encoder.model, folder)
        return Cloze(encoder, settings.max_length or 0)
    if settings.model == "bert":
        return Encoder.stored(folder)
    return None if settings.model == "linear" else Vectors.load(folder)
