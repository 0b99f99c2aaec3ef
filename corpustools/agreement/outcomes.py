"""What a command line makes of a result: tables for a pipe, and the checks that failed."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import pyarrow as pa

from .. import notes
from ..errors import InputError
from ..tables.rows import Rows
from .results import Result
from .wording import parts, shown_figures


def diagnosis_table(result: Result) -> Rows:
    """The one table of `result["by"]`, to four decimals. With two steps, a column says which."""
    _remark_warnings(result)
    rows = []
    for step, part in parts(result).items():
        ((name, table),) = part["by"].items()
        for row in table:
            first, *rest = row.items()
            rows.append(dict([first, *([("step", step)] if step else []), *rest]))
    columns = list(dict.fromkeys(column for row in rows for column in row)) or [name]
    ids = list(takewhile(lambda column: column not in ("items", "judgments", "step"), columns))
    types = {column: _type([row.get(column) for row in rows]) for column in columns}
    return Rows(columns, ([_short(row.get(column)) for column in columns] for row in rows), types, ids=ids)


def confusion_table(result: Result) -> Rows:
    """A row and a column for each label. With two steps, the first's: antecedents are no shared categories."""
    _remark_warnings(result)
    matrix = next(iter(parts(result).values()))["confusion"]
    corner = f"{matrix['rows']} \\ {matrix['columns']}" if matrix["rows"] else "label"
    corner += " (row)" * (corner in matrix["labels"])
    rows = ([label, *counts] for label, counts in zip(matrix["labels"], matrix["counts"], strict=True))
    return Rows(
        [corner, *matrix["labels"]], rows, {corner: pa.string(), **dict.fromkeys(matrix["labels"], pa.int64())}
    )


def _remark_warnings(result: Result) -> None:
    """A table has no place for them."""
    for step, part in parts(result).items():
        for warning in part["warnings"]:
            notes.remark(f"Warning{f' ({step} step)' if step else ''}: {warning}")


def _short(value: Any) -> Any:
    return round(value, 4) + 0.0 if isinstance(value, float) else value


def _type(values: list[Any]) -> pa.DataType:
    kinds = set(map(type, values))
    return pa.string() if str in kinds else pa.int64() if int in kinds else pa.float64()


def failures(result: Result, minimum: float | None) -> Iterator[str]:
    """Where the first measure is under `minimum` or undefined, and where a peer has another figure."""
    for step, part in parts(result).items():
        where = f" in the {step} step" if step else ""
        first, figure = next(iter(part["measures"].items()))
        if minimum is not None and len(figure.get("by_level", ())) > 1:
            remedy = "say --level nominal for categories, ordinal for ranks, or interval for amounts"
            raise InputError(f"the labels are numbers, and --min needs to know what they mean; {remedy}")
        if minimum is not None and figure["value"] is None:
            yield f"{first}{where} is undefined, so it does not reach --min {minimum:g}: {figure['reason']}"
        elif minimum is not None and not figure["value"] >= minimum:
            yield f"{first}{where} is {figure['value']:.6g}, under --min {minimum:g}"
        for name, figure, _ in shown_figures(part):
            if (checked := figure.get("verified")) and checked["agrees"] is False:
                yield f"{name}{where} is {figure['value']}, but {checked['peer']} gives {checked['value']}"
