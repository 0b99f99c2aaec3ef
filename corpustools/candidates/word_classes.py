"""What `mine` knows of a document's tags, for the resolvers: the word classes and the `extended` templates."""

from collections.abc import Sequence
from functools import cache, lru_cache

from ..errors import InputError
from ..model.document import Document, Sentence, Token
from ..model.relations import ONE
from .mining import TAGSETS, recognised_tagset
from .patterns import EDGE, Word
from .rulefiles import Rules, Statements, Tagset, compile_templates, read_statements

_NUMERAL = ("CD", "CRD", "MC1", "NUM")


class Classes:
    """One tagset's classes, such as Det and Noun. Every *one* counts as a numeral, whatever its own tag is."""

    def __init__(self, tagset: Tagset) -> None:
        self._tagset = tagset
        self._templates = compile_templates(tagset.statements + read_statements("extended", "templates"))
        self._tests = Rules.of(tagset.statements).classes
        self._names = lru_cache(50_000)(self._passed)

    def of(self, token: Token) -> frozenset[str]:
        """Of an ambiguity tag, only the likelier half counts here: `NN1-VVB` is a noun and no verb."""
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
    """Those of the tagset that `mine` recognises in these sentences."""
    try:
        return _compiled(recognised_tagset(document, sentences, _tagsets(), frozenset(ONE)))
    except InputError as error:
        cause = f"{error.cause.rpartition('; --tagset')[0]}; corpustools tag makes tags from raw text"
        raise InputError(cause, error.path, error.line) from None


@cache
def _tagsets() -> dict[str, Statements]:
    return {name: read_statements(name, "tagsets") for name in TAGSETS}


_compiled = cache(Classes)
