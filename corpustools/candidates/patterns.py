"""The token-pattern language: tests on one token, and sequences of them around a target word.

docs/templates.md describes it for users.
"""

import fnmatch
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple


class Word(NamedTuple):
    """What a test sees of a token: its form in lower case, every reading of its tag, and its features."""

    form: str
    tags: tuple[str, ...]
    features: str


EDGE = Word("", ("",), "edge")
"""Stands before a sentence's first token and after its last."""

Test = Callable[[Word], bool]
Classes = Mapping[str, Test]

_ATOM = re.compile(r'"(?:[^"]|"")+"|<[^<>]+>|\{[^{}]+\}|[\^$]|[\w\'’-]+')
_ELEMENT = re.compile(rf"\s*(?:(\()|(\))([?*+]?)|(!?(?:{_ATOM.pattern})(?:[|&]!?(?:{_ATOM.pattern}))*)([?*+]?))")
_TARGET = re.compile(r'((?:"[^"]*"|<[^<>]*>|[^\[\]])*+)\[([^\[\]]+)\](.*)')
_DEEPEST = 6  # matching takes about twice as long for each repeated group inside another
_TERM = re.compile(rf"\s*([|&]?)\s*(!?)({_ATOM.pattern})\s*")


def parse_test(text: str, classes: Classes) -> Test:
    """The test in `text`: alternatives joined by `|`, of conditions joined by `&`. Raises `ValueError`."""
    alternatives: list[list[tuple[Test, bool]]] = []
    at = 0
    while at < len(text) or not alternatives:
        term = _TERM.match(text, at)
        if not term or bool(term[1]) != bool(alternatives):
            raise ValueError(f"cannot read {text[at:].strip()!r}; join tests with | or &")
        if term[1] != "&":
            alternatives.append([])
        alternatives[-1].append((_atom(term[3], classes), not term[2]))
        at = term.end()
    return lambda word: any(all(test(word) == wanted for test, wanted in terms) for terms in alternatives)


def _atom(text: str, classes: Classes) -> Test:
    if text in ("^", "$"):
        return lambda word: word is EDGE
    if text == "_":
        return lambda word: word is not EDGE
    if text[0] in '<"' and re.search(r"\w[|,]\w", text):
        raise ValueError(f"in {text}, list the alternatives with spaces between them")
    if text[0] == "{" and not all("=" in feature for feature in text.split()):
        raise ValueError(f"{text} is no feature such as {{Number=Plur}}; to repeat a test, use ? * or +")
    if text[0] == "<":
        tag = one_of(text[1:-1].upper())
        return lambda word: word is not EDGE and any(map(tag, word.tags))
    if text[0] == "{":
        features = set(text[1:-1].split())
        return lambda word: not features.isdisjoint(word.features.split("|"))
    if text[0].isupper():
        if text not in classes:
            raise ValueError(f"neither this file nor the tagset has a class {text}; write a tag as <{text}>")
        return classes[text]
    if text.capitalize() in classes:
        raise ValueError(f'write the class as {text.capitalize()}, or the word as "{text}"')
    form = one_of((text[1:-1].replace('""', '"') if text[0] == '"' else text).lower())
    return lambda word: word is not EDGE and form(word.form)


def atoms(text: str) -> list[str]:
    """The single tests of a test or a pattern, as they are written."""
    return _ATOM.findall(text)


def one_of(listed: str) -> Callable[[str], bool]:
    """A test for any of the strings in `listed`, in which `*` stands for any characters."""
    globs = [fnmatch.translate(re.sub(r"([?\[])", r"[\1]", item)) for item in listed.split()]
    pattern = re.compile("|".join(globs) or "(?!)")
    return lambda text: pattern.match(text) is not None


@dataclass(frozen=True)
class Step:
    """One test, or a group of steps in the order of matching, with `?`, `*`, `+` or no repetition."""

    body: "Test | tuple[Step, ...]"
    repeat: str


@dataclass(frozen=True)
class Pattern:
    """A target word, known by its form alone, and the steps that are matched outwards from it on both sides."""

    words: frozenset[str]
    left: tuple[Step, ...]
    right: tuple[Step, ...]

    def matches(self, sentence: Sequence[Word], at: int) -> bool:
        """Whether the word at `at` is a target in this context. `sentence` has an `EDGE` at either end."""
        return (
            sentence[at].form in self.words
            and bool(_reach(self.left, sentence, {at}, -1))
            and bool(_reach(self.right, sentence, {at}, 1))
        )


def parse_pattern(text: str, classes: Classes) -> Pattern:
    """The pattern in a text such as `Det Adj+ [one]`. Raises `ValueError`."""
    parts = _TARGET.fullmatch(text)
    if not parts:
        raise ValueError("a template needs its target word in square brackets, as in Det Adj [one]")
    words = frozenset(parts[2].lower().replace("|", " ").split())
    if re.search(r'[*"<]', parts[2]):
        raise ValueError("the target is a plain word, or several, as in [one|ones]")
    return Pattern(words, _steps(parts[1], classes, backwards=True), _steps(parts[3], classes, backwards=False))


def _steps(text: str, classes: Classes, *, backwards: bool) -> tuple[Step, ...]:
    def closed(steps: list[Step]) -> tuple[Step, ...]:
        return tuple(reversed(steps) if backwards else steps)

    groups: list[list[Step]] = [[]]
    at, text = 0, text.rstrip()
    while at < len(text):
        element = _ELEMENT.match(text, at)
        if not element or (element[2] and len(groups) == 1):
            raise ValueError(
                f"cannot read {text[at:].strip()!r}; put punctuation in quotes, and no space by | or &"
            )
        if element[1]:
            groups.append([])
            if len(groups) - 1 > _DEEPEST:
                raise ValueError(f"round brackets are nested more than {_DEEPEST} deep")
        elif element[2]:
            inner = closed(groups.pop())
            groups[-1].append(Step(inner, element[3]))
        else:
            groups[-1].append(Step(lru_cache(4096)(parse_test(element[4], classes)), element[5]))
        at = element.end()
    if len(groups) > 1:
        raise ValueError("a round bracket is never closed")
    return closed(groups[0])


def _reach(steps: tuple[Step, ...], sentence: Sequence[Word], places: set[int], direction: int) -> set[int]:
    """The places at which the steps can end, from any of `places`. Sets keep this linear in the sentence."""
    for step in steps:
        reached = _once(step, sentence, places, direction)
        fresh = reached
        while fresh and step.repeat in ("*", "+"):
            fresh = _once(step, sentence, fresh, direction) - reached
            reached |= fresh
        places = reached | places if step.repeat in ("?", "*") else reached
        if not places:
            break
    return places


def _once(step: Step, sentence: Sequence[Word], places: set[int], direction: int) -> set[int]:
    if isinstance(step.body, tuple):
        return set(_reach(step.body, sentence, places, direction))
    return {to for at in places if 0 <= (to := at + direction) < len(sentence) and step.body(sentence[to])}
