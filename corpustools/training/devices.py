"""Where a network runs, and at which precision."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import torch

from ..errors import UsageError

_TYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


@dataclass(frozen=True)
class Device:
    place: torch.device
    precision: str

    @classmethod
    def choose(cls, name: str = "auto", precision: str = "auto") -> "Device":
        """`auto` is CUDA if there is one, and there bf16, or fp16 on a card without it. On a CPU it is fp32."""
        if name == "auto":
            name = "cuda" if torch.cuda.is_available() else "cpu"
        kind, _, number = name.lower().partition(":")
        if kind not in ("cpu", "cuda") or (number and not (kind == "cuda" and number.isdecimal())):
            raise UsageError(f"--device is auto, cpu, cuda or cuda:N, not {name!r}")
        if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
            raise UsageError(f"torch finds no device {name}; use --device cpu, or install torch's CUDA build")
        if precision == "auto":
            native = kind == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
            precision = "fp32" if kind == "cpu" else "bf16" if native else "fp16"
        if precision not in _TYPES:
            raise UsageError(f"--precision is auto, fp32, bf16 or fp16, not {precision!r}")
        return cls(torch.device(kind, int(number)) if number else torch.device(kind), precision)

    @property
    def budget(self) -> int:
        """The padded length that goes through a network at once. A CPU is quickest on what fits its cache."""
        return 1024 if self.place.type == "cpu" else 8192

    def autocast(self) -> AbstractContextManager[Any]:
        return torch.autocast(self.place.type, _TYPES[self.precision], enabled=self.precision != "fp32")

    def scaler(self) -> "torch.amp.GradScaler":
        """Keeps small gradients from vanishing in fp16, and does nothing otherwise."""
        return torch.amp.GradScaler(self.place.type, enabled=self.precision == "fp16")
