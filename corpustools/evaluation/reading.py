"""Reading links tables and ANA/ANT files alike, and checking them against their corpus."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from .. import notes
from ..conversion.standoff import read_standoff
from ..corpus import Corpus
from ..corpus.discovery import head, rereadable
from ..corpus.passages import Passages
from ..errors import InputError
from ..tables import links
from ..tables.reading import TableFile, TableLike, read_table
from ..tables.table import Table

Found = TypeVar("Found")
_STANDOFF = re.compile(r"\s*(#.*\n\s*)*ANA[\s,;].*\d", re.IGNORECASE)


def read_links(
    sources: Sequence[TableLike],
    base: int,
    inclusive: bool,
    corpus: Corpus | None,
    look_up: Callable[[list[Table]], tuple[Passages | None, Found]],
) -> tuple[list[Table], Found]:
    """The tables, checked and cut to the documents that are read, and what `look_up` finds in the corpus.

    `look_up` reads the corpus, and gives the sentences that the tables point into beside whatever else it needs.
    """
    with notes.collect_notes() as opening:
        tables = [_opened(source, corpus, base, inclusive) for source in sources]
    with notes.collect_notes() as looking:
        passages, found = look_up(tables)
        tables = [_checked(table, passages) if passages else table for table in tables]
    # An ANA/ANT file has the corpus read once more, which is not to count twice; the caller counts the anaphors.
    for reason in (*looking.counts, "anaphors read"):
        del opening.counts[reason]
    opening.pass_on()
    looking.pass_on()
    return tables, found


def _checked(table: Table, passages: Passages) -> Table:
    table = table.take(passages.rows_read(links.anaphors(table)))
    passages.checked_links(table, links.anaphors(table), links.antecedents(table))
    return table


def _opened(source: TableLike, corpus: Corpus | None, base: int, inclusive: bool) -> Table:
    """A links table, or an ANA/ANT file as one, whose way of counting `corpus` checks."""
    source = TableFile(source) if isinstance(source, str | os.PathLike) else source
    if not isinstance(source, TableFile):
        return read_table(source)
    file = rereadable(source.source)
    if file.suffix not in (".ana", ".ant") and not _STANDOFF.match(head(file)):
        return read_table(replace(source, path=file.path, copy_of=file.copy_of))
    try:
        rows = read_standoff(file.path, corpus=corpus, base=base, inclusive=inclusive, encoding=source.encoding)
    except InputError as error:  # a pipe was read from a copy, whose name would mean nothing
        raise InputError(error.cause, file.name if error.path == file.path else error.path, error.line) from None
    data = rows.to_arrow()
    return Table(data, file.name, np.zeros(data.num_rows, np.int64))
