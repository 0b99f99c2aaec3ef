"""From a grid of cells as people save it to a table: titles, empty rows, repeated headers and totals go."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .. import notes
from ..errors import InputError
from .schema import column_key, known_keys
from .sizes import check_padding
from .summaries import without_named_summaries
from .table import Table

Cells = Sequence[str]
SAMPLE_ROWS = 50


def filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def known_names(cells: Cells, expected: Collection[str]) -> int:
    return len({column_key(cell) for cell in cells} & {*known_keys(), *map(column_key, expected)})


def find_header(rows: Sequence[Cells], expected: Collection[str]) -> int:
    """The index of the header among a file's first rows, of which one at least is filled.

    The header is never below the first row that is as full as any. Down to there, the row with the most
    column names that we know wins; without two such names, the first row that is no mere title.
    """
    counts = [filled(row) for row in rows]
    fullest = max(counts)
    candidates = [index for index in range(counts.index(fullest) + 1) if counts[index]]
    names = {index: known_names(rows[index], expected) for index in candidates}
    best = max(candidates, key=names.__getitem__)
    if names[best] >= 2:
        return best
    return next(index for index in candidates if counts[index] >= max(fullest - 1, min(fullest, 2)))


def columns_of(rows: Sequence[Cells], lines: Sequence[int], width: int, name: str) -> list[pa.Array]:
    """The rows' cells by column. Short rows are padded; a cell beyond the header is an error."""
    for row, line in zip(rows, lines, strict=True):
        if len(row) > width and filled(row[width:]):
            cause = f"{len(row)} cells under a header of {width}; is a separator or a quotation mark astray?"
            raise InputError(cause, name, line)
    check_padding(sum(map(len, rows)), len(rows), width, name)
    return [pa.array([row[at] if at < len(row) else "" for row in rows], pa.string()) for at in range(width)]


def build_table(
    top: Sequence[Cells],
    columns: Sequence[pa.Array],
    lines: NDArray[np.integer[Any]],
    name: str,
    *,
    decimal_comma: bool = False,
) -> Table:
    """`top` is the rows down to the header, and `columns` all that stands below it."""
    *titles, header = [row for row in top if filled(row)]
    notes.count("title rows skipped above the header", len(titles))
    names = [cell.strip() for cell in header]
    named = [
        (column_name(header, at), cells)
        for at, (column, cells) in enumerate(zip(names, columns, strict=True))
        if column or pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py()
    ]
    if twice := [column for column, times in Counter(column for column, _ in named).items() if times > 1]:
        raise InputError(f"two columns are called {twice[0]!r}; rename one", name)
    table = Table(pa.table(dict(named)), name, lines, decimal_comma)
    surplus = _surplus_rows(table, columns, titles, names)
    if surplus:
        table = table.take(np.delete(np.arange(len(table)), surplus))
    return without_named_summaries(table)


def column_name(header: Cells, at: int) -> str:
    return header[at].strip() or f"column {at + 1}"


def _bare(cell: str) -> str:
    return cell.strip().strip('\ufeff "').lower()


def _surplus_rows(table: Table, columns: Sequence[pa.Array], titles: list[Cells], header: Cells) -> list[int]:
    """The empty rows, and the titles and headers that come again where files were joined."""
    header = [_bare(cell) for cell in header]
    repeats = [[_bare(cell) for cell in row if cell.strip()] for row in titles]
    words = pa.array(sorted({"", *header, *(cell for row in repeats for cell in row)}))

    def narrowed(rows: pa.Array | None, column: pa.Array) -> pa.Array:
        if rows is not None and not len(rows):
            return rows  # even an empty take joins a column's chunks
        cells = column if rows is None else column.take(rows)
        distinct = pc.unique(cells)
        bare = pc.utf8_lower(pc.utf8_trim(pc.utf8_trim_whitespace(distinct), '\ufeff "'))
        fitting = distinct.filter(pc.is_in(bare, words))
        if not len(fitting):
            return pa.array([], pa.int64())
        fits = pc.is_in(cells, fitting)
        return pa.array(np.flatnonzero(np.asarray(fits))) if rows is None else rows.filter(fits)

    if not len(table):
        return []
    suspects: pa.Array = reduce(narrowed, reversed(columns), None)
    if not len(suspects):
        return []
    surplus = []
    suspect_cells = zip(*(column.take(suspects).to_pylist() for column in columns), strict=True)
    for row, raw in zip(suspects.to_pylist(), suspect_cells, strict=True):
        cells = [_bare(cell) for cell in raw]
        if not filled(raw):
            notes.count("empty rows skipped")
        elif cells == header or [cell for cell in cells if cell] in repeats:
            notes.count("repeated header rows skipped")
        elif sorted(cells) == sorted(header):
            cause = "the header comes again with its columns in another order; pass the files one by one"
            raise table.error(row, cause)
        else:
            continue
        surplus.append(row)
    return surplus
