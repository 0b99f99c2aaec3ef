"""A table as a stream of rows, and writing it in any of the five formats, in constant memory."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any

from ..errors import InputError, UsageError
from ..files import PathLike, Source
from ..outputs import open_output
from . import SUFFIXES, TABLE_FORMATS, column_key, column_type, id_keys
from .cells import cell_text, guard_formula
from .parquet import TABLE, parquet_writer

if TYPE_CHECKING:
    import pyarrow as pa

Row = Sequence[Any]
LINK_COLUMNS = ("doc", "anaphor", "antecedent", "anaphor_text", "antecedent_text")

_CHUNK_ROWS = 2_000
_BREAK = re.compile("\r\n|[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_NOT_VERBATIM = frozenset('"\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029')


@dataclass(frozen=True)
class Rows:
    """A step's result: the names of its columns, and its `rows`, which may be read only once.

    `types` holds Arrow types that the schemas do not give or that differ.
    `ids` are columns that name the rows, beside those that the schemas know.
    """

    columns: Sequence[str]
    rows: Iterable[Row]
    types: Mapping[str, Any] = field(default_factory=dict)
    ids: Sequence[str] = ()

    @classmethod
    def from_arrow(cls, table: "pa.Table") -> "Rows":
        rows = (
            row
            for batch in table.to_batches(20_000)
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
        )
        return cls(table.column_names, rows, dict(zip(table.column_names, table.schema.types, strict=True)))

    def chunks(self, size: int) -> Iterator[list[Row]]:
        rows = iter(self.rows)
        while chunk := list(islice(rows, size)):
            yield chunk

    def arrow_schema(self) -> "pa.Schema":
        import pyarrow as pa

        declared = {"integer": pa.int64(), "number": pa.float64()}
        return pa.schema(
            (name, self.types.get(name, declared.get(column_type(name) or "", pa.string())))
            for name in self.columns
        )

    def arrow_batches(self) -> Iterator["pa.RecordBatch"]:
        import pyarrow as pa

        schema = self.arrow_schema()
        for chunk in self.chunks(50_000):
            columns = zip(zip(*chunk, strict=True), schema.types, strict=True)
            yield pa.record_batch([pa.array(values, kind) for values, kind in columns], schema=schema)

    def to_arrow(self) -> "pa.Table":
        import pyarrow as pa

        return pa.Table.from_batches(list(self.arrow_batches()), self.arrow_schema())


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
    """The rows as TSV: at one go, if every cell stands as it is."""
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
    """The cell, in quotes if it needs them. An id keeps its tabs and line breaks, or it could become another."""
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
