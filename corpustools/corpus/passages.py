"""Looking addresses up in a corpus, and checking a table's texts against it."""

import functools
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from .. import notes
from ..formats.base import Wanted
from ..model.address import Address, is_address, parse_address
from ..model.document import Document, Sentence, Token
from .addressed import fits_two_sentences
from .stream import Corpus

if TYPE_CHECKING:
    from ..tables.table import Table

WINDOW = 2
"""An antecedent of *one* lies in the anaphor's sentence or at most this many before it."""


class Passage(NamedTuple):
    """A sentence, with its document's id and its place there, from 0. Its tokens have forms and spacing only."""

    doc: str
    position: int
    sentence: Sentence
    path: str


@dataclass(frozen=True)
class Passages:
    """Some sentences of a corpus by their ids. An address that is not there raises `ValueError`."""

    by_id: dict[str, Passage]
    partial: bool = False
    """Whether documents were left out, so that a sentence that is missing need be no fault."""

    @classmethod
    def find(cls, corpus: Corpus, sentence_ids: Iterable[str]) -> "Passages":
        wanted = frozenset(sentence_ids)
        found = corpus.map(functools.partial(passages_in, wanted), Wanted(sentences=wanted))
        return replace(cls.of(chain.from_iterable(found)), partial=corpus.left_out)

    @classmethod
    def of(cls, passages: Iterable[Passage]) -> "Passages":
        by_id: dict[str, Passage] = {}
        for passage in passages:
            first = by_id.setdefault(passage.sentence.id, passage)
            if first is not passage:
                places = ((found.path, found.sentence.line) for found in (first, passage))
                raise fits_two_sentences(passage.sentence.id, *places)
        return cls(by_id)

    def was_read(self, sentence: str) -> bool:
        return not self.partial or sentence in self.by_id

    def rows_read(self, anaphors: list[str]) -> list[int]:
        """The rows of a table but those that `--docs` or `--skip-bad` leaves out, which are counted."""
        read = {anaphor for anaphor in set(anaphors) if self.was_read(parse_address(anaphor)[0].sentence)}
        kept = [row for row, anaphor in enumerate(anaphors) if anaphor in read]
        notes.count("rows left out, their document not being read", len(anaphors) - len(kept))
        return kept

    def passage(self, piece: Address) -> Passage:
        found = self.by_id.get(piece.sentence)
        if found is None:
            hint = " in the documents that were read" if self.partial else ""
            raise ValueError(f"the corpus has no sentence {piece.sentence}{hint}")
        if not 0 <= piece.start <= piece.end <= len(found.sentence.tokens):
            raise ValueError(f"{piece} is out of range: the sentence has {len(found.sentence.tokens)} tokens")
        return found

    def text(self, pieces: Iterable[Address]) -> str:
        return " ".join(self.passage(piece).sentence.text(piece.start, piece.end) for piece in pieces)

    def distance(self, anaphor: Address, antecedent: Address) -> int:
        """How many sentences the antecedent lies before the anaphor."""
        here, there = self.passage(anaphor), self.passage(antecedent)
        if here.doc != there.doc:
            raise ValueError(f"{antecedent} is in another document than its anaphor")
        return here.position - there.position

    def checked_links(
        self, table: "Table", anaphors: list[str], antecedents: list[str]
    ) -> tuple[list[str], list[str]]:
        """The texts of both ends of each row, which must lie in one document."""
        texts = (
            self.checked_texts(table, "anaphor", anaphors),
            self.checked_texts(table, "antecedent", antecedents),
        )
        in_text = filter(is_address, {*anaphors, *antecedents})
        docs = {address: self.passage(parse_address(address)[0]).doc for address in in_text}
        for row, (anaphor, antecedent) in enumerate(zip(anaphors, antecedents, strict=True)):
            if docs.get(antecedent, docs[anaphor]) != docs[anaphor]:
                raise table.error(row, f"{antecedent} is in another document than its anaphor")
        return texts

    def checked_texts(self, table: "Table", column: str, addresses: list[str]) -> list[str]:
        """The text at each address of a column. An error if it is not there, or the table says otherwise."""
        texts: dict[tuple[str, str], str] = {}
        stated = table.cells(f"{column}_text") if table.find(f"{column}_text") else [""] * len(table)
        keys = list(zip(addresses, stated, strict=True))
        for row, key in enumerate(keys):
            if key not in texts:
                try:
                    texts[key] = self.checked_text(*key)
                except ValueError as error:
                    raise table.error(row, f"{column}: {error}") from None
        return [texts[key] for key in keys]

    def checked_text(self, address: str, stated: str) -> str:
        """Spacing, letter case and Unicode composition may differ, and nothing need be stated."""
        if not is_address(address):
            return ""
        text = self.text(parse_address(address))
        if stated.strip() and stated != text and _letters(stated) != _letters(text):
            raise ValueError(f"the table has {stated!r} at {address}, but the corpus has {text!r}")
        return text


def _letters(text: str) -> str:
    return unicodedata.normalize("NFD", "".join(text.split())).casefold()


def sentences_of(addresses: Iterable[str]) -> frozenset[str]:
    """The ids of the sentences that addresses in their normal spelling point into."""
    in_text = filter(is_address, set(addresses))
    return frozenset(piece.sentence for address in in_text for piece in parse_address(address))


def passages_in(wanted: frozenset[str], document: Document) -> list[Passage]:
    return [
        Passage(document.id, position, _forms_only(sentence), document.path)
        for position, sentence in enumerate(document.sentences)
        if sentence.id in wanted
    ]


def _forms_only(sentence: Sentence) -> Sentence:
    return Sentence(sentence.id, tuple(Token(t.form, t.after) for t in sentence.tokens), line=sentence.line)
