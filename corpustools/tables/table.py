"""A table that was read: its columns by name, and the place of each row for messages."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError
from .cells import AmbiguousNumber, parse_each, parse_numbers, stored_text
from .schema import aliases, column_key

T = TypeVar("T")
_TEXT = (pa.string(), pa.large_string())


def is_plain(kind: pa.DataType) -> bool:
    """Whether a column holds texts, numbers or truth values."""
    kind = _value_type(kind)
    return kind in (*_TEXT, pa.float32(), pa.float64(), pa.bool_()) or pa.types.is_integer(kind)


def _value_type(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _by_distinct(column: pa.ChunkedArray, convert: Callable[[list[Any]], list[T]]) -> list[T]:
    """`convert` gets each value once, in the order of first use, and equal cells share one result."""
    distinct = pc.unique(column)
    converted = np.fromiter(convert(distinct.to_pylist()), object, len(distinct))
    return converted[pc.index_in(column, distinct).to_numpy()].tolist()


@dataclass(frozen=True)
class Table:
    """`data` has the columns as the file has them: all text from TSV, CSV and xlsx, else typed.

    `lines` is each row's line in the file, or its number from 1 where the source has no lines. `unreadable`
    has the error that using a column gives.
    """

    data: pa.Table
    name: str
    lines: NDArray[np.integer[Any]]
    decimal_comma: bool = False
    unreadable: Mapping[str, InputError] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.data.num_rows

    @property
    def columns(self) -> list[str]:
        return self.data.column_names

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        columns = defaultdict(list)
        for column in self.columns:
            columns[column_key(column)].append(column)
        return dict(columns)

    def find(self, name: str) -> str | None:
        """The column called `name` in any letter case, or else by one of the schema's aliases."""
        if name in self._by_key.get(column_key(name), ()):
            return name
        for spellings in ([name], aliases(name)):
            keys = dict.fromkeys(map(column_key, spellings))
            found = [column for key in keys for column in self._by_key.get(key, ())]
            if len(found) > 1:
                raise InputError(f"the {name} column could be {' or '.join(found)}; rename one", self.name)
            if found:
                return found[0]
        return None

    def require(self, name: str, remedy: str = "") -> str:
        """Like `find`, but a missing column is an error that ends in `remedy`."""
        if found := self.find(name):
            return found
        shown = ", ".join(column[:40] for column in self.columns[:12]) + ", ..." * (len(self.columns) > 12)
        raise InputError(f"no column {name!r} among {shown}{remedy and '; '}{remedy}", self.name)

    def stored(self, name: str) -> pa.ChunkedArray:
        """A column as the file has it."""
        if (found := self.require(name)) in self.unreadable:
            raise self.unreadable[found]
        return self.data[found]

    def text(self, name: str) -> pa.ChunkedArray:
        """A column as Arrow strings, untrimmed, in which a missing value is empty."""
        column = self.stored(name)
        kind = _value_type(column.type)
        if kind in _TEXT or pa.types.is_integer(kind):
            return pc.fill_null(column.cast(pa.string()), "")
        if kind == pa.float32():  # by its shortest digits, or 0.7 would be 0.699999988
            column = column.cast(pa.string()).cast(pa.float64())
        return pa.chunked_array([[stored_text(value) for value in column.to_pylist()]], pa.string())

    def cells(self, name: str) -> list[str]:
        """A column as text, untrimmed."""
        return _by_distinct(self.text(name), list)

    def strings(self, name: str) -> list[str]:
        """A column as text without surrounding whitespace."""
        return self.parsed(name, str)

    def parsed(self, name: str, parse: Callable[[str], T]) -> list[T]:
        """A column's trimmed cells as `parse` reads them. Its `ValueError` becomes an error with the place."""

        def checked(text: str) -> T:
            try:
                return parse(text)
            except ValueError as error:
                raise self._bad_cell(name, text, str(error)) from None

        return _by_distinct(self._trimmed(name), lambda texts: list(map(checked, texts)))

    def numbers(self, name: str) -> list[float | None]:
        """A column of numbers, `None` for an empty cell. Anything else is an error."""
        parse = parse_each if column_key(name) == "score" else parse_numbers  # a score of 1.000 is no thousand

        def checked(texts: list[str]) -> list[float | None]:
            try:
                numbers = parse(texts, decimal_comma=self.decimal_comma)
            except AmbiguousNumber as ambiguity:
                raise self._bad_cell(name, ambiguity.text, str(ambiguity)) from None
            for text, number in zip(texts, numbers, strict=True):
                if text and number is None:
                    raise self._bad_cell(name, text, f"{text!r} is not a number")
            return numbers

        return _by_distinct(self._trimmed(name), checked)

    def _trimmed(self, name: str) -> pa.ChunkedArray:
        return pc.utf8_trim_whitespace(self.text(name))

    def _bad_cell(self, name: str, text: str, cause: str) -> InputError:
        return self.error(pc.index(self._trimmed(name), text).as_py(), f"{name} {cause}")

    def take(self, rows: Sequence[int] | NDArray[np.integer[Any]]) -> "Table":
        indices = np.asarray(rows, dtype=np.int64)
        return replace(self, data=self.data.take(indices), lines=self.lines[indices])

    def error(self, row: int, cause: str) -> InputError:
        """An error to raise about the row with index `row`."""
        return InputError(cause, self.name, int(self.lines[row]))
