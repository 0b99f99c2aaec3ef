"""Other layouts, turned into the long one: a row for each judgment, or for each count of judgments."""

from collections.abc import Sequence, Sized
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import notes
from ..errors import InputError
from ..tables.cells import parse_number
from ..tables.rows import LINK_COLUMNS
from ..tables.schema import column_key
from ..tables.summaries import MEANS, SUMS, rounding
from ..tables.table import Table
from .coding import Codes, Floats, encode
from .pile import Part, listed

TIMES = "number of judgments"
VOTE_COLUMNS = ("selected", "best", "workers")

_DESCRIPTIONS = {
    *map(column_key, LINK_COLUMNS),
    *("id", "text", "sentence", "context", "left", "right", "template", "note", "notes", "comment", "comments"),
    *("gold", "majority", "decision"),
    *("remark", "remarks"),
    *("column1", "unnamed:0", "indexlevel0"),  # the row numbers of R and pandas
}
_LABELS_IF_COUNTED = {
    "anaphor",
    "antecedent",
    "left",
    "right",
    "text",
    "context",
    "note",
    "comment",
    "remark",
    "remarks",
    "template",
}


def from_wide(part: Part, keys: Sequence[str], kept: Sequence[str]) -> Part:
    """Each column that is not the item's, nor among `kept`, is an annotator's."""
    columns = _value_columns(part, keys, kept, _DESCRIPTIONS)
    if summaries := _summaries(part.table, columns):
        notes.remark(f"Columns that hold each row's sum or mean, and are no annotators: {listed(summaries)}.")
        columns = [name for name in columns if name not in summaries]
    _refuse_description(part.table, columns)
    notes.remark(f"Columns read as annotators: {listed(columns)}.")
    cells = [chunk for name in columns for chunk in part.table.text(name).chunks]
    return _stacked(
        part, columns, {"annotator": _repeated(columns, part), "label": pa.chunked_array(cells, pa.string())}
    )


def from_counts(part: Part, keys: Sequence[str], kept: Sequence[str]) -> Part:
    """Each column that is not the item's, nor among `kept`, counts the judgments with one label."""
    counted = {column_key(name) for name in part.table.columns if "".join(part.table.strings(name)).isdecimal()}
    columns = _value_columns(part, keys, kept, _DESCRIPTIONS - (counted & _LABELS_IF_COUNTED))
    counts = {name: _whole_numbers(part.table, name) for name in columns}
    total = sum(counts.values())
    for name in list(counts):
        if column_key(name) in (*SUMS, "n") and np.array_equal(2 * counts[name], total):
            notes.remark(f"The column {name!r} is the sum of the others, and no label.")
            del counts[name]
    labels = list(counts)
    return _stacked(part, labels, {"label": _repeated(labels, part), TIMES: np.concatenate([*counts.values()])})


def from_votes(part: Part) -> Part:
    """The bridging paper's three classes: not selected, selected, and selected as the most essential."""
    table = part.table
    selected, best, workers = (_whole_numbers(table, name) for name in VOTE_COLUMNS)
    for row in np.flatnonzero((best > selected) | (selected > workers))[:1]:
        raise table.error(int(row), "best cannot exceed selected, nor selected workers")
    if len(table) and selected.all():
        cause = "every pair here has a vote, but agreement is over the unvoted pairs too"
        raise InputError(f"{cause}; make the table with essentiality --pairs", table.name)
    times = np.concatenate([workers - selected, selected - best, best])
    return _stacked(part, VOTE_COLUMNS, {"label": _repeated(["0", "1", "2"], part), TIMES: times})


def _value_columns(part: Part, keys: Sequence[str], kept: Sequence[str], descriptions: set[str]) -> list[str]:
    if part.table.find("annotator") and part.table.find("label"):
        raise InputError("this table has an annotator and a label column; leave --layout out", part.table.name)
    for key in keys:
        part.column(key, "name the item's column with --item")
    taken = {part.find(name) for name in (*keys, *kept)}
    columns = [name for name in part.table.columns if name not in taken]
    if described := [name for name in columns if column_key(name) in descriptions]:
        notes.remark(f"Columns taken to describe the item: {listed(described)}.")
    if len(described) == len(columns):
        raise InputError("there is no column of judgments beside the item's", part.table.name)
    return [name for name in columns if column_key(name) not in descriptions]


def _summaries(table: Table, columns: Sequence[str]) -> list[str]:
    """The columns called Sum or Mean that are so, to their last digit. An annotator may have that name too."""
    named = [name for name in columns if column_key(name) in SUMS | MEANS]
    others = [name for name in columns if name not in named]
    if not named or len(others) < 2:
        return []

    def numbers(name: str) -> Floats:
        return np.array([parse_number(cell, decimal_comma=True) for cell in table.strings(name)], float)

    judged = np.ma.masked_invalid([numbers(name) for name in others])

    def fits(name: str) -> bool:
        true = judged.sum(axis=0) if column_key(name) in SUMS else judged.mean(axis=0)
        errors = abs(true - np.ma.masked_invalid(numbers(name)))
        close = (errors <= np.array(list(map(rounding, table.strings(name))))).compressed()
        return bool(len(close) and close.all())

    return list(filter(fits, named))


def _refuse_description(table: Table, columns: Sequence[str]) -> None:
    """A column of texts or of row numbers has many values, where the annotators keep to a few."""
    if not 3 <= len(columns) <= 100:
        return
    coded = {name: encode(table.text(name)) for name in columns}
    *others, suspect = sorted(columns, key=lambda name: len(coded[name].texts))
    labels = {text for name in others for text in coded[name].texts.to_pylist()} - {""}
    judgments = sum(len(table) - len(coded[name].rows_with("")) for name in others)
    if labels and judgments >= 3 * len(labels) and (values := len(coded[suspect].texts)) > 2 * len(labels) + 5:
        cause = f"{suspect!r} has {values:,} values, and all other annotators together have {len(labels):,}"
        raise InputError(f"{cause}; if it describes the item, add it to --item", table.name)


def _whole_numbers(table: Table, name: str) -> Codes:
    """An empty cell is 0."""
    try:
        numbers = np.array([number or 0 for number in table.numbers(name)], float)
    except InputError as error:
        raise InputError(
            f"{error.cause}; if the column describes the item, add it to --item", *error.args[1:]
        ) from None
    for row in np.flatnonzero((numbers < 0) | (numbers % 1 > 0) | (numbers > 1e9))[:1]:
        raise table.error(int(row), f"{name} {numbers[row]:g} is no number of judgments")
    return numbers.astype(np.int64)


def _repeated(names: Sequence[str], part: Part) -> pa.Array:
    return pc.take(pa.array(names, pa.string()), np.repeat(np.arange(len(names)), len(part.table)))


def _stacked(part: Part, columns: Sequence[str], added: dict[str, Sized]) -> Part:
    """The table once for each of the `added` values of a row, without `columns`."""
    table = part.table
    copies = len(added["label"]) // max(len(table), 1)
    gone = {*added, *columns}
    rest = {name: table.data[name] for name in table.columns if name not in gone}
    stacked = {name: pa.chunked_array(cells.chunks * copies, cells.type) for name, cells in rest.items()}
    data = pa.table({**stacked, **added})
    return replace(part, table=replace(table, data=data, lines=np.tile(table.lines, copies)))
