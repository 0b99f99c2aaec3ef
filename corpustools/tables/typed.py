"""Tables whose cells have types: from JSON, a frame or Arrow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from .cells import stored_text
from .sizes import check_padding
from .table import Table, is_plain

if TYPE_CHECKING:
    import pandas as pd

_VIEWS = {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}


def text_column(values: list[Any]) -> pa.Array:
    return pa.array([stored_text(value) for value in values], pa.string())


def typed_column(values: list[Any]) -> pa.Array:
    """Typed where the values are of one kind, else text. Beside a flat list, a lone value is a list of one."""
    kinds = _kinds(values)
    inner = (
        _kinds(member for value in values if type(value) is list for member in value) if list in kinds else set()
    )
    if kinds and dict not in kinds and all(len(own) < 2 or own == {int, float} for own in (kinds, inner)):
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(values)
    if list not in kinds or dict in kinds or inner & {list, dict}:
        return text_column(values)
    lists = (value if value is None or type(value) is list else [value] for value in values)
    return pa.array([own and list(map(stored_text, own)) for own in lists], pa.list_(pa.string()))


def _kinds(values: Iterable[Any]) -> set[type]:
    return set(map(type, values)) - {type(None)}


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
    if _VIEWS.keys() & set(data.schema.types):  # Arrow cannot pick rows from these
        data = data.cast(pa.schema(field.with_type(_VIEWS.get(field.type, field.type)) for field in data.schema))
    for column, cells in zip(data.column_names, data.columns, strict=True):
        try:
            for chunk in () if is_plain(cells.type) else cells.chunks:
                chunk.to_pylist()
        except (ValueError, OverflowError, KeyError) as error:  # such as a date beyond the year 9999
            raise InputError(f"the column {column!r} has a value that cannot be read ({error})", name) from None
    return Table(data, name, np.arange(1, data.num_rows + 1))
