"""The one-anaphora paper's two steps: is the candidate an anaphor, and which span is its antecedent."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from ..judgments import NO_ANTECEDENT, SET_SEPARATOR, Judgments, accepted, as_decisions, decision_name
from ..model.address import NULL, is_address, parse_address
from .figures import ReliabilityData

Gold = Mapping[int, str]


def anaphor_step(answers: Judgments, gold: Gold | None) -> tuple[ReliabilityData, Gold | None]:
    """Over all candidates."""
    decisions = None if gold is None else {item: decision_name(answer) for item, answer in gold.items()}
    return ReliabilityData(as_decisions(answers), "nominal"), decisions


def antecedent_step(answers: Judgments, level: str, gold: Gold | None) -> tuple[ReliabilityData, Gold | None]:
    """Over the candidates that two annotators or more accepted, and only their answers."""
    accepting = accepted(answers)
    asked = np.bincount(answers.item[accepting], minlength=answers.size) > 1
    judgments = replace(answers.take(accepting & asked[answers.item]), warnings=())
    renumbered = np.cumsum(asked) - 1
    if gold is not None:
        gold = {int(renumbered[item]): answer for item, answer in gold.items() if asked[item] and answer != NULL}
    return ReliabilityData(judgments.with_used_labels(), level), gold


def disagreements(study: ReliabilityData) -> dict[str, int]:
    """The anaphors whose antecedents differ only in their boundaries, and those that differ otherwise."""
    counts, names = study.counts, study.judgments.scheme.names
    answers = np.split(counts.label, np.cumsum(np.bincount(counts.item))[:-1])
    disputed = [[names[label] for label in labels] for labels in answers if len(labels) > 1]
    boundary = sum(all(_same_but_for_boundaries(*two) for two in combinations(given, 2)) for given in disputed)
    return {"boundary_disagreements": boundary, "other_disagreements": len(disputed) - boundary}


def _same_but_for_boundaries(one: str, other: str) -> bool:
    """Each antecedent on either side shares a word with one on the other: *the red kettle* and *kettle*."""
    first, second = one.split(SET_SEPARATOR), other.split(SET_SEPARATOR)
    sides = ((first, second), (second, first))
    return all(any(_overlap(mine, theirs) for theirs in rest) for own, rest in sides for mine in own)


def _overlap(one: str, other: str) -> bool:
    if NO_ANTECEDENT in (one, other) or not (is_address(one) and is_address(other)):
        return one == other
    pieces = product(parse_address(one), parse_address(other))
    return any(a == b or (a.sentence == b.sentence and a.start < b.end and b.start < a.end) for a, b in pieces)
