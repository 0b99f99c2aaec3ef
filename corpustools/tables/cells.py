"""Cells: a value as text, text as a number, text that a spreadsheet would run, and what empty cells cost."""

import datetime
import json
import math
import re
from collections.abc import Collection
from typing import Any

from .. import limits

# Full-width signs count, since Japanese spreadsheets run them too.
FORMULA_START = r"'*[ \t\r\n]*[=+\-@＝＋－＠]"
_FORMULA = re.compile(FORMULA_START)
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?([eE][+-]?\d+)?")
_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")

CELL_BYTES = 8
"""What even an empty cell takes."""
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
"""For `str.translate`: ASCII as a Japanese keyboard types it."""


class AmbiguousNumber(ValueError):
    """A point or a comma that could mark decimals or thousands."""

    def __init__(self, text: str) -> None:
        plain = re.sub("[.,]", "", text)
        decimal = f"{text}0" if "." in text else text.replace(",", ".")
        super().__init__(f"{text!r} could be {decimal} or {plain}; write it as one of these")
        self.text = text


def cell_text(value: Any) -> str:
    """How a value is written in a text table. A missing one is empty."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bytes):  # how some programs store text in Parquet
        return value.decode(errors="backslashreplace")
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, datetime.datetime) and value.timetz() == datetime.time():
        return value.date().isoformat()
    return str(value)


def stored_text(value: Any) -> str:
    """The text of a value that a file stored with a type. 3.0 is `3`, as a spreadsheet shows it."""
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return cell_text(int(value) if whole else value)


def parse_number(text: str, *, decimal_comma: bool = False) -> float | None:
    """The number that `text` spells, with a point or a comma, or `None` if it spells none.

    `1,234` is read only where the file is known to use decimal commas; elsewhere it raises `AmbiguousNumber`.
    """
    plain = text.strip() if text.isascii() else text.translate(FULL_WIDTH).replace("−", "-").strip()
    if not _NUMBER.fullmatch(plain):
        return None
    if not decimal_comma and "," in plain and _COULD_BE_THOUSANDS.fullmatch(plain):
        raise AmbiguousNumber(text)
    number = float(plain.replace(",", "."))
    return number if math.isfinite(number) else None


def parse_each(texts: Collection[str], *, decimal_comma: bool = False) -> list[float | None]:
    """`parse_number` for each text on its own."""
    return [parse_number(text, decimal_comma=decimal_comma) for text in texts]


def parse_numbers(texts: Collection[str], *, decimal_comma: bool = False) -> list[float | None]:
    """`parse_number` for the trimmed cells of one column.

    Where commas mark decimals, `1.234` is ambiguous too, unless a cell such as `0.5` shows that points do so.
    """
    numbers = parse_each(texts, decimal_comma=decimal_comma)
    numeric = [text for text, number in zip(texts, numbers, strict=True) if number is not None]
    if decimal_comma or any("," in text for text in numeric):
        pointed = [text for text in numeric if "." in text]
        if pointed and all(map(_COULD_BE_THOUSANDS.fullmatch, pointed)):
            raise AmbiguousNumber(pointed[0])
    return numbers


def guard_formula(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run. The CSV reader takes exactly one off."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def check_padding(given: int, rows: int, columns: int, name: str) -> None:
    """Refuse to fill a large grid up around a few `given` cells."""
    limits.check_unpacking(given * CELL_BYTES, rows * columns * CELL_BYTES, name, limits.CELLS_FREELY)
