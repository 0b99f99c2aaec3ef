"""The optimiser's settings, and the batches of an epoch."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field, PositiveInt, ValidationError
from pydantic.dataclasses import dataclass

from ..errors import UsageError

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_POOL = 50  # batches whose examples are sorted together: enough to spare padding, few enough to stay random


@contextmanager
def checked_arguments() -> Iterator[None]:
    """A block that makes settings of a user's arguments. One that pydantic refuses is named by its flag."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        flag = str(fault["loc"][0]).replace("_", "-")
        raise UsageError(f"--{flag} cannot be {fault['input']!r}: {fault['msg'].lower()}") from None


@dataclass(frozen=True)
class Schedule:
    """AdamW's settings. Without `decay`, the rate stays at its peak after the warm-up steps.

    `patience` is how many epochs without a better dev figure end the run. `clip` bounds the gradient's norm.
    """

    epochs: PositiveInt
    batch_size: PositiveInt
    learning_rate: Positive
    warmup: Annotated[int, Field(ge=0, lt=2**32)] = 0
    decay: bool = True
    weight_decay: Annotated[float, Field(ge=0, lt=2**32)] = 0.01
    eps: Positive = 1e-8
    clip: Positive = 1.0
    patience: PositiveInt | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    def rate_factor(self, step: int, steps: int) -> float:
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
