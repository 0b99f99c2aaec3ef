"""What all trained models share: one loop, one model folder, one way to load an encoder.

`schedule`, `folder` and `curve` need no torch. Call `require_torch` before importing the others.
"""

from importlib.util import find_spec

from ..errors import missing_extra


def require_torch(purpose: str) -> None:
    if not all(map(find_spec, ("torch", "transformers", "safetensors"))):
        raise missing_extra("train", purpose)
