"""The two address columns of a links table, checked and in their one spelling."""

from difflib import get_close_matches

import pyarrow as pa

from ..errors import InputError
from ..model.address import format_address, normal_antecedent, parse_address
from .rows import Rows
from .schema import column_type
from .table import Table


def anaphors(table: Table) -> list[str]:
    return table.parsed("anaphor", lambda text: format_address(parse_address(text)))


def antecedents(table: Table) -> list[str]:
    """All empty if the table has no such column, as `mine`'s has none."""
    if table.find("antecedent"):
        return table.parsed("antecedent", normal_antecedent)
    if alike := get_close_matches("antecedent", [name.lower() for name in table.columns], 1, cutoff=0.85):
        raise InputError(f"no column 'antecedent'; if {alike[0]!r} is that, rename it", table.name)
    return [""] * len(table)


def bridging_labels(table: Table) -> list[float | None]:
    """The column `label` as 0, 1 or 2, and `None` where it is empty."""
    labels = table.numbers("label")
    for row, label in enumerate(labels):
        if label not in (0, 1, 2, None):
            raise table.error(
                row, f"the label {label:g} is not 0 (not selected), 1 (selected) or 2 (most essential)"
            )
    return labels


def optional(table: Table, name: str) -> list[str]:
    """A column's cells, or empty ones if the table lacks it. Words stand as they are, and names are trimmed."""
    if not table.find(name):
        return [""] * len(table)
    return table.strings(name) if name in ("doc", "annotator", "relation") else table.cells(name)


def passed_through(table: Table, columns: list[str]) -> Rows:
    """Some columns as they are, except that the schemas' text columns are text."""
    data = {name: table.text(name) if column_type(name) == "string" else table.stored(name) for name in columns}
    return Rows.from_arrow(pa.table(data))
