"""ANA/ANT standoff files (Khullar et al. 2020, section 4.1): `ANA sid start end`, then its `ANT` lines."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from .. import notes
from ..corpus import CorpusLike, as_corpus
from ..corpus.passages import WINDOW, Passages
from ..errors import InputError, UsageError
from ..files import PathLike, Source
from ..formats.base import bare_lines
from ..model.address import Address, is_address, parse_address
from ..model.relations import ONE
from ..tables.rows import LINK_COLUMNS, Row, Rows
from ..tables.sources import TableLike, read_table
from ..tables.table import Table
from .links import chosen_links

_GAP = r"(?<![\s,;])[\s,;]++"
_START = re.compile(r"\s*(#.*\n\s*)*ANA[\s,;]+[^\s,;]+([\s,;]+\d+){2}", re.IGNORECASE)
_LINE = re.compile(rf"(ANA|ANT){_GAP}(\S+?){_GAP}(\d{{1,9}}){_GAP}(\d{{1,9}})", re.IGNORECASE)
_NAMED_DOUBTS = 3


def read_standoff(
    files: PathLike | Iterable[PathLike],
    *,
    corpus: CorpusLike | None = None,
    base: int = 0,
    inclusive: bool = False,
    encoding: str | None = None,
) -> Rows:
    """Read ANA/ANT files as one links table.

    Args:
        files: One path or several.
        corpus: The corpus that they point into. Each span is then checked, and `doc` and the texts are filled in.
        base: The first token's offset, 0 or 1.
        inclusive: Whether an end is a span's last token, and not the one after it.
        encoding: The files' encoding, if it is not UTF-8.

    Returns:
        A table of `doc anaphor antecedent anaphor_text antecedent_text`.

    Example:
        >>> with open("mine.ana", "w") as file:
        ...     print("ANA S01.6 1 2", file=file)
        >>> corpustools.read_standoff("mine.ana", corpus="english")["anaphor_text"].to_pylist()
        ['one']
    """
    parsed, passages = _load(files, corpus, Convention(base, inclusive), encoding)
    rows: list[Row] = []
    for file in parsed:
        rows += file.links(passages).rows
        notes.count("anaphors read", len(file.entries), even_zero=True)
    anaphors = [{entry.anaphor[:3] for entry in file.entries} for file in parsed]
    if sum(map(len, anaphors)) > len(set().union(*anaphors)):
        notes.remark("these files share anaphors; if each is one annotator's, give them to agree or aggregate")
    return Rows(LINK_COLUMNS, rows)


def check_standoff(
    files: PathLike | Iterable[PathLike],
    corpus: CorpusLike,
    *,
    base: int = 0,
    inclusive: bool = False,
    encoding: str | None = None,
) -> list[InputError]:
    """List every fault of ANA/ANT files.

    Args:
        files: One path or several.
        corpus: The corpus that they point into.
        base: The first token's offset, 0 or 1.
        inclusive: Whether an end is a span's last token, and not the one after it.
        encoding: The files' encoding, if it is not UTF-8.

    Returns:
        The faults in the order of the files, each with its `path`, `line` and `cause`.

    Example:
        >>> with open("mine.ana", "w") as file:
        ...     print("ANA S09.6 1 2", file=file)
        >>> [fault.cause for fault in corpustools.check_standoff("mine.ana", "english")]
        ['the corpus has no sentence S09.6']
    """
    parsed, passages = _load(files, corpus, Convention(base, inclusive), encoding)
    faults = []
    for file in parsed:
        file.keep_read(passages)
        notes.count("anaphors checked", len(file.entries), even_zero=True)
        faults += sorted([*file.errors(passages), *file.doubts(passages)], key=lambda fault: fault.line or 0)
    return faults


def write_standoff(
    links: TableLike, *, base: int = 0, inclusive: bool = False, min_score: float | None = None, top: bool = False
) -> str:
    """Give a links table as the text of an ANA/ANT file.

    Args:
        links: A links table, or its path.
        base: The first token's offset, 0 or 1.
        inclusive: Whether an end is a span's last token, and not the one after it.
        min_score: Keep the rows that score at least this.
        top: Keep each anaphor's best row. It or `min_score` is needed where several of its rows have scores.

    Returns:
        The file's text.

    Example:
        >>> corpustools.write_standoff(corpustools.mine("english")).splitlines()[0]
        'ANA S01.1 12 13'
    """
    convention, table = Convention(base, inclusive), read_table(links)
    lines = []
    for anaphor, group in groupby(chosen_links(table, min_score, top), key=lambda link: link.anaphor):
        chosen = list({link.antecedent: link for link in group}.values())  # once, whatever its relations
        lines.append(_line("ANA", anaphor, convention, table, chosen[0].row))
        for link in chosen:
            notes.count("subtypes that ANA/ANT cannot express", bool(link.subtype))
            if is_address(link.antecedent):
                pieces = link.antecedent.split()
                notes.count("antecedents in several pieces, written as one ANT a piece", int(len(pieces) > 1))
                lines += [_line("ANT", piece, convention, table, link.row) for piece in pieces]
            elif link.antecedent:
                notes.count("special antecedents that ANA/ANT cannot express")
        notes.count("anaphors written")
    return "".join(lines)


def is_standoff(source: Source, head: str) -> bool:
    """Whether a file is ANA/ANT, by its name or a whole first entry: a table may start with an annotator Ana."""
    return source.suffix in (".ana", ".ant") or bool(_START.match(head))


class Line(NamedTuple):
    """An `ANA` or `ANT` line, with its offsets as they are written."""

    sentence: str
    start: int
    end: int
    number: int


class Entry(NamedTuple):
    anaphor: Line
    antecedents: list[Line]


@dataclass(frozen=True)
class Convention:
    """One of the four ways in which offsets may count."""

    base: int = 0
    inclusive: bool = False

    def __post_init__(self) -> None:
        if self.base not in (0, 1):
            raise UsageError("--base is 0 or 1")

    @property
    def flags(self) -> str:
        return f"--base {self.base}" + (" --inclusive" if self.inclusive else "")

    def address(self, line: Line) -> Address:
        return Address(line.sentence, line.start - self.base, line.end - self.base + self.inclusive)

    def offsets(self, address: Address) -> tuple[int, int]:
        return address.start + self.base, address.end + self.base - self.inclusive

    def text(self, line: Line, passages: Passages) -> str | None:
        """The words of a line's span; `None` if the corpus has no such span."""
        try:
            return passages.text([self.address(line)])
        except ValueError:
            return None


CONVENTIONS = tuple(Convention(base, inclusive) for base in (0, 1) for inclusive in (False, True))


@dataclass(frozen=True)
class Standoff:
    """A parsed ANA/ANT file. `faults` are those of its syntax."""

    name: str
    convention: Convention
    entries: list[Entry] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)

    @classmethod
    def parse(cls, source: Source, convention: Convention) -> "Standoff":
        file = cls(source.name, convention)
        antecedents: list[Line] | None = None
        for number, raw in bare_lines(source):
            text = raw.strip().strip(",;")
            if number == 1 and text.startswith(("<", "# S-ID", "# newdoc", "# sent_id")):
                cause = "this is a corpus, not ANA/ANT; --corpus takes one path, such as a folder"
                raise InputError(cause, file.name, 1)
            if text.startswith("#"):
                notes.count("comment lines skipped")
            elif match := _LINE.fullmatch(text):
                line = Line(match[2], int(match[3]), int(match[4]), number)
                if match[1].upper() == "ANA":
                    file.entries.append(Entry(line, antecedents := []))
                elif antecedents is None:
                    file.faults.append(InputError("this ANT has no ANA before it", file.name, number))
                else:
                    antecedents.append(line)
            elif text:
                cause = f"expected ANA or ANT, a sentence id and two whole numbers, not {text[:60]!r}"
                file.faults.append(InputError(cause, file.name, number))
                if text[:3].upper() == "ANA":
                    antecedents = []  # its ANT lines are no further fault, and belong to no other anaphor
        return file

    def lines(self) -> list[Line]:
        return [line for entry in self.entries for line in (entry.anaphor, *entry.antecedents)]

    def addresses(self) -> list[str]:
        """The lines' addresses, not checked yet. One that cannot be stands as the start of its sentence."""
        spans = map(self.convention.address, self.lines())
        return [str(span if 0 <= span.start <= span.end else span._replace(start=0, end=0)) for span in spans]

    def keep_read(self, passages: Passages | None) -> None:
        """Drop and count the entries whose document was not read."""
        read = [entry for entry in self.entries if not passages or passages.was_read(entry.anaphor.sentence)]
        notes.count("anaphors left out, their document not being read", len(self.entries) - len(read))
        self.entries[:] = read

    def links(self, passages: Passages | None) -> Rows:
        """The file as a links table. The first error is raised, and doubts are noted."""
        self.keep_read(passages)
        if found := self.errors(passages):
            more = f" (standoff check lists all {len(found)} faults)" if len(found) > 1 else ""
            raise InputError(found[0].cause + more, self.name, found[0].line)
        doubtful = list(self.doubts(passages))
        for doubt in doubtful[:_NAMED_DOUBTS]:
            notes.remark(f"doubtful: {doubt}")
        notes.count("doubtful lines, which standoff check lists", len(doubtful))
        return Rows(LINK_COLUMNS, list(self._rows(passages)))

    def errors(self, passages: Passages | None) -> list[InputError]:
        """The faults under which the file's addresses would be wrong, in the order of the lines."""
        found = list(self._out_of_range(passages))
        if cause := self._other_convention(passages):
            # The spans that are out of range only follow from it.
            found = [InputError(cause, self.name, self.entries[0].anaphor.number)]
        return sorted(self.faults + found, key=lambda fault: fault.line or 0)

    def doubts(self, passages: Passages | None) -> Iterator[InputError]:
        """The faults of the annotation, which do not keep the file from being read."""
        if self._other_convention(passages):
            return
        seen: dict[tuple[object, ...], Line] = {}
        for anaphor, antecedents in self.entries:
            for line in (anaphor, *antecedents):
                first = seen.setdefault((anaphor[:3], line is anaphor, line[:3]), line)
                if first is not line:
                    yield InputError(f"the same as line {first.number}", self.name, line.number)
        if passages and 2 * self._ones(self.convention, passages) > len(self.entries):
            yield from (InputError(cause, self.name, line.number) for line, cause in self._unlike_one(passages))

    def _rows(self, passages: Passages | None) -> Iterator[Row]:
        for entry in self.entries:
            anaphor = self.convention.address(entry.anaphor)
            doc, text = (passages.passage(anaphor).doc, passages.text([anaphor])) if passages else ("", "")
            for antecedent in map(self.convention.address, entry.antecedents):
                yield doc, str(anaphor), str(antecedent), text, passages.text([antecedent]) if passages else ""
            if not entry.antecedents:
                yield doc, str(anaphor), "", text, ""

    def _out_of_range(self, passages: Passages | None) -> Iterator[InputError]:
        for anaphor, antecedents in self.entries:
            for line in (anaphor, *antecedents):
                address = self.convention.address(line)
                try:
                    if address.start < 0:
                        raise ValueError("the offset 0 cannot be, counting from 1; try --base 0")
                    if line.end < line.start:
                        raise ValueError("the span ends before it starts")
                    if passages:
                        passages.passage(address)
                        if self.convention.text(anaphor, passages) is not None:
                            passages.distance(self.convention.address(anaphor), address)
                except ValueError as error:
                    yield InputError(str(error), self.name, line.number)

    def _other_convention(self, passages: Passages | None) -> str | None:
        """Why the offsets seem to count another way than was said, if they do."""
        given, entries = self.convention, self.entries
        if not entries:
            return None
        if passages is None:
            empty = not given.inclusive and all(entry.anaphor.start == entry.anaphor.end for entry in entries)
            return "every anaphor is empty: its end seems to be inclusive; try --inclusive" if empty else None
        if self._fits(given, passages):
            return None
        if other := next((other for other in CONVENTIONS if self._fits(other, passages)), None):
            return f"the offsets count another way: the anaphors are one or ones only with {other.flags}"
        # One slip must not let a whole file through with its offsets shifted.
        ones = {other: self._ones(other, passages) for other in CONVENTIONS}
        best = max(ones, key=ones.__getitem__)
        if 2 * ones[best] > len(entries) and ones[best] > 2 * ones[given]:
            return f"the offsets count another way: most anaphors are one or ones only with {best.flags}"
        return None

    def _fits(self, convention: Convention, passages: Passages) -> bool:
        in_range = all(convention.text(line, passages) is not None for line in self.lines())
        return in_range and self._ones(convention, passages) == len(self.entries)

    def _ones(self, convention: Convention, passages: Passages) -> int:
        return sum((convention.text(entry.anaphor, passages) or "").lower() in ONE for entry in self.entries)

    def _unlike_one(self, passages: Passages) -> Iterator[tuple[Line, str]]:
        """The lines that break the rules of one-anaphora, each with its cause."""
        for anaphor, antecedents in self.entries:
            text = self.convention.text(anaphor, passages)
            if text is not None and text.lower() not in ONE:
                yield anaphor, f"the anaphor is {text!r}, not one or ones"
            for line in antecedents:
                here, there = self.convention.address(anaphor), self.convention.address(line)
                try:
                    distance = passages.distance(here, there)
                except ValueError:
                    continue  # an error, not a doubt
                if there.start == there.end:
                    yield line, "the antecedent is empty"
                elif distance == 0 and there.start < here.end and here.start < there.end:
                    yield line, "the antecedent overlaps its anaphor"
                elif not 0 <= distance <= WINDOW:
                    window = f"the anaphor's sentence and the {WINDOW} before it"
                    yield line, f"the antecedent is outside the window: {window}"


def _load(
    files: PathLike | Iterable[PathLike], corpus: CorpusLike | None, convention: Convention, encoding: str | None
) -> tuple[list[Standoff], Passages | None]:
    paths = [files] if isinstance(files, str | os.PathLike) else files
    parsed = [Standoff.parse(Source(os.fspath(path), encoding), convention) for path in paths]
    sentences = (line.sentence for file in parsed for line in file.lines())
    return parsed, None if corpus is None else Passages.find(as_corpus(corpus), sentences)


def _line(keyword: str, address: str, convention: Convention, table: Table, row: int) -> str:
    piece, *more = parse_address(address)
    start, end = convention.offsets(piece)
    if more or end < start:
        kind = "an anaphor in several pieces" if more else "an empty span with --inclusive"
        raise table.error(row, f"ANA/ANT cannot express {kind}: {address}")
    return f"{keyword} {piece.sentence} {start} {end}\n"
