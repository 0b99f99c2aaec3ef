"""How long and how fast a network learns, and in which batches."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..errors import UsageError

_POOL = 50  # batches whose examples are sorted together: enough to spare padding, few enough to stay random


@dataclass(frozen=True)
class Schedule:
    """AdamW's settings. Without `decay`, the rate stays at its peak after the warm-up steps.

    `patience` is how many epochs without a better dev figure end the run. `clip` bounds the gradient's norm.
    """

    epochs: int
    batch_size: int
    learning_rate: float
    warmup: int = 0
    decay: bool = True
    weight_decay: float = 0.01
    eps: float = 1e-8
    clip: float = 1.0
    patience: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "learning_rate", "eps", "clip", "patience"):
            if (value := getattr(self, name)) is not None and not 0 < value < float("inf"):
                raise UsageError(f"--{name.replace('_', '-')} must be above 0")
        for name in ("warmup", "weight_decay", "seed"):
            if not 0 <= getattr(self, name) < 2**32:
                raise UsageError(f"--{name.replace('_', '-')} must be 0 or more, and below 2**32")

    def share(self, step: int, steps: int) -> float:
        """The share of the peak rate at a step, counted from 0: up in a line, then down in one."""
        if step < self.warmup:
            return (step + 1) / self.warmup
        return (steps - step) / (steps - self.warmup) if self.decay else 1.0

    def batches(self, lengths: Sequence[int], epoch: int) -> list[list[int]]:
        """An epoch's batches, as indices. Each holds examples of about one length."""
        rng = random.Random(f"{self.seed} {epoch}")
        order = rng.sample(range(len(lengths)), len(lengths))
        pools = (sorted(pool, key=lengths.__getitem__) for pool in _cut(order, self.batch_size * _POOL))
        batches = [batch for pool in pools for batch in _cut(pool, self.batch_size)]
        rng.shuffle(batches)
        return batches


def _cut(indices: list[int], size: int) -> Iterator[list[int]]:
    return (indices[start : start + size] for start in range(0, len(indices), size))


def micro_batches(indices: Sequence[int], lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """The examples from short to long, in runs whose padded size stays within a budget, or one at a time."""
    micro_batch: list[int] = []
    for index in sorted(indices, key=lengths.__getitem__):
        if micro_batch and (len(micro_batch) + 1) * lengths[index] > budget:
            yield micro_batch
            micro_batch = []
        micro_batch.append(index)
    if micro_batch:
        yield micro_batch
