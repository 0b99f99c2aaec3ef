"""Writing a table in any of the five formats."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

from ..errors import InputError, UsageError
from ..files import PathLike, Source
from ..outputs import open_output
from . import SUFFIXES, TABLE_FORMATS
from .cells import cell_text, guard_formula
from .parquet_digest import TABLE, parquet_writer
from .rows import Row, Rows
from .schema import column_key, id_keys

_CHUNK_ROWS = 2_000
_BREAK = re.compile("\r\n|[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_NOT_VERBATIM = frozenset('"\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029')


def write_table(table: Rows, target: PathLike | None = None, to: str | None = None) -> None:
    """Write to a file or to standard output, in the format `to`, else the one that the name gives, else TSV."""
    named = SUFFIXES.get(Source(os.fspath(target)).suffix) if target else None
    writer = _WRITERS.get(to or named or "tsv")
    if writer is None:
        raise UsageError(f"unknown table format {to!r}; choose among {', '.join(TABLE_FORMATS)}")
    if target and not to and Source(os.fspath(target)).suffix in (".json", ".xls", ".ods"):
        raise UsageError(
            f"{target} would hold TSV; end the name in one of {', '.join(TABLE_FORMATS)}, or set --to"
        )
    with open_output(target) as stream:
        # A step that fails before its first row must not leave a header that passes for an empty result.
        rows = iter(table.rows)
        first = list(islice(rows, 1))
        writer(replace(table, rows=chain(first, rows)), stream)


def _write_tsv(table: Rows, stream: IO[bytes]) -> None:
    named = {*table.ids, *(name for name in table.columns if column_key(name) in id_keys())}
    ids = [name in named for name in table.columns]
    for chunk in chain([[table.columns]], table.chunks(_CHUNK_ROWS)):
        stream.write(_tsv_lines(chunk, ids).encode())


def _tsv_lines(rows: Sequence[Row], ids: Sequence[bool]) -> str:
    """At one go, if every cell stands as it is."""
    try:
        text = "\t".join(chain.from_iterable(rows))
    except TypeError:
        return _tsv_lines(list(zip(*map(_as_text, zip(*rows, strict=True)), strict=True)), ids)
    if text.count("\t") + 1 != sum(map(len, rows)) or any(mark in text for mark in _NOT_VERBATIM):
        return "".join(_tsv_line(row, ids) for row in rows)
    return "\n".join(map("\t".join, rows)) + "\n"


def _as_text(column: Sequence[Any]) -> Iterable[str]:
    kinds = set(map(type, column))
    if kinds == {str}:
        return column
    is_numeric = kinds == {int} or (kinds == {float} and not any(map(math.isnan, column)))
    return map(str if is_numeric else cell_text, column)


def _tsv_line(cells: Row, ids: Sequence[bool]) -> str:
    line = "\t".join(cells)
    if line.count("\t") >= len(cells) or not _NOT_VERBATIM.isdisjoint(line):
        cells = [cell if is_id else _BREAK.sub(" ", cell) for cell, is_id in zip(cells, ids, strict=True)]
        if re.search("[\r\n]", "".join(cells)) and "\t" in "".join(cells):
            raise InputError(f"TSV cannot hold ids with both a tab and a line break, as in {line!r}; try --to csv")
        line = "\t".join(map(_quoted, cells))
    return line + "\n"


def _quoted(cell: str) -> str:
    """An id keeps its tabs and line breaks, since as spaces they could make it another."""
    return '"' + cell.replace('"', '""') + '"' if '"' in cell or _BREAK.search(cell) else cell


def _write_csv(table: Rows, stream: IO[bytes]) -> None:
    for chunk in chain([[table.columns]], table.chunks(_CHUNK_ROWS)):
        text = io.StringIO()
        csv.writer(text).writerows([guard_formula(cell_text(value)) for value in row] for row in chunk)
        stream.write(text.getvalue().encode())


def _write_jsonl(table: Rows, stream: IO[bytes]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode
    for chunk in table.chunks(_CHUNK_ROWS):
        objects = (dict(zip(table.columns, map(_json_value, row), strict=True)) for row in chunk)
        stream.write("".join(encode(item) + "\n" for item in objects).encode())


def _json_value(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _write_parquet(table: Rows, stream: IO[bytes]) -> None:
    with parquet_writer(stream, table.arrow_schema(), TABLE) as writer:
        for batch in table.arrow_batches():
            writer.write_batch(batch)


def _write_xlsx(table: Rows, stream: IO[bytes]) -> None:
    from .xlsx import write_xlsx

    write_xlsx(table, stream)


_WRITERS: dict[str, Callable[[Rows, IO[bytes]], None]] = {
    "tsv": _write_tsv,
    "csv": _write_csv,
    "jsonl": _write_jsonl,
    "parquet": _write_parquet,
    "xlsx": _write_xlsx,
}
