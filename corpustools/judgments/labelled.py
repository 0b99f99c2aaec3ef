"""Judgments from a long table: an item, an annotator and a label in each row."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from .. import notes
from ..errors import InputError
from ..tables import column_key
from .annotators import read_annotators
from .coding import Coded, Codes, combine, encode, paired
from .judgments import Judgments
from .labels import MISSING, read_labels
from .layouts import TIMES
from .owners import check_owners, remedy_for_two_answers
from .pairs import PAIR, as_pairs, with_zeros
from .pile import Pile, listed
from .results import refuse_result_as_annotator
from .settings import Reading


def read_labelled(pile: Pile, keys: Sequence[str], reading: Reading, *, counted: bool) -> Judgments:
    """`counted` says that the rows are counts of judgments, with no annotators."""
    is_pairs = tuple(map(column_key, keys)) == PAIR
    if is_pairs and not counted:
        pile = with_zeros(pile, reading)
    cells = [pile.column(key, "name the item's column with --item") for key in keys]
    with ThreadPoolExecutor(1) as beside:  # items take as long to encode as the other two columns
        columns = beside.map(encode, cells)
        labels = encode(pile.column(reading.label or "label", "name it with --label"))
        label, scheme = read_labels(labels, reading, pile.error, decimal_comma=pile.decimal_comma)
        annotator, annotators = (None, []) if counted else read_annotators(pile, reading)
    judged = label != MISSING
    item = _items(pile, dict(zip(keys, columns, strict=True)), judged)
    times = pile.column(TIMES).cast("int64").to_numpy() if counted else None
    if times is not None:
        _refuse_counts_given_twice(pile, item, labels.codes)
        judged &= times > 0
    for row in np.flatnonzero(judged & (annotator == 0))[:1] if annotators[:1] == [""] else ():
        raise pile.error(int(row), "this judgment has no annotator; fill the cell in")
    rows = np.arange(len(label), dtype=np.int32)
    if not judged.any():
        raise InputError("there are no judgments: no label is filled in", pile.name)
    warnings = [] if annotator is None else check_owners(pile, reading, item, annotator, annotators)
    judgments = Judgments(item, label, annotator, times, rows, annotators, scheme, pile, keys, warnings=warnings)
    if not judged.all() or not all(len(part.table) for part in pile.parts):
        judgments = judgments.take(judged)
    if idle := [name for name in sorted(set(annotators) - set(judgments.annotators)) if name]:
        notes.remark(f"No label is filled in by {listed(idle)}.")
    judgments = _without_duplicates(judgments, reading)
    refuse_result_as_annotator(judgments, reading, "gold")
    if not is_pairs:
        return judgments
    return as_pairs(replace(judgments, keys=PAIR), declared=bool(reading.labels or reading.order))


def _items(pile: Pile, columns: dict[str, Coded], judged: np.ndarray) -> Codes:
    for key, column in columns.items():
        empty = column.rows_with("")
        for row in empty[judged[empty]][:1] if key != "antecedent" else ():
            raise pile.error(int(row), f"this judgment's {key} is empty; fill the cell in")
    return combine([column.codes for column in columns.values()])


def _refuse_counts_given_twice(pile: Pile, item: Codes, label: Codes) -> None:
    for later, earlier in zip(*_repeats(item, label), strict=True):
        cause = f"this item has its counts already ({pile.place(earlier)})"
        raise pile.error(later, f"{cause}; if it is another item, name the columns that tell so with --item")


def _repeats(item: Codes, other: Codes) -> tuple[Codes, Codes]:
    """The entries that have the same two codes as an earlier one, and for each the one just before it."""
    pairs = paired(item, other, int(other.max(initial=0)) + 1)
    pairs.sort()
    if not (pairs[1:] == pairs[:-1]).any():
        return pairs[:0], pairs[:0]
    order = np.lexsort((other, item))
    again = np.flatnonzero(pairs[1:] == pairs[:-1])
    return order[again + 1], order[again]


def _without_duplicates(judgments: Judgments, reading: Reading) -> Judgments:
    """One judgment for each annotator and item."""
    if judgments.annotator is None:
        return judgments
    later, earlier = _repeats(judgments.item, judgments.annotator)
    if not len(later):
        return judgments
    differing = judgments.label[later] != judgments.label[earlier]
    if differing.any() and reading.duplicates == "error":
        at = np.argmin(np.where(differing, later, len(judgments.item)))
        raise _contradiction(judgments, int(later[at]), int(earlier[at]), reading)
    notes.count("identical rows dropped", int((~differing).sum()))
    notes.count(f"contradicting rows dropped, keeping the {reading.duplicates}", int(differing.sum()))
    return judgments.take(
        np.delete(np.arange(len(judgments.item)), earlier if reading.duplicates == "last" else later)
    )


def _contradiction(judgments: Judgments, later: int, earlier: int, reading: Reading) -> InputError:
    assert judgments.annotator is not None
    pile, row = judgments.pile, int(judgments.row[later])
    item = " ".join(pile.column(key)[row].as_py().strip() for key in judgments.keys)
    who = judgments.annotators[judgments.annotator[later]]
    now, before = (judgments.scheme.names[judgments.label[at]] for at in (later, earlier))
    cause = f"annotator {who} labels item {item} {now!r}, but {before!r} in {pile.place(judgments.row[earlier])}"
    remedy = "keep one with --duplicates first or last, or tell the items apart with --item"
    remedy += remedy_for_two_answers(pile, reading, (int(judgments.row[earlier]), row))
    return pile.error(row, f"{cause}; {remedy}")
