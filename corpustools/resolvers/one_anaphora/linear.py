"""Beyond the paper: a weighted sum of cues, which starts from the built-in weights and is held near them."""

from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from ...training.devices import Device
from .cloze import Cloze, Guess
from .cues import Cues, detection_cues, none_cues, noun_cues
from .examples import Instance
from .networks import Network
from .occurrences import Occurrence

_NO_OPTION = -1e4


def cues_of(instances: Sequence[Instance], cloze: Cloze | None, device: Device) -> list[list[Cues]]:
    """Each instance's cues, for none and for each option. Detection guesses only where a template matches."""
    guessed = [instance.one for instance in instances if instance.one.template or not instance.detects]
    guesses = dict(zip(guessed, cloze.guesses(guessed, device), strict=True)) if cloze else {}
    return [_cues(instance, guesses.get(instance.one)) for instance in instances]


def _cues(instance: Instance, guess: Guess | None) -> list[Cues]:
    if instance.detects:
        return [{}, detection_cues(instance.one) | (guess.detection_cues() if guess else {})]
    nouns = noun_cues(instance.one)
    options = [nouns[at] | (guess.noun_cues(at) if guess else {}) for at in instance.options]
    return [none_cues(instance.one) | (guess.none_cues() if guess else {}), *options]


class Linear(Network):
    """A cue that is not among `names` is ignored. Instances are `prepare`d before they are asked."""

    start: torch.Tensor

    def __init__(self, names: Sequence[str], start: Mapping[str, float], spread: float) -> None:
        super().__init__()
        self.columns = {name: column for column, name in enumerate(names)}
        self.spread = spread
        self.register_buffer("start", torch.tensor([start.get(name, 0.0) for name in names]))
        self.change = nn.Parameter(torch.zeros(len(names)))
        self._inputs: WeakKeyDictionary[Occurrence, torch.Tensor] = WeakKeyDictionary()

    def prepare(self, instances: Sequence[Instance], cues: Sequence[list[Cues]]) -> None:
        for instance, rows in zip(instances, cues, strict=True):
            self._inputs[instance.one] = torch.tensor(
                [[row.get(name, 0.0) for name in self.columns] for row in rows]
            )

    def forward(self, instances: list[Instance]) -> torch.Tensor:
        inputs = pad_sequence([self._inputs[instance.one] for instance in instances], batch_first=True)
        logits = (inputs.to(self.place) * (self.start + self.change)).sum(2)
        last = torch.tensor([[len(instance.options)] for instance in instances])
        return logits.masked_fill((torch.arange(logits.shape[1]) > last).to(self.place), _NO_OPTION)

    def penalty(self) -> torch.Tensor:
        """That of a Gaussian prior around the start."""
        return self.change.square().sum() / (2 * self.spread**2)
