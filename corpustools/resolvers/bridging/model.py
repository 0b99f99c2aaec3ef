"""A bridging model as a whole: made new or read from its folder, and asked for scores."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from ...errors import UsageError
from ...training.devices import Device
from ...training.encoders import Encoder
from ...training.entries import damaged, entry
from ...training.folder import CARD, write_card
from ...training.loop import infer
from ...training.weights import check_hidden_size, load_weights, save_weights
from .calibration import Calibration, Outputs
from .examples import Example, Preprocessor, note_coverage
from .network import BridgingNetwork
from .pairs import Floats, Instance
from .scorer import PairScorer
from .settings import TASK, Settings


@dataclass(frozen=True)
class BridgingModel:
    settings: Settings
    vocabulary: list[str]
    encoder: Encoder
    network: BridgingNetwork
    calibration: Calibration | None = None

    @classmethod
    def new(cls, settings: Settings, vocabulary: list[str]) -> "BridgingModel":
        encoder = Encoder.pretrained(settings.encoder, layers=settings.layers, dropout=settings.dropout)
        if (settings.max_length or 0) > encoder.capacity:
            raise UsageError(f"--max-length is past the encoder's {encoder.capacity}")
        if settings.freeze_embeddings:
            encoder.model.get_input_embeddings().requires_grad_(False)
        return cls(settings, vocabulary, encoder, _network(encoder, settings, vocabulary))

    @classmethod
    def load(cls, folder: Path, card: Mapping[str, Any]) -> "BridgingModel":
        settings = entry(card, "settings", Settings, folder / CARD)
        vocabulary = entry(card, "features", list[str], folder / CARD)
        calibration = entry(card, "calibration", Calibration, folder / CARD)
        check_hidden_size(settings.hidden, folder)
        encoder = Encoder.stored(folder)
        if (settings.max_length or 0) > encoder.capacity:
            raise damaged(f"settings.max_length is past the encoder's {encoder.capacity}", folder / CARD)
        network = _network(encoder, settings, vocabulary)
        load_weights(network, folder)
        return cls(settings, vocabulary, encoder, network, calibration)

    def save(self, folder: Path, record: Mapping[str, Any]) -> None:
        """`record` says how it was trained. Nothing in it is needed to use the model."""
        self.encoder.store(folder)
        save_weights(self.network, folder)
        own = {"calibration": self.calibration and asdict(self.calibration), "features": self.vocabulary}
        write_card(folder, TASK, {"settings": asdict(self.settings), **record, **own})

    @cached_property
    def preprocessor(self) -> Preprocessor:
        settings = self.settings
        numbers = {name: number for number, name in enumerate(self.vocabulary, 1)}
        length = settings.max_length or min(self.encoder.capacity, 512)
        return Preprocessor(self.encoder.tokenizer, length, settings.spaced, numbers, settings.loss)

    def outputs(self, examples: Sequence[Example], device: Device) -> Outputs:
        return outputs_of(examples, infer(self.network, examples, self.network, device))

    def calibrated(self, outputs: Outputs, gold: Floats) -> "BridgingModel":
        return replace(self, calibration=Calibration.fitted(outputs, gold))

    def scores(self, instances: Sequence[Instance], device: Device) -> Floats:
        """From 0 to 1, for each instance's pairs in turn."""
        if self.calibration is None:
            raise RuntimeError("the model is not calibrated")
        examples = [self.preprocessor.example(instance) for instance in instances]
        note_coverage(examples)
        return self.calibration.scores(self.outputs(examples, device))


def outputs_of(examples: Sequence[Example], scores: Sequence[Tensor]) -> Outputs:
    """A network's scores for the pairs that were asked, one example after another."""
    raw = np.concatenate([own.numpy() for own in scores]).astype(float)
    if not np.isfinite(raw).all():
        raise UsageError("the network's outputs are no numbers; train with a lower --learning-rate")
    firsts = np.cumsum([0, *(example.anaphor.max() + 1 for example in examples)])
    anaphor = np.concatenate([example.anaphor + first for example, first in zip(examples, firsts, strict=False)])
    outputs = Outputs.of(anaphor, np.concatenate([example.null for example in examples]), raw)
    return outputs.take(np.concatenate([np.arange(len(example.pairs)) < example.asked for example in examples]))


def _network(encoder: Encoder, settings: Settings, vocabulary: list[str]) -> BridgingNetwork:
    width = encoder.model.config.hidden_size
    return BridgingNetwork(
        encoder.model, PairScorer(width, settings.hidden, len(vocabulary), settings.scorer_dropout)
    )
