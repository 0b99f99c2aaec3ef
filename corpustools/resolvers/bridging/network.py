"""The bridging network: an encoder, whose input ends with five new tokens, under the pair scorer."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn

from ...model.address import SPECIALS
from .examples import Example
from .scorer import PairScorer


class BridgingNetwork(nn.Module):
    """The five new tokens have a table of their own, so that they learn when the word embeddings are frozen."""

    def __init__(self, encoder: Any, scorer: PairScorer) -> None:
        super().__init__()
        self.encoder = encoder
        self.scorer = scorer
        words = encoder.get_input_embeddings().weight
        self.specials = nn.Parameter(torch.randn(len(SPECIALS), words.shape[1]) * words[:5000].std().item())

    def encode(self, windows: Sequence[list[int]], length: int) -> Tensor:
        """The last layer's vectors, for windows that are padded to one length."""
        ids = self._tensor([window + [0] * (length - len(window)) for window in windows])
        mask = self._tensor([[1] * len(window) + [0] * (length - len(window)) for window in windows])
        words = self.encoder.get_input_embeddings()(ids.clamp(min=0))
        specials = nn.functional.embedding((-1 - ids).clamp(min=0), self.specials)
        inputs = torch.where((ids < 0).unsqueeze(-1), specials, words)
        return self.encoder(inputs_embeds=inputs, attention_mask=mask).last_hidden_state

    def slots(self, examples: Sequence[Example]) -> Tensor:
        """A vector for each noun and special antecedent: the mean over its sub-words."""
        windows = [window for example in examples for window in example.windows]
        length = max(map(len, windows))
        firsts = accumulate((len(example.windows) for example in examples), initial=0)
        bags = [
            [(first + window) * length + place for place in places]
            for example, first in zip(examples, firsts, strict=False)
            for window, places in example.slots
        ]
        return nn.functional.embedding_bag(
            self._tensor([place for bag in bags for place in bag]),
            self.encode(windows, length).flatten(0, 1).float(),
            self._tensor(list(accumulate(map(len, bags[:-1]), initial=0))),
        )

    def forward(self, examples: Sequence[Example]) -> Sequence[Tensor]:
        return self.scorer(self.slots(examples), examples)

    def _tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.specials.device)
