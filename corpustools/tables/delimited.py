"""TSV and CSV as people save them: titles, empty rows, repeated headers and totals go, as in a workbook.

Arrow reads a regular file; anything irregular is split here, line by line.
"""

import codecs
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from .. import notes
from ..errors import InputError
from ..files import Source
from . import column_key, known_keys
from .cells import FORMULA_START, check_padding
from .summaries import without_named_summaries
from .table import Table

Cells = Sequence[str]
SAMPLE_ROWS = 50
_TOP_BYTES = 1 << 21
_WIDE = 100
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_QUOTED = r'"((?:[^"]++|"")*+)"'


class Record(NamedTuple):
    cells: list[str]
    line: int
    end: int
    next_line: int


def read_delimited(data: bytes, source: Source, expected: Collection[str]) -> Table:
    """The table in a TSV or CSV file, whatever its separator."""
    utf8 = _as_utf8(data, source)
    # A large file needs no copy as text, unless it turns out to be irregular.
    text = utf8[:_TOP_BYTES].decode(errors="ignore")
    if "\0" in text[:1000]:
        raise source.not_text(1)
    separator, top = _find_top(text, source, expected)
    header = top[-1]
    if header.end == len(text) and len(utf8) > _TOP_BYTES:
        raise InputError(f"no header ends within the first {_TOP_BYTES:,} bytes", source.name)
    width = len(header.cells)
    columns = _regular_columns(utf8, len(text[: header.end].encode()), separator, width, source.name)
    if columns is None:
        columns, lines = _irregular_columns(utf8.decode(), header, separator, source.name)
    else:
        lines = np.arange(header.next_line, header.next_line + len(columns[0]), dtype=np.int32)
    rows = [record.cells for record in top]
    is_csv = separator != "\t" and (width > 1 or source.suffix == ".csv")
    if is_csv and width > 1 and all(cell.startswith(" ") for cell in header.cells[1:]):  # typed as `a, b, c`
        columns[1:] = [pc.utf8_ltrim(column, " ") for column in columns[1:]]
    if is_csv and b"'" in utf8:
        guard = f"^'({FORMULA_START})"
        columns = [pc.replace_substring_regex(column, guard, r"\1") for column in columns]
        rows = [[re.sub(guard, r"\1", cell) for cell in row] for row in rows]
    return build_table(rows, columns, lines, source.name, decimal_comma=separator == ";")


def _as_utf8(data: bytes, source: Source) -> bytes:
    """The text as UTF-8, without a byte order mark."""
    # Arrow checks it in place. Decoding and encoding 60 MB takes 0.1 to 0.2 s, a tenth of `agree`'s benchmark.
    if source.codec == "utf-8-sig":
        ends = pa.py_buffer(np.array([0, len(data)], np.int64))
        with suppress(pa.ArrowInvalid):
            pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(data)]).validate(full=True)
            return data.removeprefix(codecs.BOM_UTF8)
    return source.decode(data).encode(errors="backslashreplace")


def _find_top(text: str, source: Source, expected: Collection[str]) -> tuple[str, list[Record]]:
    """The separator under which the header makes most sense, and the rows down to that header."""
    start, line, separators = 0, 1, "\t,;|" if source.suffix != ".csv" else ",;\t|"
    if declared := _SEPARATOR_LINE.match(text):
        start, line, separators = declared.end(), 2, declared[1]
    readings = []
    for separator in separators:
        records = _records(text, start, line, separator, None, source.name)
        sample = list(islice((record for record in records if filled(record.cells)), SAMPLE_ROWS))
        if not sample:
            raise InputError("the table is empty: it has no header", source.name)
        at = find_header([record.cells for record in sample], expected)
        header = sample[at].cells
        fitting = sum(len(record.cells) == len(header) for record in sample[at:]) if len(header) > 1 else 0
        fitting *= 2 * fitting > len(sample)  # a few cells with a semicolon make it no separator
        readings.append(((known_names(header, expected), fitting), separator, sample[: at + 1]))
    _, separator, top = max(readings, key=lambda reading: reading[0])
    return separator, top


def _regular_columns(utf8: bytes, offset: int, separator: str, width: int, name: str) -> list[pa.Array] | None:
    """The columns, if every line is one row of `width` cells and every quotation mark is in order."""
    if not separator.isascii() or separator in '"\0':
        return None
    if width > _WIDE:  # Arrow would fill each empty line up with cells
        check_padding(len(utf8), max(utf8.count(b"\n"), utf8.count(b"\r")), width, name)
    body = pa.py_buffer(utf8).slice(offset)
    if utf8.find(b'"', offset) >= 0:
        mark = f"\\x{ord(separator):02x}"
        cell = f'(?:"(?:[^"\\r\\n\\t]|"")*"| *(?:[^" {mark}\\r\\n][^{mark}\\r\\n]*)?)'
        regular = f"^{cell}(?:[{mark}\\r\\n]{cell})*$"
        if not pc.match_substring_regex(pa.array([memoryview(body)], pa.large_binary()), regular)[0].as_py():
            return None
    names = [str(at) for at in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return table.columns


def _irregular_columns(
    text: str, header: Record, separator: str, name: str
) -> tuple[list[pa.Array], NDArray[np.integer[Any]]]:
    """The columns, and each row's line."""
    width = len(header.cells)
    body = list(_records(text, header.end, header.next_line, separator, width, name))
    short = sum(len(record.cells) < width and filled(record.cells) > 0 for record in body)
    notes.count("rows shorter than the header, read with empty last cells", short)
    lines = [record.line for record in body]
    return columns_of([record.cells for record in body], lines, width, name), np.array(lines, np.int32)


def _records(text: str, at: int, line: int, separator: str, width: int | None, name: str) -> Iterator[Record]:
    """Split as CSV does, except that a quotation mark which opens no proper cell is ordinary text."""
    mark = re.escape(separator)
    cell_pattern = re.compile(rf"(?: *{_QUOTED} *|([^{mark}\r\n]*))({mark}|\r\n?|\n|\Z)")
    while at < len(text):
        first_line = _LINE.match(text, at)
        assert first_line  # the pattern matches anywhere
        end, cells, height = first_line.end(), first_line[1].split(separator), 1
        if '"' in first_line[1]:
            quoted_cells = []
            for match in cell_pattern.finditer(text, at):
                quoted_cells.append(match[2] if match[1] is None else match[1].replace('""', '"'))
                is_stray = separator == "\t" and match.start(3) >= end and "\t" in quoted_cells[-1]
                if match[3] != separator or is_stray:
                    break
            covered = _LINE_END.split(text[at : match.start(3)])
            if separator == "\t" and _is_plain_tsv(covered, quoted_cells, width):
                cells = [_unquoted(cell) for cell in cells]
            elif width and _swallows_rows(quoted_cells, separator, width, match[3]):
                cause = f"a quotation mark here would swallow the rows down to line {line + len(covered) - 1}"
                raise InputError(f"{cause}; remove it, or double it and quote the cell", name, line)
            else:
                end, cells, height = match.end(), quoted_cells, len(covered)
                notes.count("rows with a quoted cell of several lines", int(bool(width) and height > 1))
        yield Record(cells, line, end, line + height)
        at, line = end, line + height


def _is_plain_tsv(lines: list[str], quoted_cells: list[str], width: int | None) -> bool:
    """Whether the quotation marks are text. A cell that a spreadsheet quotes for its line breaks has no tabs."""
    if len(lines) > 1:
        return width == 1 or any("\t" in cell for cell in quoted_cells)
    return lines[0].count("\t") + 1 == width


def _swallows_rows(cells: list[str], separator: str, width: int, row_end: str) -> bool:
    """Whether a later line of a quoted cell looks like a row, if a short one. In prose a space follows a comma."""
    for cell in cells:
        if row_end == "\r\n" and row_end not in cell:
            continue  # spreadsheets end a row with CRLF and a cell's line with LF, and so do we
        for later in _LINE_END.split(cell)[1:]:
            tight = later.count(separator) - later.count(separator + " ")
            if width > 1 and (later.count(separator) + 1 == width or tight >= max(width // 2, 1)):
                return True
    return False


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(_QUOTED, cell)
    return quoted[1].replace('""', '"') if quoted else cell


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
    """The table in a grid of cells. `top` is the rows down to the header, and `columns` all below it."""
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
