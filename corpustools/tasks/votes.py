"""The majority vote, and the form in which any method of aggregation gives its verdicts."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..judgments import Codes, Floats, Judgments

TIE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Verdicts:
    """A method's label and confidence for each item, and its competence for each annotator.

    `tied` has all the best labels of each item that has several. `label` is then the first of them.
    """

    label: Codes
    confidence: Floats
    tied: Mapping[int, list[int]]
    competence: Floats

    @classmethod
    def most_likely(cls, posterior: Floats, competence: Floats) -> "Verdicts":
        """The verdicts from each item's probability of each label."""
        confidence = posterior.max(axis=1)
        top = posterior >= confidence[:, None] - TIE_TOLERANCE
        return cls(top.argmax(axis=1), confidence, _ties(*np.nonzero(top)), competence)


Method = Callable[[Judgments], Verdicts]


class Outcome(NamedTuple):
    """An item's final answer. `tied` are the labels that did equally well, if several did."""

    label: str
    confidence: float
    tied: tuple[str, ...] = ()
    decided: bool = False


def _ties(item: Codes, label: Codes) -> dict[int, list[int]]:
    is_tied, tied = np.bincount(item)[item] > 1, defaultdict(list)
    for own, best in zip(item[is_tied].tolist(), label[is_tied].tolist(), strict=True):
        tied[own].append(best)
    return dict(tied)


def majority(judgments: Judgments) -> Verdicts:
    """The label with the most votes, whose share of them is the confidence.

    Competence is how often an annotator sides with the majority. Siding with one of k tied labels counts 1/k.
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
    if (annotator := judgments.annotator) is not None:
        competence = np.bincount(annotator, (top / winners[item])[entry]) / np.bincount(annotator)
    first = label[top][np.cumsum(winners) - winners]
    return Verdicts(first, most / np.bincount(item, votes), _ties(item[top], label[top]), competence)


def vote(judgments: Judgments, method: Method) -> tuple[list[Outcome], Floats]:
    """Each item's outcome by a method, and each annotator's competence."""
    judgments = judgments.with_used_labels()
    verdicts, names = method(judgments), judgments.scheme.names
    labels = map(names.__getitem__, verdicts.label.tolist())
    outcomes = list(map(Outcome, labels, verdicts.confidence.tolist()))
    for item, tied in verdicts.tied.items():
        outcomes[item] = outcomes[item]._replace(tied=tuple(names[label] for label in tied))
    return outcomes, verdicts.competence


def vote_among(judgments: Judgments, voting: NDArray[np.bool_]) -> dict[int, Outcome]:
    """The majority of some judgments, for the items that have any."""
    chosen = vote(judgments.take(voting), majority)[0] if voting.any() else []
    return dict(zip(np.unique(judgments.item[voting]).tolist(), chosen, strict=True))
