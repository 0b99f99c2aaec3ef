"""A table with the right label for some items: gold answers, or a manager's decisions."""

from collections import defaultdict

import pyarrow as pa

from .. import notes
from ..errors import InputError
from ..model.address import NULL, normal_antecedent
from ..tables import links
from ..tables.reading import TableLike
from .answers import NO_ANTECEDENT, answer_name
from .coding import tidied
from .judgments import Judgments, Kind
from .labels import members
from .pile import Part
from .settings import Reading
from .sources import read_parts


def read_rulings(table: TableLike, judgments: Judgments, reading: Reading, what: str) -> dict[int, str]:
    """The label for each item number that the table rules on, in the judgments' spelling.

    The ruling stands in the column `decision`, else `gold`, else where a judgment's would. `what` is for messages.
    """
    (part,) = read_parts([table], Reading(item=reading.item, base=reading.base, inclusive=reading.inclusive))
    own = next((name for name in ("decision", "gold") if part.has(name)), None)
    if judgments.kind is Kind.ANSWERS:
        ruled = _answers(part, own)
    else:
        label = reading.label if reading.label and part.has(reading.label) else "label"
        ruled = _labels(part, own or label, judgments, reading)
    named = (tidied(judgments.item_column(key)).to_pylist() for key in judgments.keys)
    items = {key: item for item, key in enumerate(zip(*named, strict=True))}
    found = {items[key]: label for key, label in ruled.items() if key in items}
    if ruled and not found:
        example = " ".join(next(iter(ruled)))
        raise InputError(
            f"none of these {what} is for an item that was judged (such as {example!r})", part.table.name
        )
    notes.count(f"{what} for items that nobody judged, left out", len(ruled) - len(found))
    return found


def _labels(part: Part, column: str, judgments: Judgments, reading: Reading) -> dict[tuple[str, ...], str]:
    spelling = judgments.scheme.spelling
    known = frozenset().union(*judgments.scheme.sets)
    missing = {spelling.word_key(text) for text in ("", *reading.missing)}
    # MTurk's own name for the item is as good as ours.
    keys = [
        "HITId" if key == "item" and not part.has(key) and part.has("HITId") else key for key in judgments.keys
    ]
    cells = [tidied(part.column(name)).to_pylist() for name in (column, *keys)]
    ruled: dict[tuple[str, ...], str] = {}
    for row, (text, *key) in enumerate(zip(*cells, strict=True)):
        if spelling.word_key(text) in missing:
            notes.count(f"rows with no {column} skipped")
            continue
        try:
            label = spelling.name(text)
        except ValueError as ambiguity:
            raise part.table.error(row, f"{column} {ambiguity}") from None
        if not known.issuperset(members(label)):
            if reading.labels or reading.order:
                raise part.table.error(row, f"{column} {text!r} is not in --labels or --order")
            notes.remark(f"No annotator used the label {label!r}, which {part.table.name} has.")
        if ruled.setdefault(tuple(key), label) != label:
            raise part.table.error(row, f"item {' '.join(key)} is {label!r} here, but {ruled[tuple(key)]!r} above")
    return ruled


def _answers(part: Part, column: str | None) -> dict[tuple[str, ...], str]:
    """In a column of its own, an empty cell is no ruling; in a links table it is an anaphor with no antecedent."""
    table = part.table
    cells = table.strings(column or table.require("antecedent", "or add a column 'decision'"))
    ruled: defaultdict[str, set[str]] = defaultdict(set)
    for row, (anaphor, cell) in enumerate(zip(links.anaphors(table), cells, strict=True)):
        if column and not cell:
            notes.count(f"rows with no {column} skipped")
            continue
        try:
            ruled[anaphor] |= {
                "" if member.lower() == NO_ANTECEDENT.lower() else normal_antecedent(member)
                for member in members(cell)
            }
        except ValueError as error:
            raise table.error(row, f"{error}, nor {NULL} or {NO_ANTECEDENT}") from None
        if NULL in ruled[anaphor] and len(ruled[anaphor]) > 1:
            raise table.error(row, f"{anaphor} is both rejected and accepted")
    anaphors = tidied(pa.array(list(ruled), pa.string())).to_pylist()
    return {(anaphor,): answer_name(found) for anaphor, found in zip(anaphors, ruled.values(), strict=True)}
