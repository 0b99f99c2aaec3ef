"""Reading links tables and ANA/ANT files alike, and checking them against their corpus."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..conversion.standoff import ParsedStandoff, is_standoff
from ..corpus.discovery import head, rereadable
from ..corpus.passages import Passages
from ..model.address import is_address
from ..tables import links
from ..tables.reading import TableFile, TableLike, read_table
from ..tables.table import Table

Found = TypeVar("Found")


def read_links(
    sources: Sequence[TableLike],
    base: int,
    inclusive: bool,
    look_up: Callable[[set[str]], tuple[Passages | None, Found]],
) -> tuple[list[Table], Found]:
    """The tables, checked and cut to the documents that are read, and what `look_up` finds in the corpus.

    `look_up` gets the tables' addresses and reads the corpus. It gives their sentences, and what else it needs.
    """
    opened = [_opened(source, base, inclusive) for source in sources]
    passages, found = look_up({address for one in opened for address in _addresses(one)})
    return [_checked(one, passages) for one in opened], found


def _opened(source: TableLike, base: int, inclusive: bool) -> Table | ParsedStandoff:
    source = TableFile(source) if isinstance(source, str | os.PathLike) else source
    if not isinstance(source, TableFile):
        return read_table(source)
    file = rereadable(source.source)
    if is_standoff(file, head(file)):
        return ParsedStandoff(file, base, inclusive)
    return read_table(replace(source, path=file.path, copy_of=file.copy_of))


def _addresses(opened: Table | ParsedStandoff) -> list[str]:
    if isinstance(opened, ParsedStandoff):
        return opened.addresses()
    return list(filter(is_address, links.anaphors(opened) + links.antecedents(opened)))


def _checked(opened: Table | ParsedStandoff, passages: Passages | None) -> Table:
    if isinstance(opened, ParsedStandoff):
        data = opened.links(passages).to_arrow()
        return Table(data, opened.file.name, np.zeros(data.num_rows, np.int64))
    if passages:
        opened = opened.take(passages.rows_read(links.anaphors(opened)))
        passages.checked_links(opened, links.anaphors(opened), links.antecedents(opened))
    return opened
