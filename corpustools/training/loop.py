"""The one training loop, the device that it runs on, and its learning curve."""

import json
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import torch

from .. import notes
from ..errors import UsageError
from ..outputs import write_text
from .folder import CHECKPOINT
from .schedule import Schedule, micro_batches
from .weights import TrainingState, checksum

_TYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


@dataclass(frozen=True)
class Device:
    """Where a network runs, and at which precision."""

    place: torch.device
    precision: str

    @classmethod
    def choose(cls, name: str = "auto", precision: str = "auto") -> "Device":
        """The device of a name. `auto` is CUDA if there is one, in bf16 or else fp16, and else a CPU in fp32."""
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


CHECKPOINT_SECONDS = 120.0
CURVE_SECONDS = 10.0  # drawing takes longer than a small model's epoch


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
    """A network with its training examples, its loss and its dev metrics.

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
    """A block in which the seed fixes torch's random numbers. The caller's generator is left as it was."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def fit(objective: Objective[Example], schedule: Schedule, device: Device, folder: Path) -> dict[str, Any]:
    """Train, leave the network with its best weights, and return the log's line for that epoch.

    `folder` gets the log, the learning curve and a checkpoint. If it has one already, the run goes on from there
    and ends as an unbroken one would, since each step's random numbers follow from the seed and its number.
    """
    run = _start(objective, schedule, device, folder)
    lengths = [example.length for example in objective.examples]
    per_epoch = len(schedule.batches(lengths, 0))
    steps = per_epoch * schedule.epochs
    saved = drawn = time.monotonic()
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
        if _is_over(run, schedule) or time.monotonic() - drawn > CURVE_SECONDS:
            write_text(learning_curve(run.progress.log, run.progress.best_epoch), folder / "curve.svg")
            drawn = time.monotonic()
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


def _start(objective: Objective[Example], schedule: Schedule, device: Device, folder: Path) -> TrainingState:
    objective.network.to(device.place)
    weights = {name: tensor for name, tensor in objective.network.named_parameters() if tensor.requires_grad}
    groups: dict[tuple[float, float], list[torch.Tensor]] = {}
    for name, tensor in weights.items():
        own = (rate for start, rate in objective.rates.items() if name.startswith(start))
        decay = schedule.weight_decay if tensor.ndim > 1 else 0.0  # as in BERT, none for biases and norms
        groups.setdefault((next(own, schedule.learning_rate), decay), []).append(tensor)
    settings = [{"params": group, "peak": rate, "weight_decay": decay} for (rate, decay), group in groups.items()]
    optimizer = torch.optim.AdamW(settings, eps=schedule.eps, fused=True)
    run = TrainingState(checksum(objective.network), dict(weights), optimizer, device.scaler())
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / CHECKPOINT).exists():
        run.restore(folder / CHECKPOINT)
        notes.remark(f"resumed after step {run.progress.step:,} of the run in {folder}")
    return run


def _is_over(run: TrainingState, schedule: Schedule) -> bool:
    done = len(run.progress.log)
    return done >= schedule.epochs or done - run.progress.best_epoch >= (schedule.patience or math.inf)


def _step(
    objective: Objective[Example],
    run: TrainingState,
    device: Device,
    schedule: Schedule,
    batch: list[list[int]],
    steps: int,
) -> None:
    """One update. A batch goes through in micro-batches, whose gradients add up to that of the whole."""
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
        group["lr"] = group["peak"] * schedule.rate_factor(progress.step, steps)
    run.scaler.step(run.optimizer)
    run.scaler.update()
    run.optimizer.zero_grad()
    progress.step += 1
    progress.terms += terms
    progress.seconds += time.monotonic() - started


def _end_epoch(objective: Objective[Example], run: TrainingState) -> None:
    progress = run.progress
    line: dict[str, Any] = {"epoch": len(progress.log) + 1, "step": progress.step}
    line |= {"seconds": round(progress.seconds, 1), "loss": progress.loss / max(progress.terms, 1)}
    progress.log.append(line | {"dev": dict(objective.evaluate())})
    progress.loss, progress.terms, progress.seconds = 0.0, 0, 0.0
    scores = [-math.inf if (score := past["dev"][objective.criterion]) is None else score for past in progress.log]
    if not progress.best_epoch or scores[-1] > scores[progress.best_epoch - 1]:
        progress.best_epoch = len(scores)
        run.keep_as_best()


def learning_curve(log: Sequence[Mapping[str, Any]], best_epoch: int) -> str:
    """The training loss and the dev figures by epoch, as SVG. The same log gives the same bytes."""
    from matplotlib import style
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    epochs, svg = [line["epoch"] for line in log], StringIO()
    margins = {"left": 0.07, "right": 0.84, "bottom": 0.15, "top": 0.9, "wspace": 0.28}
    with style.context(["default", "tableau-colorblind10", {"svg.hashsalt": "curve", "svg.fonttype": "none"}]):
        figure = Figure(figsize=(10, 3.4))
        loss, dev = figure.subplots(1, 2, gridspec_kw=margins)
        loss.plot(epochs, [line["loss"] for line in log], ".-", gid="loss")
        for name in log[0]["dev"]:
            dev.plot(epochs, [line["dev"][name] for line in log], ".-", label=name, gid=name)
        dev.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for axes, title in ((loss, "Training loss"), (dev, "Dev figures")):
            axes.set_title(title, y=1)
            axes.set_xlabel("epoch (dashed: the one kept)")
            axes.axvline(best_epoch, color="grey", linestyle="--", linewidth=1)
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return svg.getvalue()
