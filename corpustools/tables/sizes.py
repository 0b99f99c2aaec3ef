"""Holding a table to the limits, where a small file could ask for much memory."""

from .. import limits
from ..errors import InputError

CELL_BYTES = 8
"""What even an empty cell takes."""


def check_lines(data: bytes, name: str) -> None:
    """Goes from each line end to the last one within the limit, so that it costs next to nothing."""
    longest, start = limits.LINE_MB.value * limits.MEGABYTE, 0
    while len(data) - start > longest:
        end = max(data.rfind(line_end, start, start + longest + 1) for line_end in (b"\n", b"\r"))
        if end < 0:
            line = max(data.count(line_end, 0, start) for line_end in (b"\n", b"\r")) + 1
            raise InputError(limits.LINE_MB.cause, name, line)
        start = end + 1


def check_padding(given: int, rows: int, columns: int, name: str) -> None:
    """Refuse to fill a large grid up around a few `given` cells."""
    limits.check_unpacking(given * CELL_BYTES, rows * columns * CELL_BYTES, name, limits.CELLS_FREELY)
