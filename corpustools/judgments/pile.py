"""Several tables as one, in which `file` and `folder` are columns too."""

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..errors import InputError, place
from ..files import STANDARD_STREAM, Source
from ..tables import column_key
from ..tables.cells import stored_text
from ..tables.table import Table
from .coding import Codes
from .labels import SET_SEPARATOR
from .settings import Reading


def listed(names: Sequence[str], most: int = 12) -> str:
    """The first names, for a message. One that could pass for a flag is in quotes."""
    return ", ".join(
        repr(name) if re.search(r"(^|\W)--?[a-z]", name) else name for name in names[:most]
    ) + ", ..." * (len(names) > most)


@dataclass(frozen=True, eq=False)
class Part:
    """One table. `source` is `None` for one in memory, which is then known by its `number` from 1."""

    table: Table
    source: Source | None
    number: int
    standoff: bool = False

    @cached_property
    def stem(self) -> str:
        return self.source.stem if self.source else f"table {self.number}"

    @cached_property
    def folder(self) -> str:
        if self.source is None or self.source.path == STANDARD_STREAM:
            return ""
        folder = Path(os.path.normpath(Path(self.source.path).absolute())).parent
        return folder.name.encode(errors="backslashreplace").decode()

    def find(self, name: str) -> str | None:
        """Like `Table.find`; an MTurk column may be named without its `Input.` or `Answer.`."""
        return self.table.find(name) or self.table.find(f"Answer.{name}") or self.table.find(f"Input.{name}")

    def has(self, name: str) -> bool:
        return bool(self.find(name)) or column_key(name) in ("file", "folder")

    def column(self, name: str, remedy: str = "") -> pa.ChunkedArray:
        found = self.find(name)
        if not found and self.has(name):
            return self.constant(self.stem if column_key(name) == "file" else self.folder)
        found = found or self.table.require(name, remedy)
        cells = self.table.data[found]
        if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):  # a set, in JSON Lines or Parquet
            sets = [SET_SEPARATOR.join(map(stored_text, cell or ())) for cell in cells.to_pylist()]
            return pa.chunked_array([sets], pa.string())
        return self.table.text(found)

    def constant(self, text: str) -> pa.ChunkedArray:
        return pa.chunked_array([pa.repeat(text, len(self.table))])

    def owner(self, reading: Reading) -> str | None:
        """The annotator whose file this is, or `None` if a column says who judged each row."""
        if reading.annotator:
            if self.find(reading.annotator) or not self.has(reading.annotator):
                return None
            return self.stem if column_key(reading.annotator) == "file" else self.folder
        if not reading.annotator_from:
            return None if self.table.find("annotator") else self.stem
        path = Path(self.source.path if self.source else self.stem)
        found = (re.search(reading.annotator_from, text) for text in (path.name, path.as_posix()))
        match = next(filter(None, found), None)
        if match and (name := next(filter(None, match.groups()), match[0])):
            return name.encode(errors="backslashreplace").decode()
        raise InputError(f"--annotator-from {reading.annotator_from!r} finds no name here", self.table.name)

    def annotators(self, reading: Reading) -> pa.ChunkedArray:
        owner = self.owner(reading)
        return self.column(reading.annotator or "annotator") if owner is None else self.constant(owner)


@dataclass(frozen=True)
class Pile:
    """Rows are numbered through all the parts."""

    parts: Sequence[Part]

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(part.table) for part in self.parts), initial=0))

    @property
    def slices(self) -> list[slice]:
        """Each part's rows."""
        return [slice(*ends) for ends in pairwise(self._starts)]

    @property
    def part_numbers(self) -> Codes:
        """For each row, the index of its part."""
        return np.repeat(np.arange(len(self.parts)), np.diff(self._starts))

    def part_of(self, row: int) -> Part:
        return self.parts[bisect_right(self._starts, row) - 1]

    @property
    def name(self) -> str:
        """For a message about the whole."""
        return listed([part.table.name for part in self.parts], 3)

    @property
    def decimal_comma(self) -> bool:
        return all(part.table.decimal_comma for part in self.parts)

    def has(self, name: str) -> bool:
        """Whether any part has the column."""
        return any(part.has(name) for part in self.parts)

    def gather(self, column: Callable[[Part], pa.ChunkedArray]) -> pa.ChunkedArray:
        return pa.chunked_array([chunk for part in self.parts for chunk in column(part).chunks], pa.string())

    def column(self, name: str, remedy: str = "") -> pa.ChunkedArray:
        return self.gather(lambda part: part.column(name, remedy))

    def optional(self, name: str) -> pa.ChunkedArray:
        """Empty in the parts that lack it."""
        return self.gather(lambda part: part.column(name) if part.has(name) else part.constant(""))

    def _locate(self, row: int) -> tuple[str, int]:
        at = bisect_right(self._starts, row) - 1
        table = self.parts[at].table
        return table.name, int(table.lines[row - self._starts[at]])

    def place(self, row: int) -> str:
        return place(*self._locate(row))

    def error(self, row: int, cause: str) -> InputError:
        return InputError(cause, *self._locate(row))
