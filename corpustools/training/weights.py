"""Tensors in safetensors files: a finished network's weights, and the checkpoint of an unfinished run."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from ..errors import InputError
from ..outputs import replacing
from .folder import WEIGHTS

Tensors = dict[str, torch.Tensor]


def write_tensors(tensors: Tensors, path: Path, metadata: dict[str, str] | None = None) -> None:
    with replacing(path) as draft:
        draft.touch()
        mode = draft.stat().st_mode  # safetensors would leave the file readable by its owner alone
        try:
            save_file(
                {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, draft, metadata
            )
        except SafetensorError as error:
            raise OSError(str(error)) from None
        draft.chmod(mode)


def read_tensors(path: Path) -> tuple[Tensors, dict[str, str]]:
    try:
        with safe_open(path, "pt") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, file.metadata() or {}
    except (SafetensorError, OSError) as error:
        raise InputError(f"cannot read the weights: {error}", str(path)) from None


def _distinct(network: torch.nn.Module) -> Tensors:
    """The network's state, a tensor that two layers share being there once."""
    state = network.state_dict(keep_vars=True)
    return dict({id(tensor): (name, tensor) for name, tensor in state.items()}.values())


def save_weights(network: torch.nn.Module, folder: Path) -> None:
    write_tensors(_distinct(network), folder / WEIGHTS)


def check_hidden_size(units: int, folder: Path) -> None:
    """Refuse more hidden units than the weights have bytes, before a damaged setting asks for all memory."""
    if units > sum(path.stat().st_size for path in folder.rglob(WEIGHTS)):
        raise InputError(f"the weights here are too few for the model's {units:,} hidden units", str(folder))


def load_weights(network: torch.nn.Module, folder: Path) -> None:
    stored, _ = read_tensors(folder / WEIGHTS)
    for name, tensor in _distinct(network).items():
        if name not in stored or stored[name].shape != tensor.shape:
            raise InputError(f"the weights do not fit the model's settings, at {name}", str(folder / WEIGHTS))
    network.load_state_dict(stored, strict=False)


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
class TrainingState:
    """The state of a run, from which it goes on after a kill. `weights` are the trained parameters.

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
        if state["origin"] != self.origin:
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
