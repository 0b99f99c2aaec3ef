"""Each item's final answer: a method's verdict, unless the manager has ruled on it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..judgments import NO_ANTECEDENT, Floats, Judgments, Kind, accepted, as_decisions
from ..model.address import NULL
from .verdicts import Verdicts, majority

Method = Callable[[Judgments], Verdicts]


class Outcome(NamedTuple):
    label: str
    confidence: float
    tie: bool = False
    decided: bool = False


@dataclass(frozen=True)
class Outcomes:
    """`disputed` are the items on which annotators differ and nobody has ruled."""

    items: list[Outcome]
    disputed: list[int]
    competence: Floats


def settle(judgments: Judgments, method: Method, decisions: Mapping[int, str]) -> Outcomes:
    way = {Kind.LABELS: _labels, Kind.BRIDGING: _bridging, Kind.ANSWERS: _answers}[judgments.kind]
    items, competence = way(judgments, method)
    for item, label in decisions.items():
        items[item] = Outcome(label, 1.0, decided=True)
    some_label = np.empty(judgments.size, np.int64)
    some_label[judgments.item] = judgments.label
    differing = np.unique(judgments.item[judgments.label != some_label[judgments.item]])
    return Outcomes(items, [item for item in differing.tolist() if item not in decisions], competence)


def _labels(judgments: Judgments, method: Method) -> tuple[list[Outcome], Floats]:
    judgments = judgments.with_used_labels()
    verdicts, names = method(judgments), judgments.scheme.names
    rows = zip(verdicts.label.tolist(), verdicts.confidence.tolist(), verdicts.tie.tolist(), strict=True)
    return [Outcome(names[label], confidence, tie) for label, confidence, tie in rows], verdicts.competence


def _bridging(judgments: Judgments, method: Method) -> tuple[list[Outcome], Floats]:
    """Labels 1 and 2 both select a pair, so in a vote, 0 does not win by their dividing the majority."""
    outcomes, competence = _labels(judgments, method)
    selecting = np.array(judgments.scheme.names)[judgments.label] != "0"
    if method is not majority:
        return outcomes, competence
    times = 1 if judgments.times is None else judgments.times
    shares = np.bincount(judgments.item, selecting * times) / np.bincount(judgments.item, judgments.times)
    for item, outcome in _vote_among(judgments, selecting).items():
        if shares[item] > 0.5:
            outcomes[item] = outcome._replace(confidence=outcome.confidence * float(shares[item]))
    return outcomes, competence


def _vote_among(judgments: Judgments, voting: np.ndarray) -> dict[int, Outcome]:
    """The majority of some judgments, for the items that have any."""
    chosen = _labels(judgments.take(voting), majority)[0] if voting.any() else []
    return dict(zip(np.unique(judgments.item[voting]).tolist(), chosen, strict=True))


def _answers(answers: Judgments, method: Method) -> tuple[list[Outcome], Floats]:
    """The method says whether a candidate is an anaphor; those who accepted it vote on its antecedent.

    A tie claims no more than is agreed: no anaphor if the first step ties, and no antecedent if the second does.
    """
    first, competence = _labels(as_decisions(answers), method)
    second = _vote_among(answers, accepted(answers))
    outcomes = []
    for item, decision in enumerate(first):
        if decision.tie or decision.label != "accepted":
            outcomes.append(decision._replace(label=NULL))
        else:
            span = second.get(item, Outcome(NO_ANTECEDENT, 1.0))
            label = NO_ANTECEDENT if span.tie else span.label
            outcomes.append(Outcome(label, decision.confidence * span.confidence, span.tie))
    return outcomes, competence
