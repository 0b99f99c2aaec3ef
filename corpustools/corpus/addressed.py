"""Rows that point into a corpus, with the guarantee that no address among them fits two sentences."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ..errors import InputError, place
from ..formats.base import EVERYTHING, Wanted
from ..model.document import Document
from ..tables.rows import Row
from .stream import Corpus, whole


class _Claim(NamedTuple):
    """A sentence id that a row uses, or that might come again in another document."""

    sentence: str
    path: str
    line: int
    used: bool


def addressed_rows(
    corpus: Corpus, work: Callable[[Document], list[Row]], columns: slice, wanted: Wanted = EVERYTHING
) -> Iterator[Row]:
    """The rows that `work` makes of each document. `columns` are those that hold addresses."""
    earlier: dict[str, _Claim] = {}
    for rows, claims in corpus.map(partial(_with_claims, work, columns), wanted):
        _stake(claims, earlier)
        yield from rows


def addressed_documents(
    corpus: Corpus, work: Callable[[Document], list[Row]], columns: slice, wanted: Wanted = EVERYTHING
) -> Iterator[tuple[Document, list[Row]]]:
    """Each document with its rows, for a step that goes on with both in this process."""
    earlier: dict[str, _Claim] = {}
    for document in corpus.map(whole, wanted):
        rows, claims = _with_claims(work, columns, document)
        _stake(claims, earlier)
        yield document, rows


def _stake(claims: list[_Claim], earlier: dict[str, _Claim]) -> None:
    for claim in claims:
        first = earlier.setdefault(claim.sentence, claim)
        if first is not claim and (first.used or claim.used):
            raise fits_two_sentences(claim.sentence, (first.path, first.line), (claim.path, claim.line))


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
    # An id that starts with its document's is taken to be its own, which keeps a BNC's worth out of memory.
    own = tuple(document.id + mark for mark in ".-_")
    claims = [
        _Claim(sentence.id, document.path, sentence.line, sentence.id in used)
        for sentence in document.sentences
        if sentence.id in used or times[sentence.id] > 1 or not sentence.id.startswith(own)
    ]
    return rows, claims
