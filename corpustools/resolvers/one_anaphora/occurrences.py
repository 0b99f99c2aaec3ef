"""Each *one* in its window. That is all that a resolver sees: forms, and the other words' classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...candidates.word_classes import Classes, classes_of
from ...corpus.passages import WINDOW
from ...model.address import Address
from ...model.document import Document, Sentence
from ...model.relations import ONE

HYPHENS = ("-", "‐", "‑")


class Word(NamedTuple):
    """`text` is as written and `form` in lower case. `sentence` is an id, and `place` counts from 0 in it."""

    text: str
    form: str
    after: str
    classes: frozenset[str]
    sentence: str
    place: int

    def is_a(self, *classes: str) -> bool:
        return not self.classes.isdisjoint(classes)


EDGE = Word("", "", "", frozenset({"Edge"}), "", 0)


@dataclass(frozen=True, eq=False)
class Occurrence:
    """`words` are those of the window, and `at` is the *one* among them. `template` is that of `extended`, if any.

    It is `made` if the text has a noun in its place.
    """

    doc: str
    words: tuple[Word, ...]
    at: int
    template: str
    made: bool = False

    def beside(self, at: int, steps: int) -> Word:
        """The word so many steps to the right of another, or `EDGE` beyond their sentence."""
        to = at + steps
        inside = 0 <= to < len(self.words) and self.words[to].place == self.words[at].place + steps
        return self.words[to] if inside and self.words[to].sentence == self.words[at].sentence else EDGE

    def address(self, span: range) -> str:
        first = self.words[span.start]
        return str(Address(first.sentence, first.place, first.place + len(span)))

    def text(self, span: range) -> str:
        return "".join(self.words[at].text + self.words[at].after for at in span).strip()

    @property
    def span(self) -> range:
        return range(self.at, self.at + 1)

    @property
    def anaphor(self) -> str:
        return self.address(self.span)

    @property
    def sentence(self) -> range:
        return range(self.at - self.words[self.at].place, len(self.words))

    def sentences_back(self, at: int) -> int:
        return sum(word.place == 0 for word in self.words[at + 1 :])

    @cached_property
    def nouns(self) -> tuple[int, ...]:
        """What the antecedent's head could be: any noun but those that modify *one*, as in "a steel one"."""
        first = self.at
        while self.template and self.beside(first, -1).is_a("Noun", "Name"):
            first -= 1
        return tuple(
            at
            for at, word in enumerate(self.words)
            if word.is_a("Noun", "Name") and not first <= at <= self.at and any(map(str.isalpha, word.form))
        )


def occurrences(document: Document) -> list[Occurrence]:
    hits = [
        (number, at)
        for number, sentence in enumerate(document.sentences)
        for at, token in enumerate(sentence.tokens)
        if token.form.lower() in ONE
    ]
    if not hits:
        return []
    classes = classes_of(document, [document.sentences[number] for number, _ in hits])
    return [occurrence(document.id, window(document, number), at, classes) for number, at in hits]


def window(document: Document, number: int) -> tuple[Sentence, ...]:
    return document.sentences[max(number - WINDOW, 0) : number + 1]


def occurrence(doc: str, sentences: Sequence[Sentence], at: int, classes: Classes) -> Occurrence:
    """That of the token `at` of the last sentence."""
    words = tuple(
        Word(token.form, token.form.lower(), token.after, classes.of(token), sentence.id, place)
        for sentence in sentences
        for place, token in enumerate(sentence.tokens)
    )
    tokens = sentences[-1].tokens
    return Occurrence(doc, words, len(words) - len(tokens) + at, classes.template(tokens, at))
