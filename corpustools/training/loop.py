"""The one training loop."""

import json
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import torch

from .. import notes
from ..errors import UsageError
from ..outputs import write_text
from .checkpoints import Run, checksum
from .curve import learning_curve
from .devices import Device
from .folder import CHECKPOINT
from .schedule import Schedule, micro_batches

CHECKPOINT_SECONDS = 120.0


class Sized(Protocol):
    @property
    def length(self) -> int:
        """What the example costs, in sub-words or the like. Batches are grouped by it."""

    @property
    def terms(self) -> int:
        """How many terms it adds to the loss."""


Example = TypeVar("Example", bound=Sized)
Figures = Mapping[str, float | None]


@dataclass(frozen=True)
class Objective(Generic[Example]):
    """What a network is to learn.

    `loss` gives the sum of some examples' terms. `evaluate` gives the figures on dev data, and the epoch with the
    highest `criterion` among them is kept. `rates` gives the parameters whose names start so a rate of their own.
    """

    network: torch.nn.Module
    examples: Sequence[Example]
    loss: Callable[[list[Example]], torch.Tensor]
    evaluate: Callable[[], Figures]
    criterion: str
    rates: Mapping[str, float] = field(default_factory=dict)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Build a network in this block, so that the seed fixes its first weights. The caller's chance is kept."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def fit(objective: Objective[Example], schedule: Schedule, device: Device, folder: Path) -> dict[str, Any]:
    """Train, leave the network with its best weights, and return the log's line for that epoch.

    `folder` gets the log, the learning curve and a checkpoint. If it has one already, the run goes on from there
    and ends as an unbroken one would, since each step's chance follows from the seed and its number.
    """
    run = _start(objective, schedule, device, folder)
    lengths = [example.length for example in objective.examples]
    per_epoch = len(schedule.batches(lengths, 0))
    steps, saved = per_epoch * schedule.epochs, time.monotonic()
    if schedule.warmup >= steps:
        notes.remark(f"the run's {steps:,} steps end before the rate is at its peak; lower --warmup")
    while not _is_over(run, schedule):
        epoch = len(run.progress.log)
        objective.network.train()
        for batch in schedule.batches(lengths, epoch)[run.progress.step - epoch * per_epoch :]:
            with seeded(schedule.seed << 32 | (schedule.seed * 1_000_003 + run.progress.step) % 2**32):
                _step(objective, run, device, schedule, list(micro_batches(batch, lengths, device.budget)), steps)
            notes.progress(run.progress.step, steps)
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                run.save(folder / CHECKPOINT)
                saved = time.monotonic()
        _end_epoch(objective, run)
        write_text("".join(json.dumps(line) + "\n" for line in run.progress.log), folder / "log.jsonl")
        write_text(learning_curve(run.progress.log, run.progress.best_epoch), folder / "curve.svg")
    run.save(folder / CHECKPOINT)
    run.set_weights(run.best)
    return run.progress.log[run.progress.best_epoch - 1]


def infer(
    network: torch.nn.Module,
    examples: Sequence[Example],
    outputs: Callable[[list[Example]], Sequence[torch.Tensor] | torch.Tensor],
    device: Device,
) -> list[torch.Tensor]:
    """Each example's output, on the CPU and in the examples' order. It is in fp32 on any device."""
    network.to(device.place).eval()
    results: dict[int, torch.Tensor] = {}
    with torch.no_grad():
        for micro_batch in micro_batches(
            range(len(examples)), [example.length for example in examples], device.budget
        ):
            found = outputs([examples[index] for index in micro_batch])
            results.update(zip(micro_batch, (output.cpu() for output in found), strict=True))
    return [results[index] for index in range(len(examples))]


def _start(objective: Objective[Example], schedule: Schedule, device: Device, folder: Path) -> Run:
    objective.network.to(device.place)
    weights = {name: tensor for name, tensor in objective.network.named_parameters() if tensor.requires_grad}
    groups: dict[tuple[float, float], list[torch.Tensor]] = {}
    for name, tensor in weights.items():
        own = (rate for start, rate in objective.rates.items() if name.startswith(start))
        decay = schedule.weight_decay if tensor.ndim > 1 else 0.0  # as in BERT, none for biases and norms
        groups.setdefault((next(own, schedule.learning_rate), decay), []).append(tensor)
    settings = [{"params": group, "peak": rate, "weight_decay": decay} for (rate, decay), group in groups.items()]
    optimizer = torch.optim.AdamW(settings, eps=schedule.eps, fused=True)
    run = Run(checksum(objective.network), dict(weights), optimizer, device.scaler())
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / CHECKPOINT).exists():
        run.restore(folder / CHECKPOINT)
        notes.remark(f"resumed after step {run.progress.step:,} of the run in {folder}")
    return run


def _is_over(run: Run, schedule: Schedule) -> bool:
    done = len(run.progress.log)
    return done >= schedule.epochs or done - run.progress.best_epoch >= (schedule.patience or math.inf)


def _step(
    objective: Objective[Example], run: Run, device: Device, schedule: Schedule, batch: list[list[int]], steps: int
) -> None:
    """One update. A batch goes through in micro_batches, whose gradients add up to that of the whole."""
    started, progress = time.monotonic(), run.progress
    terms = sum(objective.examples[index].terms for micro_batch in batch for index in micro_batch)
    for micro_batch in batch:
        with device.autocast():
            loss = objective.loss([objective.examples[index] for index in micro_batch])
        run.scaler.scale(loss / max(terms, 1)).backward()
        progress.loss += loss.item()
    if not math.isfinite(progress.loss):
        raise UsageError(f"the loss is no number at step {progress.step + 1:,}; lower --learning-rate")
    run.scaler.unscale_(run.optimizer)
    torch.nn.utils.clip_grad_norm_(run.weights.values(), schedule.clip)
    for group in run.optimizer.param_groups:
        group["lr"] = group["peak"] * schedule.share(progress.step, steps)
    run.scaler.step(run.optimizer)
    run.scaler.update()
    run.optimizer.zero_grad()
    progress.step += 1
    progress.terms += terms
    progress.seconds += time.monotonic() - started


def _end_epoch(objective: Objective[Example], run: Run) -> None:
    progress = run.progress
    line: dict[str, Any] = {"epoch": len(progress.log) + 1, "step": progress.step}
    line |= {"seconds": round(progress.seconds, 1), "loss": progress.loss / max(progress.terms, 1)}
    progress.log.append(line | {"dev": dict(objective.evaluate())})
    progress.loss, progress.terms, progress.seconds = 0.0, 0, 0.0
    scores = [-math.inf if (score := past["dev"][objective.criterion]) is None else score for past in progress.log]
    if not progress.best_epoch or scores[-1] > scores[progress.best_epoch - 1]:
        progress.best_epoch = len(scores)
        run.keep_as_best()
