"""The paper's conditions on words with UPOS and Universal Dependencies, each as a predicate. Made for English."""

from typing import NamedTuple

from .. import notes
from ..model.document import Document, Piece, Token

_NOUNS = ("NOUN", "PROPN", "PRON", "NUM")


class Word(NamedTuple):
    """A token. `following` is the next in its sentence."""

    pieces: tuple[Piece, ...]
    token: Token
    has_copula: bool
    following: Token | None

    def is_noun(self) -> bool:
        """*roof*, *Kyoto*, *it* and *three* are nouns; *red* and *the* are not."""
        return self.token.upos in _NOUNS

    def is_nominal_predicate(self) -> bool:
        """The predicate of a copula: *baker* in "She is a baker"."""
        return self.has_copula

    def is_inside_compound(self) -> bool:
        """Not the head of its compound or name: *tile* in "tile roof", *Smith* in "Ann Smith".

        Without dependencies, the tail stands for the head.
        """
        if self.token.deprel:
            return self.token.deprel.partition(":")[0] in ("compound", "flat", "fixed", "goeswith")
        return all(token and token.upos in ("NOUN", "PROPN") for token in (self.token, self.following))

    def is_numeral(self) -> bool:
        """*three*, *1984*."""
        return self.token.upos == "NUM"

    def is_formal_noun(self) -> bool:
        """A noun in form only, that is, a pronoun: *it*, *this*, *something*."""
        return self.token.upos == "PRON"


def words_of(document: Document) -> list[Word]:
    words = []
    for index, sentence in enumerate(document.sentences):
        tokens = sentence.tokens
        predicates = {token.head for token in tokens if token.deprel.partition(":")[0] == "cop"}
        for at, (token, following) in enumerate(zip(tokens, (*tokens[1:], None), strict=False)):
            words.append(Word((Piece(index, at, at + 1),), token, at in predicates, following))
    if not any(word.token.deprel for word in words):
        notes.count("documents without dependencies, in which no nominal predicate is found")
    return words
