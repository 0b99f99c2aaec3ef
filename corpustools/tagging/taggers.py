"""The taggers, NLTK and spaCy. A new one is a class with the methods of `Tagger`, and a line in `_TAGGERS`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple, Protocol

from ..errors import UsageError, missing_extra
from .upos import universal_tags

_NLTK_DOWNLOAD = "nltk.downloader punkt_tab averaged_perceptron_tagger_eng"
_OPENING_QUOTE = re.compile(r'(?<![^\s(\[{\'-])"(?=\S)')
_TREEBANK_SPELLING = {"“": "``", "”": "''", "—": "--", "–": "--", "…": "..."}
_BRACKETS = dict.fromkeys("([{", "-LRB-") | dict.fromkeys(")]}", "-RRB-")
_SIGNS_THAT_ARE_WORDS = {"%", "&", "'", "$"}
_SPACY_MODEL = "en_core_web_sm"
_BATCH = 32


class Word(NamedTuple):
    """A word with its Penn and universal tags. `form` is as the tagger saw it, and as long as in the source."""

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
    if name not in _TAGGERS:
        raise UsageError(f"unknown tagger {name!r}; choose {' or '.join(_TAGGERS)}")
    return _TAGGERS[name]()


def _missing_model(owner: str, command: str) -> UsageError:
    return UsageError(f"{owner}'s English model is not installed; run: python -m {command}")


class _Nltk:
    """Punkt for sentences, the treebank tokeniser, and the averaged perceptron tagger."""

    def __init__(self) -> None:
        from nltk import NLTKWordTokenizer, PerceptronTagger

        try:
            self._perceptron = PerceptronTagger()
        except LookupError:
            raise _missing_model("NLTK", _NLTK_DOWNLOAD) from None
        self._tokeniser = NLTKWordTokenizer()

    @cached_property
    def _punkt(self) -> Any:
        from nltk.tokenize.punkt import PunktTokenizer

        try:
            return PunktTokenizer()
        except LookupError:
            raise _missing_model("NLTK", _NLTK_DOWNLOAD) from None

    def analyse(self, passages: Sequence[str]) -> Iterator[list[Word]]:
        return self.tag([self._words(text) for passage in passages for text in self._punkt.tokenize(passage)])

    def _words(self, sentence: str) -> list[str]:
        # The tokeniser would rewrite a straight double quote as two characters; it leaves curly ones alone.
        return self._tokeniser.tokenize(_OPENING_QUOTE.sub("“", sentence).replace('"', "”"))

    def tag(self, sentences: Sequence[Sequence[str]]) -> Iterator[list[Word]]:
        for forms in sentences:
            words = _as_in_treebank(forms)
            tags = [_corrected(word, tag) for word, tag in self._perceptron.tag(words)]
            yield list(map(Word, forms, tags, universal_tags(words, tags)))


def _as_in_treebank(forms: Sequence[str]) -> list[str]:
    """The spelling that the tagger was trained on. Straight double quotes open and close by turns."""
    words, quoted = [], False
    for form in forms:
        if form == '"':
            form, quoted = "”" if quoted else "“", not quoted
        words.append(_TREEBANK_SPELLING.get(form, form))
    return words


def _corrected(word: str, tag: str) -> str:
    """The tag, corrected for signs that the tagger takes for words: an emoji must not become an antecedent."""
    if word in _BRACKETS:
        return _BRACKETS[word]
    if any(map(str.isalnum, word)) or not tag[0].isalpha() or word in _SIGNS_THAT_ARE_WORDS:
        return tag
    return "." if not word.strip(".!?") else ":" if not word.strip("-") else "SYM"


class _Spacy:
    """spaCy's small English pipeline. Its parser finds the sentences and helps with the universal tags."""

    def __init__(self) -> None:
        try:
            import spacy
        except ImportError:
            raise missing_extra("spacy", "--tagger spacy") from None
        try:
            self._pipeline = spacy.load(_SPACY_MODEL, exclude=["ner", "lemmatizer"])
        except OSError:
            raise _missing_model("spaCy", f"spacy download {_SPACY_MODEL}") from None

    def analyse(self, passages: Sequence[str]) -> Iterator[list[Word]]:
        for parsed in self._pipeline.pipe(passages, batch_size=_BATCH):
            yield from map(_words, parsed.sents)

    def tag(self, sentences: Sequence[Sequence[str]]) -> Iterator[list[Word]]:
        from spacy.tokens import Doc

        docs = (
            Doc(self._pipeline.vocab, list(forms), sent_starts=[at == 0 for at in range(len(forms))])
            for forms in sentences
        )
        return map(_words, self._pipeline.pipe(docs, batch_size=_BATCH))


def _words(tokens: Iterable[Any]) -> list[Word]:
    return [Word(token.text, token.tag_, token.pos_) for token in tokens]


_TAGGERS: dict[str, type[Tagger]] = {"nltk": _Nltk, "spacy": _Spacy}
