"""Dividing the examples by document."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ... import notes
from ...errors import InputError
from .examples import Example

_DEV_PARTS = 8  # an eighth of four fifths: the paper's 70/10/20


class Fold(NamedTuple):
    train: list[Example]
    dev: list[Example]
    test: list[Example]


def held_out_documents(examples: Sequence[Example], folds: int, seed: int) -> list[set[str]]:
    having = len({example.one.doc for example in examples if example.heads})
    if having < folds:
        cause = f"--folds {folds} needs as many documents with an antecedent, and there are {having}"
        raise InputError(f"{cause}; ask for fewer, or for none")
    return _dealt(examples, folds, seed)


def fold(
    examples: Sequence[Example], held_out: set[str], made: Sequence[Example], augment: int, dev: bool, seed: int
) -> Fold:
    """At most `augment` of the `made` examples join the training data, none from a test or a dev document."""
    rest = [example for example in examples if example.one.doc not in held_out]
    watched = _dev_documents(rest, seed) if dev else set()
    closed = held_out | watched
    return Fold(
        [example for example in rest if example.one.doc not in watched]
        + [example for example in made if example.one.doc not in closed][:augment],
        [example for example in rest if example.one.doc in watched],
        [example for example in examples if example.one.doc in held_out],
    )


def _dev_documents(examples: Sequence[Example], seed: int) -> set[str]:
    having = {example.one.doc for example in examples if example.heads}
    if len(having) < 2:
        notes.remark("only one document with an antecedent is there to train on, so it also picks the epoch")
        return set()
    return random.Random(seed).choice([part for part in _dealt(examples, _DEV_PARTS, seed) if part & having])


def _dealt(examples: Sequence[Example], number: int, seed: int) -> list[set[str]]:
    """Parts with about as many antecedents each, then anaphors, then occurrences."""
    sizes = Counter(example.one.doc for example in examples)
    anaphors = Counter(example.one.doc for example in examples if example.is_anaphor)
    linked = Counter(example.one.doc for example in examples if example.heads)
    order = random.Random(seed).sample(sorted(sizes), len(sizes))
    parts: list[set[str]] = [set() for _ in range(number)]
    placed: set[str] = set()
    for weights in (linked, anaphors, sizes):
        loads = [sum(weights[doc] for doc in part) for part in parts]
        for doc in sorted((doc for doc in order if weights[doc] and doc not in placed), key=lambda d: -weights[d]):
            lightest = loads.index(min(loads))
            parts[lightest].add(doc)
            loads[lightest] += weights[doc]
            placed.add(doc)
    return parts
