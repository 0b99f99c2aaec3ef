"""Resolvers that need no training. Each gives an anaphor one antecedent, or else `[NULL]`."""

from collections.abc import Callable, Sequence

import numpy as np

from ...errors import InputError
from ...model.address import NULL
from .questions import Floats, Pieces, Question
from .syntax import Tree

Choose = Callable[[Tree, Pieces, list[Pieces]], Pieces | None]


def always_null(tree: Tree, anaphor: Pieces, candidates: list[Pieces]) -> None:
    return None


def nearest_noun(tree: Tree, anaphor: Pieces, candidates: list[Pieces]) -> Pieces | None:
    """The last candidate before the anaphor, even in an earlier sentence."""
    return max((candidate for candidate in candidates if candidate < anaphor), default=None)


def syntactic_dependent(tree: Tree, anaphor: Pieces, candidates: list[Pieces]) -> Pieces | None:
    """The nearest candidate that modifies the anaphor: 家 in 家の屋根, *house* in *the roof of the house*.

    Coordination and apposition are no modification.
    """
    head = tree.unit(anaphor).number
    modifiers = [
        (abs(unit.number - head), candidate)
        for candidate in candidates
        if (unit := tree.unit(candidate)).parent == head
        and unit.link.partition(":")[0] in ("D", "nmod", "compound")
    ]
    return min(modifiers)[1] if modifiers else None


BASELINES: dict[str, Choose] = {"null": always_null, "nearest": nearest_noun, "dependent": syntactic_dependent}


def baseline_scores(choose: Choose, questions: Sequence[Question]) -> Floats:
    """1 for the pair that is chosen and 0 for the others, for each question's pairs in turn."""
    scores: list[bool] = []
    for question in questions:
        document, tree = question.document, Tree.of(question.document)
        if choose is syntactic_dependent and not tree.is_parsed:
            raise InputError(f"this baseline needs dependencies, and {document.id} has none", document.path)
        candidates: dict[Pieces, list[Pieces]] = {anaphor: [] for anaphor, _ in question.pairs}
        for anaphor, other in question.pairs:
            if not isinstance(other, str):
                candidates[anaphor].append(other)
        chosen = {anaphor: choose(tree, anaphor, listed) or NULL for anaphor, listed in candidates.items()}
        scores += [chosen[anaphor] == other for anaphor, other in question.pairs]
    return np.array(scores, dtype=np.float64)
