"""Ids that a spreadsheet has turned into numbers in some files only: `090` here, and `90` there."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .pile import Part

_NUMBER = re.compile(r"\+?\d{1,40}([.,]\d{1,40})?([eE]\+?\d\d?)?", re.ASCII)
_CHANGEABLE = r"^(\+\d+|0\d+|\d+[.,]\d+|[\d.,]+[eE]\+?\d+|\d{16,})$"
_EXACT_DIGITS = 15
"""A spreadsheet keeps no more of a number, and shows 6 of one that it writes with an exponent."""


def as_number(name: str) -> str:
    """`90` for `090` and `90.0`, and `1.1` for `1.10`. Any other id stays as it is."""
    if not _NUMBER.fullmatch(name):
        return name
    plain = f"{Decimal(name.replace(',', '.')):f}"
    return plain.rstrip("0").rstrip(".") if "." in plain else plain


def _rounded(number: str) -> set[str]:
    """What may be left of a long number."""
    if not number.isdecimal() or not 11 < len(number) <= 40:
        return set()
    cut = number[:_EXACT_DIGITS].ljust(len(number), "0")
    return {cut, *(as_number(f"{Decimal(number):.{digits - 1}E}") for digits in (3, 6, _EXACT_DIGITS))} - {number}


def refuse_respelled(ids: Sequence[tuple[str, Collection[str]]], what: str) -> None:
    """`ids` has each file's name with its ids. A file that has both spellings shows that they are two ids."""
    files, spellings = defaultdict(set), defaultdict(list)
    for at, (_, own) in enumerate(ids):
        for name in filter(_NUMBER.fullmatch, own):
            files[name].add(at)
    for name in sorted(files):
        spellings[as_number(name)].append(name)
    for number, names in spellings.items():
        lossy = [other for less in _rounded(number) for other in spellings.get(less, ())]
        for other in (other for other in [*names[1:], *lossy] if files[other].isdisjoint(files[names[0]])):
            here, there = (ids[min(files[name])][0] for name in (names[0], other))
            cause = f"the {what} {names[0]!r} of {here} is {other!r} here, as if a spreadsheet made it a number"
            remedy = "restore its digits" if other in lossy else "say --ids numbers if they are the same"
            raise InputError(f"{cause}; {remedy}, or --ids text if they differ", there)


def with_matched_ids(parts: Sequence[Part], columns: Sequence[str], ids: str | None) -> list[Part]:
    """`ids` is `text`, `numbers`, or `None` to refuse files for which the two readings differ."""
    parts = list(parts)
    for column in columns if ids == "numbers" or (ids is None and len(parts) > 1) else ():
        having = {at: name for at, part in enumerate(parts) if (name := part.find(column))}
        if ids == "numbers":
            for at, name in having.items():
                parts[at] = _renumbered(parts[at], name)
        distinct = {at: pc.utf8_trim_whitespace(pc.unique(parts[at].column(column))) for at in having}
        if any(pc.any(pc.match_substring_regex(texts, _CHANGEABLE)).as_py() for texts in distinct.values()):
            refuse_respelled([(parts[at].table.name, texts.to_pylist()) for at, texts in distinct.items()], column)
    return parts


def _renumbered(part: Part, column: str) -> Part:
    table = part.table
    numbers, first = table.parsed(column, as_number), dict[str, str]()
    for row, (name, number) in enumerate(zip(table.strings(column), numbers, strict=True)):
        if first.setdefault(number, name) != name:
            raise table.error(row, f"--ids numbers would make one {column} of {first[number]!r} and {name!r}")
    data = table.data.set_column(table.columns.index(column), column, pa.array(numbers, pa.string()))
    return replace(part, table=replace(table, data=data))
