"""The sums and means that people add to a sheet. An item or an annotator may have such a name too."""

import math
import re
from statistics import fmean

from .. import notes
from .cells import parse_number
from .table import Table

SUMS = {
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "somme",
    "suma",
    "totale",
    "合計",
    "総計",
    "計",
}
MEANS = {"mean", "average", "avg", "mittelwert", "durchschnitt", "moyenne", "media", "promedio", "平均"}
_STATISTICS = SUMS | MEANS | {"median", "sd", "stdev", "std", "min", "max", "count", "n"}


def rounding(cell: str) -> float:
    """How far the number in a cell may be from what was computed."""
    decimals = re.search(r"[.,](\d+)", cell)
    return 0.5 * 10.0 ** -min(len(decimals[1]) if decimals else 9, 9) + 1e-12


def without_summaries(table: Table) -> Table:
    """The last rows go if they are named as statistics, and one holds the sums or means of all above them."""
    end, names = len(table), list[str]()
    while end > 2 and (name := _name(table, end - 1)) in _STATISTICS and _figures(table, end - 1):
        end, names = end - 1, [name, *names]
    for start in range(end, len(table)):
        if any(_sums_up(table, start, row, names[row - end]) for row in range(start, len(table))):
            notes.count("rows of totals skipped", len(table) - start)
            return table.take(range(start))
    for name in set(names) & (SUMS | MEANS):
        notes.remark(f"The row {name!r} of {table.name} is kept, as it is not the sum or mean of those above it.")
    return table


def _name(table: Table, row: int) -> str:
    return table.data.column(0)[row].as_py().strip().lower().rstrip(":")


def _figures(table: Table, row: int) -> dict[str, str]:
    """The row's filled cells after the first, by column, if they are all numbers."""
    cells = {name: cell for name in table.columns[1:] if (cell := table.data[name][row].as_py().strip())}
    return {} if None in map(_number, cells.values()) else cells


def _number(cell: str) -> float | None:
    return parse_number(cell, decimal_comma=True)


def _sums_up(table: Table, rows_above: int, row: int, name: str) -> bool:
    """Labels can be a sum or a mean by chance, but then they are also found above."""
    is_new = False
    for column, cell in _figures(table, row).items():
        above = [number for number in map(_number, table.strings(column)[:rows_above]) if number is not None]
        if not above or name not in SUMS | MEANS:
            return False
        true, stated = sum(above) if name in SUMS else fmean(above), _number(cell) or 0
        if not math.isclose(true, stated, abs_tol=rounding(cell)):
            return False
        is_new = is_new or stated not in above
    return is_new
