"""Tables whose cells have types: from JSON, a frame or Arrow."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from .cells import stored_text
from .sizes import check_padding
from .table import Table, is_plain

if TYPE_CHECKING:
    import pandas as pd


def text_column(values: list[Any]) -> pa.Array:
    return pa.array([stored_text(value) for value in values], pa.string())


def typed_column(values: list[Any]) -> pa.Array:
    """Typed where the values are of one kind, else text."""
    kinds = {type(value) for value in values} - {type(None)}
    try:
        if kinds and (len(kinds) == 1 or kinds == {int, float}) and not _is_nested(values, kinds):
            return pa.array(values)
    except (pa.ArrowException, OverflowError):
        pass
    return text_column(values)


def _is_nested(values: list[Any], kinds: set[type]) -> bool:
    """A flat list is a set of labels. Anything deeper is kept as JSON text."""
    inner = (member for value in values for member in value or ()) if list in kinds else ()
    return dict in kinds or any(isinstance(member, list | dict) for member in inner)


def object_columns(
    rows: Sequence[Mapping[str, Any]], name: str, column: Callable[[list[Any]], pa.Array]
) -> dict[str, pa.Array]:
    """A column for each key that any row has."""
    keys = dict.fromkeys(key for row in rows for key in row)
    check_padding(sum(map(len, rows)), len(rows), len(keys), name)
    return {key: column([row.get(key) for row in rows]) for key in keys}


def from_frame(frame: "pd.DataFrame") -> pa.Table:
    if not hasattr(frame, "reset_index"):
        raise TypeError(f"expected a path, an Arrow table or a pandas frame, not {type(frame).__name__}")
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [cells.astype(object).where(cells.notna(), None).tolist() for _, cells in frame.items()]
    return pa.table([typed_column(values) for values in columns], names=[str(name) for name in frame.columns])


def from_arrow(data: pa.Table, name: str) -> Table:
    if len(set(data.column_names)) < data.num_columns:
        raise InputError("two columns have the same name; rename one", name)
    for column, cells in zip(data.column_names, data.columns, strict=True):
        try:
            for chunk in () if is_plain(cells.type) else cells.chunks:
                chunk.to_pylist()
        except (ValueError, OverflowError, KeyError) as error:  # such as a date beyond the year 9999
            raise InputError(f"the column {column!r} has a value that cannot be read ({error})", name) from None
    return Table(data, name, np.arange(1, data.num_rows + 1))
