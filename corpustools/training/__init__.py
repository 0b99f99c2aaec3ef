"""What all trained models share: one loop, one model folder, one way to load an encoder.

It offers whole modules, since importing torch here would slow every resolver that needs none. `entries`, `folder`,
`schedule` needs no torch. Call `require_torch` before importing the others.
"""

from importlib.util import find_spec

from ..errors import missing_extra

__all__ = ["devices", "encoders", "entries", "folder", "loop", "require_torch", "schedule", "weights"]


def require_torch(purpose: str) -> None:
    if not all(map(find_spec, ("torch", "transformers", "safetensors"))):
        raise missing_extra("train", purpose)
