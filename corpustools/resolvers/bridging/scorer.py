"""The pair scorer of Ueda and Kurohashi (2022, section 5.3) and their two losses (section 5.4)."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn

from .examples import Example


class PairScorer(nn.Module):
    """Equation 2, s(b, a) = vᵀ tanh(W₁ t_b + W₂ t_a). A bias, and any features' vectors, are added inside."""

    centre: Tensor
    scale: Tensor

    def __init__(self, width: int, hidden: int, features: int = 0, dropout: float = 0.0) -> None:
        super().__init__()
        self.anaphor = nn.Linear(width, hidden)
        self.antecedent = nn.Linear(width, hidden, bias=False)
        self.output = nn.Linear(hidden, 1, bias=False)
        self.features = nn.EmbeddingBag(features + 1, hidden, mode="sum", padding_idx=0) if features else None
        self.dropout = nn.Dropout(dropout)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self._start_as_similarity()

    @torch.no_grad()
    def _start_as_similarity(self) -> None:
        """From small random weights, tanh is nearly linear, and s is long a sum of one term for each noun.

        With W₂ = -W₁, and each unit where tanh bends most, s starts as minus a distance between the two.
        """
        signs = torch.where(torch.arange(self.anaphor.out_features) % 2 == 0, 1.0, -1.0)
        self.antecedent.weight.copy_(-self.anaphor.weight)
        self.anaphor.bias.copy_(0.66 * signs)
        self.output.weight.copy_(signs / len(signs))
        if self.features is not None:
            self.features.weight.normal_(std=0.05)[0] = 0

    def standardise(self, vectors: Tensor) -> None:
        """Take inputs like these to mean 0 and variance 1. W₁ and W₂ could do as much, but learn it slowly."""
        self.centre.copy_(vectors.mean(0))
        self.scale.copy_(vectors.std(0).clamp(min=1e-3))

    def forward(self, vectors: Tensor, examples: Sequence[Example]) -> Sequence[Tensor]:
        """Each example's scores, from the vectors of their slots. Only the listed pairs are scored."""
        firsts = accumulate((len(example.slots) for example in examples), initial=0)
        listed = np.concatenate([example.pairs + first for example, first in zip(examples, firsts, strict=False)])
        anaphors, antecedents = torch.as_tensor(listed, device=vectors.device).T
        vectors = self.dropout((vectors - self.centre) / self.scale)
        inside = self.anaphor(vectors).index_select(0, anaphors)
        inside = inside + self.antecedent(vectors).index_select(0, antecedents)
        if self.features is not None:
            named = np.concatenate([example.features for example in examples])
            inside = inside + self.features(torch.as_tensor(named, device=vectors.device))
        return self.output(torch.tanh(inside)).squeeze(-1).float().split([len(e.pairs) for e in examples])


def summed_loss(scores: Sequence[Tensor], examples: Sequence[Example]) -> Tensor:
    """The sum in the examples' loss. The loop divides it by the number of terms, which is the paper's Z.

    All examples are taken at once, since on a GPU each small operation costs as much as a large one.
    """
    asked = torch.cat([own[: example.asked] for own, example in zip(scores, examples, strict=True)])
    gold = torch.as_tensor(np.concatenate([example.gold for example in examples])).to(asked)
    if examples[0].loss == "mse":
        return (asked - gold).square().sum()  # equation 3
    if examples[0].loss == "logistic":  # ours. Around 0.5, σ(4s - 2) is s, so the scale is that of the other two.
        return nn.functional.binary_cross_entropy_with_logits(4 * asked - 2, gold, reduction="sum")
    # The paper's d is sign(Δe)(Δe - Δs): 0 where the gold scores are equal, and Δe - Δs with the higher first.
    firsts = accumulate((example.asked for example in examples), initial=0)
    ranked = np.hstack([example.ranked + first for example, first in zip(examples, firsts, strict=False)])
    higher, lower = torch.as_tensor(ranked, device=asked.device)
    shortfall = gold - asked
    return (shortfall.index_select(0, higher) - shortfall.index_select(0, lower)).relu().sum()
