"""How much one input may ask of memory and time. Each limit lies well above real use, and a variable raises it."""

import os
from dataclasses import dataclass

from .errors import InputError, UsageError

MEGABYTE = 1_000_000
_UNDIVIDED = " (are the starts of its documents marked, as by # newdoc?)"


@dataclass(frozen=True)
class Limit:
    """`excess` says what is wrong, with `{}` for the limit. `variable` is the environment's that overrides it."""

    variable: str
    default: int
    excess: str

    @property
    def value(self) -> int:
        setting = os.environ.get(self.variable, "").strip()
        if setting and not (setting.isdecimal() and int(setting)):
            raise UsageError(f"{self.variable} must be a whole number above 0, not {setting!r}")
        return int(setting or self.default)

    @property
    def cause(self) -> str:
        return f"{self.excess.format(f'{self.value:,}')}; {self.variable} raises the limit"

    def check(self, amount: float, path: str | None = None, line: int | None = None) -> None:
        if amount > self.value:
            raise InputError(self.cause, path, line)


LINE_MB = Limit("CORPUSTOOLS_MAX_LINE_MB", 32, "this line is longer than {} MB")
DOCUMENT_MB = Limit("CORPUSTOOLS_MAX_DOCUMENT_MB", 256, "one document is larger than {} MB" + _UNDIVIDED)
DOCUMENT_LINES = Limit(
    "CORPUSTOOLS_MAX_DOCUMENT_LINES", 10_000_000, "one document has more than {} lines" + _UNDIVIDED
)
XML_DEPTH = Limit("CORPUSTOOLS_MAX_XML_DEPTH", 200, "its XML is nested more than {} deep")
XML_EXPANSION_MB = Limit("CORPUSTOOLS_MAX_XML_EXPANSION_MB", 10, "its XML entities expand to more than {} MB")
UNPACKING = Limit("CORPUSTOOLS_MAX_UNPACKING", 200, "it unpacks to more than {} times its size")
PAIRS = Limit(
    "CORPUSTOOLS_MAX_PAIRS",
    5_000_000,
    "one document has more than {} pairs (--max-distance or # newdoc cuts them)",
)
REQUEST_BYTES = Limit("CORPUSTOOLS_MAX_REQUEST_BYTES", 65_536, "a request may have {} bytes")
REQUESTS_A_MINUTE = Limit("CORPUSTOOLS_MAX_REQUESTS_A_MINUTE", 30_000, "a link may make {} requests a minute")

UNPACKED_FREELY, CELLS_FREELY = 100 * MEGABYTE, 500 * MEGABYTE
"""However well it was packed, a file may unpack to the first, and a table's cells may take the second."""


def check_unpacking(packed: int, unpacked: int, path: str | None, freely: int = UNPACKED_FREELY) -> None:
    """Both sizes are in bytes."""
    if unpacked > freely:
        UNPACKING.check(unpacked / max(packed, 1), path)
