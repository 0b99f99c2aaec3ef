"""One-anaphora candidates: the words that `mine` finds by templates, and the word classes that resolvers share."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from .. import notes
from ..corpus import CorpusLike, as_corpus
from ..corpus.passages import addressed_rows
from ..errors import InputError
from ..files import PathLike
from ..formats.base import Wanted
from ..model.address import Address
from ..model.document import Document, Sentence, Token
from ..model.relations import ONE
from ..tables.rows import Row, Rows
from .patterns import EDGE, Word
from .rulefiles import (
    Rules,
    Statements,
    Tagset,
    Template,
    compile_tagset,
    compile_templates,
    read_statements,
    readings,
)

COLUMNS = ("doc", "anaphor", "anaphor_text", "template", "left", "right")
TAGSETS = ("penn", "c5", "c7", "upos")
_ENOUGH_KNOWN = 0.5
_FEW_TAGS = 5
_NUMERAL = ("CD", "CRD", "MC1", "NUM")


def mine(
    corpus: CorpusLike, *, templates: PathLike = "paper", tagset: PathLike | None = None, all: bool = False
) -> Rows:
    """Find one-anaphora candidates in a tagged corpus.

    Args:
        corpus: Paths, a `Corpus` or documents.
        templates: `paper`, `extended` or a file of templates.
        tagset: `c5`, `c7`, `penn`, `upos` or a file. By default it is recognised for each document.
        all: Also list the target words that match nothing, with an empty template.

    Returns:
        A table with `doc anaphor anaphor_text template left right`. The first template that matches names a row.

    Example:
        >>> corpustools.mine("english").select(["anaphor", "template"]).to_pylist()[0]
        {'anaphor': 'S01.1:12-13', 'template': 'plural'}
    """
    names = TAGSETS if tagset is None else [os.fspath(tagset)]
    tagsets = {name: read_statements(name, "tagsets") for name in names}
    statements = read_statements(os.fspath(templates), "templates")
    # Compiled once here, so that a fault in a file shows before any corpus is read.
    compiled = compile_templates(tagsets[names[0]] + statements)
    words = frozenset(word for template in compiled if template.name for word in template.pattern.words)
    if not words:
        raise InputError("this file has no template; one looks like T1: Det Adj [one]", os.fspath(templates))
    if isinstance(corpus, list | tuple) and not corpus:
        return Rows(COLUMNS, iter(()))
    miner = _Miner(statements, tagsets, words, all)
    return Rows(COLUMNS, addressed_rows(as_corpus(corpus), miner, slice(1, 2), Wanted(words=words)))


@dataclass
class _Miner:
    """Finds a document's candidates. Its statements can be sent to a worker process, and are compiled there."""

    statements: Statements
    tagsets: dict[str, Statements]
    words: frozenset[str]
    keep_unmatched: bool

    @cached_property
    def _templates(self) -> dict[str, list[Template]]:
        return {}

    def __call__(self, document: Document) -> list[Row]:
        hits = [
            (sentence, places)
            for sentence in document.sentences
            if (places := [at for at, token in enumerate(sentence.tokens) if token.form.lower() in self.words])
        ]
        if not hits:
            return []
        remedy = "--tagset takes another name or a file"
        tagset = _recognised_tagset(document, [sentence for sentence, _ in hits], self.tagsets, self.words, remedy)
        if tagset.name not in self._templates:
            self._templates[tagset.name] = compile_templates(tagset.statements + self.statements)
        return [row for sentence, places in hits for row in self._rows(document.id, sentence, places, tagset)]

    def _rows(self, doc: str, sentence: Sentence, places: list[int], tagset: Tagset) -> Iterator[Row]:
        words = [EDGE, *map(tagset.word, sentence.tokens), EDGE]
        for at in places:
            matching = (t.name for t in self._templates[tagset.name] if t.pattern.matches(words, at + 1))
            name = next(matching, "")
            notes.count(f"candidates by {tagset.name} tags" if name else "words that match no template")
            if name or self.keep_unmatched:
                address = str(Address(sentence.id, at, at + 1))
                yield doc, address, sentence.tokens[at].form, name, sentence.text(0, at), sentence.text(at + 1)


def _recognised_tagset(
    document: Document, sentences: list[Sentence], among: dict[str, Statements], words: frozenset[str], remedy: str
) -> Tagset:
    """The tagset that knows most of the neighbours' tags; those of the target `words` never count."""
    neighbours = Counter(
        (token.tag, token.upos)
        for sentence in sentences
        for token in sentence.tokens
        if token.form.lower() not in words
    )
    tagsets = [compile_tagset(name, statements) for name, statements in among.items()]
    shares = {tagset.name: _known_share(tagset, neighbours) for tagset in tagsets}
    # What the format says holds where a few odd tags are all there is to go by.
    presumed = document.tagset if neighbours.total() < _FEW_TAGS else None
    if fitting := [t for t in tagsets if shares[t.name] > _ENOUGH_KNOWN or t.name == presumed]:
        # The finer tags win over UPOS wherever they fit at all.
        return max(fitting, key=lambda t: (t.column == "tag", shares[t.name], t.name == document.tagset))
    tags = " ".join(token.tag or token.upos or "_" for token in sentences[0].tokens[:6])
    cause = f"its tags ({tags} ...) are not {' or '.join(among)}; {remedy}"
    raise InputError(cause, document.path, sentences[0].line)


def _known_share(tagset: Tagset, tags: Counter[tuple[str, str]]) -> float:
    if not tagset.knows or not tags:
        return 1.0
    column = ("tag", "upos").index(tagset.column)
    return sum(times for pair, times in tags.items() if tagset.knows(readings(pair[column])[0])) / tags.total()


class Classes:
    """One tagset's classes, such as Det and Noun. Every *one* counts as a numeral, whatever its own tag is."""

    def __init__(self, tagset: Tagset) -> None:
        self._tagset = tagset
        self._templates = compile_templates(tagset.statements + read_statements("extended", "templates"))
        self._tests = Rules.of(tagset.statements).classes
        self._names = lru_cache(50_000)(self._passed)

    def of(self, token: Token) -> frozenset[str]:
        """The token's classes. Of an ambiguity tag only the likelier half counts: `NN1-VVB` is no verb."""
        word = self._word(token)
        return self._names(word if word.form in ONE else word._replace(tags=word.tags[:1]))

    def template(self, tokens: Sequence[Token], at: int) -> str:
        """The name of the template that the *one* at `at` matches, or nothing."""
        words = [EDGE, *map(self._word, tokens), EDGE]
        return next((found.name for found in self._templates if found.pattern.matches(words, at + 1)), "")

    def _word(self, token: Token) -> Word:
        form = token.form.lower()
        return Word(form, _NUMERAL, "") if form in ONE else self._tagset.word(token)

    def _passed(self, word: Word) -> frozenset[str]:
        return frozenset(name for name, test in self._tests.items() if test(word))


def classes_of(document: Document, sentences: list[Sentence]) -> Classes:
    """The word classes of the tagset that `mine` recognises in these sentences."""
    remedy = "corpustools tag makes tags from raw text"
    return _compiled(_recognised_tagset(document, sentences, _tagsets(), frozenset(ONE), remedy))


@cache
def _tagsets() -> dict[str, Statements]:
    return {name: read_statements(name, "tagsets") for name in TAGSETS}


_compiled = cache(Classes)
