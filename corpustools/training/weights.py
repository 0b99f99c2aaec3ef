"""Tensors in safetensors files, such as a finished network's weights in its folder."""

from pathlib import Path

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
    """Before a network is built, since a damaged setting could ask for all memory. A unit has a stored byte."""
    if units > sum(path.stat().st_size for path in folder.rglob(WEIGHTS)):
        raise InputError(f"the weights here are too few for the model's {units:,} hidden units", str(folder))


def load_weights(network: torch.nn.Module, folder: Path) -> None:
    stored, _ = read_tensors(folder / WEIGHTS)
    for name, tensor in _distinct(network).items():
        if name not in stored or stored[name].shape != tensor.shape:
            raise InputError(f"the weights do not fit the model's settings, at {name}", str(folder / WEIGHTS))
    network.load_state_dict(stored, strict=False)
