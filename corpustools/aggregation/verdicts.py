"""What a method concludes, and the majority vote, which needs no model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..judgments import Codes, Floats, Judgments

TIE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Verdicts:
    """An entry for each item; `competence` has one for each annotator. Of tied labels, `label` is the first."""

    label: Codes
    confidence: Floats
    tie: NDArray[np.bool_]
    competence: Floats

    @classmethod
    def most_likely(cls, posterior: Floats, competence: Floats) -> "Verdicts":
        """From each item's probability of each label."""
        confidence = posterior.max(axis=1)
        top = posterior >= confidence[:, None] - TIE_TOLERANCE
        return cls(top.argmax(axis=1), confidence, top.sum(axis=1) > 1, competence)


def majority(judgments: Judgments) -> Verdicts:
    """The confidence is the label's share of the votes, and competence how often one sides with the majority.

    Siding with one of k tied labels counts 1/k.
    """
    categories = len(judgments.scheme.names)
    keys, entry = np.unique(judgments.item.astype(np.int64) * categories + judgments.label, return_inverse=True)
    item, label = np.divmod(keys, categories)
    votes = np.bincount(entry, judgments.times).astype(float)
    most = np.zeros(judgments.size)
    np.maximum.at(most, item, votes)
    top = votes == most[item]
    winners = np.bincount(item[top])
    competence: Floats = np.empty(0)
    if judgments.annotator is not None:
        competence = np.bincount(judgments.annotator, (top / winners[item])[entry]) / np.bincount(
            judgments.annotator
        )
    return Verdicts(
        label[top][np.cumsum(winners) - winners], most / np.bincount(item, votes), winners > 1, competence
    )
