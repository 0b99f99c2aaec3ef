"""A run's state on disk, from which it goes on after a kill. It is one safetensors file, replaced as a whole."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from ..errors import InputError
from .weights import Tensors, read_tensors, write_tensors


@dataclass
class Progress:
    """How far a run is. `loss`, `terms` and `seconds` are sums over the epoch under way."""

    step: int = 0
    loss: float = 0.0
    terms: int = 0
    seconds: float = 0.0
    best_epoch: int = 0
    log: list[dict[str, Any]] = field(default_factory=list)


def checksum(network: torch.nn.Module) -> int:
    value = 0
    for tensor in network.parameters():
        value = zlib.crc32(tensor.detach().cpu().contiguous().numpy().data, value)
    return value


@dataclass
class Run:
    """All that changes as a network learns. `weights` are the network's own trained parameters.

    `origin` is a checksum of all its parameters before the first step.
    """

    origin: int
    weights: Tensors
    optimizer: torch.optim.Optimizer
    scaler: "torch.amp.GradScaler"
    progress: Progress = field(default_factory=Progress)
    best: Tensors = field(default_factory=dict)

    def keep_as_best(self) -> None:
        self.best = {name: tensor.detach().to("cpu", copy=True) for name, tensor in self.weights.items()}

    def set_weights(self, values: Tensors) -> None:
        with torch.no_grad():
            for name, tensor in self.weights.items():
                tensor.copy_(values[name])

    def save(self, path: Path) -> None:
        groups = {"now": self.weights, "best": self.best, **self.optimizer.state_dict()["state"]}
        tensors = {f"{group}/{name}": tensor for group, named in groups.items() for name, tensor in named.items()}
        state = {"origin": self.origin, "standing": asdict(self.progress), "scaler": self.scaler.state_dict()}
        write_tensors(tensors, path, {"state": json.dumps(state)})

    def restore(self, path: Path) -> None:
        tensors, metadata = read_tensors(path)
        state = json.loads(metadata["state"])
        if state.get("origin", self.origin) != self.origin:
            raise InputError("this run began from other weights; give it up with --restart", str(path))
        groups: dict[str, Tensors] = {}
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor.clone()
        self.set_weights(groups.pop("now"))
        self.best = groups.pop("best", {})
        moments = {int(number): named for number, named in groups.items()}
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})
        self.progress = Progress(**state["standing"])
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])
