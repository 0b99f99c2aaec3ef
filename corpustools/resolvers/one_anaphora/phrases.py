"""Noun phrases, as far as word classes show them without a parser."""

from dataclasses import dataclass
from functools import lru_cache

from .occurrences import HYPHENS, Occurrence, Word

_IRREGULAR = {
    "children": "child",
    "feet": "foot",
    "geese": "goose",
    "knives": "knife",
    "leaves": "leaf",
    "lives": "life",
    "men": "man",
    "mice": "mouse",
    "people": "person",
    "shelves": "shelf",
    "teeth": "tooth",
    "wives": "wife",
    "women": "woman",
}
_BE = frozenset({"am", "are", "be", "been", "being", "is", "was", "were", "become", "becomes", "became"})
_SHORT_BE = frozenset(mark + rest for mark in ("'", "’", "") for rest in ("m", "re", "s"))


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


@lru_cache(10_000)
def spellings(form: str) -> set[str]:
    """A noun, and what its other number might be: *ponies* gives *pony*, but also *ponie*."""
    found = {form, *(other for pair in _IRREGULAR.items() if form in pair for other in pair)}
    if len(found) > 1:
        return found
    if form.endswith("s") and not form.endswith(("ss", "us", "is")):
        found.add(form[:-1])
        if form.endswith("ies"):
            found.add(form[:-3] + "y")
        elif form.endswith(("ses", "xes", "ches", "shes", "oes")):
            found.add(form[:-2])
    elif form.endswith("y") and form[-2:-1] not in "aeiou":
        found.add(form[:-1] + "ies")
    else:
        found.add(form + ("es" if form.endswith(("s", "x", "ch", "sh")) else "s"))
    return found


def same_noun(one: Word, other: Word) -> bool:
    return one.form in spellings(other.form) or other.form in spellings(one.form)


def is_copula(word: Word) -> bool:
    return word.form in _BE or (word.form in _SHORT_BE and word.is_a("Verb"))


@dataclass(frozen=True)
class Phrase:
    """From a determiner, or else the first modifier, to the head: "the very old bus stop"."""

    window: Occurrence
    start: int
    head: int

    @classmethod
    def ending_at(cls, window: Occurrence, head: int) -> "Phrase":
        start = head
        while _modifies(window, start):
            start -= 1
        return cls(window, start - window.beside(start, -1).is_a("Det", "Genitive"), head)

    @property
    def determiner(self) -> str:
        first = self.window.words[self.start]
        return first.form if self.start < self.head and first.is_a("Det", "Genitive") else ""

    @property
    def modifiers(self) -> tuple[Word, ...]:
        return self.window.words[self.start + bool(self.determiner) : self.head]

    def before(self, steps: int = 1) -> Word:
        return self.window.beside(self.start, -steps)

    def after(self, steps: int = 1) -> Word:
        return self.window.beside(self.head, steps)

    def has(self, *classes: str) -> bool:
        return any(word.is_a(*classes) for word in self.modifiers)

    @property
    def is_whole(self) -> bool:
        """Whether the noun heads its phrase, which *bus* in "bus stop" does not."""
        return not self.after().is_a("Noun", "Name") and not (
            self.after().form in HYPHENS and not self.window.words[self.head].after
        )

    @property
    def is_subject(self) -> bool:
        return not self.before().is_a("Prep") and self.after(1 + self.after().is_a("Adv")).is_a("Finite")

    @property
    def copula(self) -> int | None:
        """Where the verb stands whose predicate this is: *was* in "it was not a good one"."""
        steps = 1
        while self.before(steps).is_a("Adv") or self.before(steps).form in ("not", "n't", "n’t"):
            steps += 1
        return self.start - steps if is_copula(self.before(steps)) else None


def _modifies(window: Occurrence, start: int) -> bool:
    """Whether the word before `start` belongs to the phrase that goes on from there."""
    word, following, earlier = (window.beside(start, steps) for steps in (-1, 0, -2))
    if word.is_a("Det"):
        return earlier.is_a("Det") and word.form != "that"  # C5's "the same one"
    if word.is_a("Noun", "Name"):
        return not following.is_a("Adj", "Number") or following.form in ("one", "ones")
    if word.is_a("Part"):
        return earlier.is_a("Det", "Adj", "Prep", "Genitive") or earlier.form in HYPHENS
    if word.is_a("Adv"):
        return following.is_a("Adj", "Part") and earlier.is_a("Det", "Adv")
    if word.form in (",", "and"):
        return following.is_a("Adj") and earlier.is_a("Adj")
    return word.is_a("Adj", "Number") or (word.form in HYPHENS and not earlier.is_a("Edge", "Punct"))


def subject_before(window: Occurrence, verb: int) -> int | None:
    """The head of a verb's subject: *line* in "the line between order and chaos has been"."""
    at, found = verb, None
    while window.beside(at, -1).is_a("Verb", "Adv") or window.beside(at, -1).form in ("to", "not", "n't"):
        at -= 1
    while (word := window.beside(at, -1)).text and (found is None or not word.is_a("Finite", "Punct")):
        at -= 1
        if word.is_a("Noun", "Name", "Pronoun") or word.form in ("this", "that", "these", "those", "who"):
            phrase = Phrase(window, at, at) if word.is_a("Pronoun") else Phrase.ending_at(window, at)
            found, at = at, phrase.start
            if not phrase.before().is_a("Prep", "Conj", "Part") or phrase.before(2).is_a("Edge", "Punct"):
                break
    return found


def extent(window: Occurrence, head: int) -> range:
    """The noun with the earlier parts of its compound ("bus stop"), unless *one* has a noun of its own."""
    start = head
    if not Phrase.ending_at(window, window.at).has("Noun", "Name"):
        while True:
            steps = 2 if window.beside(start, -1).form in HYPHENS and not window.beside(start, -1).after else 1
            part = window.beside(start, -steps)
            if not part.is_a("Noun") or part.is_a("Plural", "Adj"):
                break
            start -= steps
    return range(start, head + 1)
