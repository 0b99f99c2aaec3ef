"""Rows that point into a corpus, with the guarantee that no address among them fits two sentences."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

from ..errors import InputError, place
from ..formats.base import EVERYTHING, Wanted
from ..model.document import Document
from ..tables.rows import Row
from .ledger import Ledger
from .stream import Corpus, whole


class _Claim(NamedTuple):
    """A sentence id that a row uses, or that might come again in another document."""

    sentence: str
    where: tuple[str, int]
    used: bool


_Claims = Ledger[tuple[tuple[str, int], bool]]


def addressed_rows(
    corpus: Corpus, work: Callable[[Document], list[Row]], columns: slice, wanted: Wanted = EVERYTHING
) -> Iterator[Row]:
    """The rows that `work` makes of each document. `columns` are those that hold addresses."""
    with closing(_Claims()) as earlier:
        for rows, claims in corpus.map(partial(_with_claims, work, columns), wanted):
            _stake(claims, earlier)
            yield from rows


def addressed_documents(
    corpus: Corpus, work: Callable[[Document], list[Row]], columns: slice, wanted: Wanted = EVERYTHING
) -> Iterator[tuple[Document, list[Row]]]:
    """Each document with its rows, for a step that goes on with both in this process."""
    with closing(_Claims()) as earlier:
        for document in corpus.map(whole, wanted):
            rows, claims = _with_claims(work, columns, document)
            _stake(claims, earlier)
            yield document, rows


def _stake(claims: list[_Claim], earlier: _Claims) -> None:
    for sentence, where, used in claims:
        first = earlier.enter(sentence, (where, used))
        if first and (used or first[1]):
            raise fits_two_sentences(sentence, first[0], where)


def fits_two_sentences(sentence: str, first: tuple[str, int], second: tuple[str, int]) -> InputError:
    cause = f"the sentence id {sentence!r} is also that of {place(*first)}, so an address would fit both"
    return InputError(f"{cause}; rename one, or keep one document with --docs", *second)


def _with_claims(
    work: Callable[[Document], list[Row]], columns: slice, document: Document
) -> tuple[list[Row], list[_Claim]]:
    rows = work(document)
    addresses = {address for row in rows for address in row[columns]}
    used = {piece.rpartition(":")[0] for address in addresses for piece in address.split()}
    times = Counter(sentence.id for sentence in document.sentences)
    # An id that starts with its document's is taken to be its own, which spares noting a BNC's worth.
    own = tuple(document.id + mark for mark in ".-_")
    claims = [
        _Claim(sentence.id, (document.path, sentence.line), sentence.id in used)
        for sentence in document.sentences
        if sentence.id in used or times[sentence.id] > 1 or not sentence.id.startswith(own)
    ]
    return rows, claims
