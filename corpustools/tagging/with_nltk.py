"""NLTK: Punkt for sentences, the treebank tokeniser, and the averaged perceptron tagger."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from nltk.tag import PerceptronTagger
from nltk.tokenize import NLTKWordTokenizer
from nltk.tokenize.punkt import PunktTokenizer

from .taggers import Tagger, Word, missing_model
from .upos import universal_tags

_INSTALL = "nltk.downloader punkt_tab averaged_perceptron_tagger_eng"
_OPENING_QUOTE = re.compile(r'(?<![^\s(\[{\'-])"(?=\S)')
_TREEBANK_SPELLING = {"“": "``", "”": "''", "—": "--", "–": "--", "…": "..."}
_BRACKETS = dict.fromkeys("([{", "-LRB-") | dict.fromkeys(")]}", "-RRB-")
_SIGNS_THAT_ARE_WORDS = {"%", "&", "'", "$"}


def load() -> Tagger:
    try:
        return _Nltk()
    except LookupError:
        raise missing_model("NLTK", _INSTALL) from None


class _Nltk:
    def __init__(self) -> None:
        self._perceptron = PerceptronTagger()
        self._tokeniser = NLTKWordTokenizer()

    @cached_property
    def _punkt(self) -> PunktTokenizer:
        try:
            return PunktTokenizer()
        except LookupError:
            raise missing_model("NLTK", _INSTALL) from None

    def analyse(self, passages: Sequence[str]) -> Iterator[list[Word]]:
        return self.tag([self._words(text) for passage in passages for text in self._punkt.tokenize(passage)])

    def _words(self, sentence: str) -> list[str]:
        # The tokeniser would rewrite a straight double quote as two characters; it leaves curly ones alone.
        return self._tokeniser.tokenize(_OPENING_QUOTE.sub("“", sentence).replace('"', "”"))

    def tag(self, sentences: Sequence[Sequence[str]]) -> Iterator[list[Word]]:
        for forms in sentences:
            words = _as_in_treebank(forms)
            tags = [_checked(word, tag) for word, tag in self._perceptron.tag(words)]
            yield list(map(Word, forms, tags, universal_tags(words, tags)))


def _as_in_treebank(forms: Sequence[str]) -> list[str]:
    """The spelling that the tagger was trained on. Straight double quotes open and close by turns."""
    words, quoted = [], False
    for form in forms:
        if form == '"':
            form, quoted = "”" if quoted else "“", not quoted
        words.append(_TREEBANK_SPELLING.get(form, form))
    return words


def _checked(word: str, tag: str) -> str:
    """The tagger takes a sign that it has never seen for a word, and an emoji must not become an antecedent."""
    if word in _BRACKETS:
        return _BRACKETS[word]
    if any(map(str.isalnum, word)) or not tag[0].isalpha() or word in _SIGNS_THAT_ARE_WORDS:
        return tag
    return "." if not word.strip(".!?") else ":" if not word.strip("-") else "SYM"
