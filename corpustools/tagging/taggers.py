"""What a tagger offers, and which there are. A new one is a module with `load`, and a line in `_MODULES`."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple, Protocol

from ..errors import UsageError

_MODULES = {"nltk": "with_nltk", "spacy": "with_spacy"}


class Word(NamedTuple):
    """`form` is spelled as the tagger saw it, with as many characters as in the source. `tag` is a Penn tag."""

    form: str
    tag: str
    upos: str


class Tagger(Protocol):
    def analyse(self, passages: Sequence[str]) -> Iterator[list[Word]]:
        """The sentences of running text. Every character but the spaces is in exactly one word."""

    def tag(self, sentences: Sequence[Sequence[str]]) -> Iterator[list[Word]]:
        """Tags for sentences that are already cut into words."""


@cache
def get_tagger(name: str) -> Tagger:
    if name not in _MODULES:
        raise UsageError(f"unknown tagger {name!r}; choose {' or '.join(_MODULES)}")
    return import_module(f".{_MODULES[name]}", __package__).load()


def missing_model(owner: str, command: str) -> UsageError:
    return UsageError(f"{owner}'s English model is not installed; run: python -m {command}")
