"""The settings of a bridging model, and the paper's four presets (its tables 7 to 10)."""

from dataclasses import dataclass
from typing import NamedTuple

from ...errors import UsageError

TASK = "bridging"
JAPANESE_ENCODER = "nlp-waseda/roberta-base-japanese"
OTHER_ENCODER = "FacebookAI/roberta-base"
LOSSES = ("ranking", "mse", "logistic")


class Preset(NamedTuple):
    loss: str
    epochs: int
    learning_rate: float
    warmup: int


PRESETS = {
    "expert": Preset("ranking", 20, 2e-4, 160),
    "crowd": Preset("mse", 28, 1e-4, 180),
    "both-ranking": Preset("ranking", 16, 1e-4, 240),
    "both-mse": Preset("mse", 20, 5e-5, 280),
}


@dataclass(frozen=True)
class Settings:
    """All but the schedule. `None` is the encoder's own value, or for `scorer_rate` the schedule's."""

    encoder: str
    loss: str = "ranking"
    features: bool = False
    hidden: int = 1024
    scorer_rate: float | None = None
    scorer_epochs: int = 0
    scorer_dropout: float = 0.0
    layers: int | None = None
    dropout: float | None = None
    freeze_embeddings: bool = False
    max_length: int | None = None
    spaced: bool = False

    def __post_init__(self) -> None:
        if self.loss not in LOSSES:
            raise UsageError(f"--loss is one of {', '.join(LOSSES)}, not {self.loss!r}")
        if self.hidden < 1 or not (self.scorer_rate is None or 0 < self.scorer_rate < float("inf")):
            raise UsageError("--hidden and --scorer-rate must be above 0")
        if not (0 <= (self.dropout or 0) < 1 and 0 <= self.scorer_dropout < 1):
            raise UsageError("--dropout and --scorer-dropout must be 0 or more, and below 1")
        if self.scorer_epochs < 0:
            raise UsageError("--scorer-epochs must be 0 or more")
        if self.max_length is not None and self.max_length < 16:
            raise UsageError("--max-length must be 16 or more")
