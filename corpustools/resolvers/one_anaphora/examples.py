"""Labelled occurrences, and the questions that a network is asked about them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from ...model.address import is_address, parse_address
from .occurrences import Occurrence
from .phrases import Phrase


@dataclass(frozen=True)
class Example:
    """`antecedents` are as gold has them, and `None` for no anaphor."""

    one: Occurrence
    antecedents: frozenset[str] | None

    @property
    def is_anaphor(self) -> bool:
        return self.antecedents is not None

    @property
    def heads(self) -> list[int]:
        """The nouns that head the antecedents."""
        found = (_head(self.one, address) for address in self.antecedents or () if is_address(address))
        return sorted({head for head in found if head is not None})

    @property
    def is_reachable(self) -> bool:
        """Whether selection can get it right: it has no antecedent, or one with a noun in the window."""
        return self.is_anaphor and bool(self.heads or not self.antecedents)


def _head(one: Occurrence, address: str) -> int | None:
    pieces = parse_address(address)
    inside = [
        Phrase(one, at, at)
        for at in one.nouns
        if any(p.sentence == one.words[at].sentence and p.start <= one.words[at].place < p.end for p in pieces)
    ]
    whole = (noun.head for noun in inside if noun.is_whole and not noun.after().is_a("Genitive"))
    return next(whole, inside[-1].head if inside else None)


@dataclass(frozen=True)
class Question:
    """Which of some words, if any? A network gives a logit for none and then one for each of the `options`.

    Detection's one option is the *one* itself. `right` are the right answers, by their place among the logits.
    """

    one: Occurrence
    options: tuple[int, ...]
    right: tuple[int, ...] = ()
    terms = 1

    @property
    def detects(self) -> bool:
        return self.options == (self.one.at,)

    @property
    def context(self) -> range:
        return self.one.sentence if self.detects else range(len(self.one.words))

    @property
    def length(self) -> int:
        return len(self.context)


def detection_questions(examples: Sequence[Example]) -> list[Question]:
    return [Question(example.one, (example.one.at,), (int(example.is_anaphor),)) for example in examples]


def selection_questions(examples: Sequence[Example], together: bool) -> list[Question]:
    """A question for each noun, as in the paper, or one for all nouns of a window `together`."""
    questions = []
    for example in (example for example in examples if example.is_reachable):
        heads = example.heads
        for options in groups(example.one, together):
            right = tuple(place for place, at in enumerate(options, 1) if at in heads)
            questions.append(Question(example.one, options, right or (0,)))
    return questions


def groups(one: Occurrence, together: bool) -> list[tuple[int, ...]]:
    return [one.nouns] if together and one.nouns else [(at,) for at in one.nouns]


def balanced(questions: Sequence[Question], seed: int) -> list[Question]:
    """The positive ones, and at most as many of the others."""
    positive = [question for question in questions if question.right != (0,)]
    negative = [question for question in questions if question.right == (0,)]
    return positive + random.Random(seed).sample(negative, min(len(negative), len(positive)))
