"""What all trained models share: one loop, one model folder, one way to load an encoder.

It offers whole modules, since importing torch or pydantic here would slow every resolver that needs neither.
`folder` and `schedule` need no torch. Call `require_extra` before importing the others.
"""

from importlib.util import find_spec

from ..errors import missing_extra

__all__ = ["encoders", "folder", "loop", "require_extra", "schedule", "weights"]


def require_extra(*, to_train: bool) -> None:
    """Refuse to go on without the packages of the extra `train`. Using a model needs fewer than making one."""
    needed = ["torch", "transformers", "safetensors", *["filelock", "matplotlib"] * to_train]
    if not all(map(find_spec, needed)):
        raise missing_extra("train", "training" if to_train else "a trained model")
