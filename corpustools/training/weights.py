"""A finished network's weights in its folder."""

from pathlib import Path

import torch

from ..errors import InputError
from .checkpoints import read_tensors, write_tensors
from .folder import WEIGHTS


def _distinct(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    """The network's state, a tensor that two layers share being there once."""
    state = network.state_dict(keep_vars=True)
    return dict({id(tensor): (name, tensor) for name, tensor in state.items()}.values())


def save_weights(network: torch.nn.Module, folder: Path) -> None:
    write_tensors(_distinct(network), folder / WEIGHTS)


def load_weights(network: torch.nn.Module, folder: Path) -> None:
    stored, _ = read_tensors(folder / WEIGHTS)
    for name, tensor in _distinct(network).items():
        if name not in stored or stored[name].shape != tensor.shape:
            raise InputError(f"the weights do not fit the model's settings, at {name}", str(folder / WEIGHTS))
    network.load_state_dict(stored, strict=False)
