"""The lines of a standoff file, and the four ways in which its offsets may count."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ... import notes
from ...errors import InputError, UsageError
from ...files import Source
from ...formats.base import bare_lines
from ...model.address import Address


@dataclass(frozen=True)
class Convention:
    base: int = 0
    inclusive: bool = False

    def __post_init__(self) -> None:
        if self.base not in (0, 1):
            raise UsageError("--base is 0 or 1")

    @property
    def flags(self) -> str:
        return f"--base {self.base}" + (" --inclusive" if self.inclusive else "")

    def address(self, line: "Line") -> Address:
        return Address(line.sentence, line.start - self.base, line.end - self.base + self.inclusive)

    def offsets(self, address: Address) -> tuple[int, int]:
        return address.start + self.base, address.end + self.base - self.inclusive


CONVENTIONS = tuple(Convention(base, inclusive) for base in (0, 1) for inclusive in (False, True))


class Line(NamedTuple):
    sentence: str
    start: int
    end: int
    number: int


class Entry(NamedTuple):
    anaphor: Line
    antecedents: list[Line]


@dataclass(frozen=True)
class StandoffFile:
    name: str
    entries: list[Entry] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)

    def lines(self) -> list[Line]:
        return [line for entry in self.entries for line in (entry.anaphor, *entry.antecedents)]


_GAP = r"(?<![\s,;])[\s,;]++"
_START = re.compile(r"\s*(#.*\n\s*)*ANA[\s,;]+[^\s,;]+([\s,;]+\d+){2}", re.IGNORECASE)
_LINE = re.compile(rf"(ANA|ANT){_GAP}(\S+?){_GAP}(\d{{1,9}}){_GAP}(\d{{1,9}})", re.IGNORECASE)


def is_standoff(source: Source, head: str) -> bool:
    """By its name, or by a whole first entry: a table may well start with an annotator called Ana."""
    return source.suffix in (".ana", ".ant") or bool(_START.match(head))


def parse(source: Source) -> StandoffFile:
    """All entries, and all faults of syntax."""
    file = StandoffFile(source.name)
    antecedents: list[Line] | None = None
    for number, raw in bare_lines(source):
        text = raw.strip().strip(",;")
        if number == 1 and text.startswith(("<", "# S-ID", "# newdoc", "# sent_id")):
            raise InputError(
                "this is a corpus, not ANA/ANT; --corpus takes one path, such as a folder", file.name, 1
            )
        if text.startswith("#"):
            notes.count("comment lines skipped")
        elif text:
            match = _LINE.fullmatch(text)
            if not match:
                cause = f"expected ANA or ANT, a sentence id and two whole numbers, not {text[:60]!r}"
                file.faults.append(InputError(cause, file.name, number))
                if text[:3].upper() == "ANA":
                    antecedents = []  # its ANT lines are no further fault, and belong to no other anaphor
                continue
            line = Line(match[2], int(match[3]), int(match[4]), number)
            if match[1].upper() == "ANA":
                file.entries.append(Entry(line, antecedents := []))
            elif antecedents is None:
                file.faults.append(InputError("this ANT has no ANA before it", file.name, number))
            else:
                antecedents.append(line)
    return file
