"""A bridging training step, against the same model with fixed padding and all token pairs scored."""

import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

import corpustools
from corpustools.evaluation import read_gold
from corpustools.resolvers.bridging.examples import Example
from corpustools.resolvers.bridging.model import BridgingModel, BridgingNetwork, Settings, summed_loss
from corpustools.resolvers.bridging.pairs import read_instances
from corpustools.training.loop import Device, Objective, fit
from corpustools.training.schedule import Schedule

from .measuring import Row, real_data

ENCODER = os.environ.get("CORPUSTOOLS_ENCODER", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
DOCUMENTS = 96


def run(scratch: Path) -> Iterator[Row]:
    model = BridgingModel.new(Settings(ENCODER, freeze_embeddings=True), [])
    examples, network = _examples(model), model.network
    longest = max(example.length for example in examples)
    fixed = [_Padded(example, longest) for example in examples]

    ours = _speed(network, examples, lambda batch: summed_loss(network(batch), batch), scratch / "ours")
    peer = _speed(network, fixed, lambda batch: _dense_loss(network, batch), scratch / "dense")
    yield Row(
        "`train bridging`, documents a second",
        f"{ours:.1f}",
        f"padded to {longest} sub-words, all token pairs scored: {peer:.1f}",
        f"{ours / peer:.1f} times as fast",
        "1.5 times",
    )


def _examples(model: BridgingModel) -> list[Example]:
    names = random.Random(0).sample((real_data() / "kwdlc/train.id").read_text().split(), DOCUMENTS)
    corpus = corpustools.Corpus(real_data() / "kwdlc", docs=names)
    with corpustools.collect_notes():
        pairs = corpustools.pairs(corpus, specials=True)
        gold = read_gold(corpustools.essentiality(corpus, pairs=pairs, coreferent=True))
        (instances,) = read_instances(corpus, [(gold.table, gold.anaphors, gold.antecedents)])
    return [model.preprocessor.example(instance, gold.scores[instance.rows]) for instance in instances]


class _Padded:
    def __init__(self, example: Example, length: int) -> None:
        self.example, self.length, self.terms = example, length, example.terms


def _dense_loss(network: BridgingNetwork, batch: list[_Padded]) -> torch.Tensor:
    """An N by N table of scores for each document, from which the loss picks the candidates' first sub-words."""
    examples, scorer = [padded.example for padded in batch], network.scorer
    vectors = network.encode([example.windows[0] for example in examples], batch[0].length)
    inside = scorer.anaphor(vectors)[:, :, None] + scorer.antecedent(vectors)[:, None]
    tables = scorer.output(torch.tanh(inside)).squeeze(-1)
    places = [torch.tensor([slot[0] for _, slot in example.slots])[example.pairs] for example in examples]
    return summed_loss([table[at[:, 0], at[:, 1]] for table, at in zip(tables, places, strict=True)], examples)


def _speed(network: BridgingNetwork, examples: Sequence[Any], loss: Callable[[Any], Any], folder: Path) -> float:
    """Documents a second in the second epoch of the real loop, at the paper's batch size."""
    objective = Objective(network, examples, loss, lambda: {"later": time.monotonic()}, "later")
    last = fit(objective, Schedule(epochs=2, batch_size=32, learning_rate=1e-5), Device.choose("cpu"), folder)
    return len(examples) / last["seconds"]
