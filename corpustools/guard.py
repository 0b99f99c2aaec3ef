"""The overwrite guard: an input is never a target, and people's work is replaced only with `--overwrite`.

Work is a study, a filled-in sheet, or a project that was edited in an annotation tool.
"""

import filecmp
import gzip
import hashlib
import json
import os
import re
import stat
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from . import files, notes
from .errors import CheckFailed, InputError, UsageError
from .files import GZIP_MAGIC, STANDARD_STREAM, Listing, PathLike, Source, setting
from .outputs import Batch, is_stream, together
from .tables import SUFFIXES, aliases, column_key, known_keys

if TYPE_CHECKING:
    from .tables.table import Table

MANIFEST = ".corpustools.json"
_MANIFEST_FORMAT = {"format": "corpustools-manifest", "version": 1}
_SQLITE = b"SQLite format 3\0"
_BESIDE_A_DATABASE = ("-wal", "-shm", "-journal")
_HEAD_BYTES = 1 << 16

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@dataclass
class _Run:
    overwrite: bool
    listings: list[Listing] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    readings: Counter[tuple[int, int] | None] = field(default_factory=Counter)
    batch: Batch = field(default_factory=Batch)

    def check(self, target: Path, draft: Path | None) -> None:
        self.refuse_input(target)
        if is_stream(target):
            return
        if cause := _database(target):
            refuse(target, cause)
            # A log that stayed would be taken for part of the new file.
            for log in filter(Path.exists, (Path(f"{target.resolve()}{end}") for end in _BESIDE_A_DATABASE)):
                self.batch.moves[log] = None
        elif (
            draft and not self.overwrite and target.is_file() and (cause := _filled_in(target, draft, self.paths))
        ):
            refuse(target, cause)

    def refuse_input(self, target: Path) -> None:
        if identity := _identity(target):
            while self.listings:
                paths = list(self.listings.pop()())
                self.readings.update(map(_identity, paths))
                self.paths += map(Path, paths if len(paths) == 1 else ())  # a table, not a corpus
            if self.readings[identity] > 0:
                name = "standard output" if is_stream(target) else target
                raise UsageError(f"{name} is an input, and writing would overwrite it; name another file")


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextmanager
def guarding(overwrite: bool) -> Iterator[None]:
    """Check each output of the block, and write all or none. It joins a block around it.

    What was written whole is kept if a check fails or the reader of a pipe leaves.
    """
    if _run.get():
        yield
        return
    run, ending = _Run(overwrite), None
    run.batch.check = run.check
    with setting(_run, run), setting(files.inputs, run.listings), together(run.batch):
        try:
            yield
        except (CheckFailed, BrokenPipeError) as error:
            ending = error
        for target in run.batch.moves:
            run.refuse_input(target)
    if ending:
        raise ending


def guarded(step: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """For a step that writes files, and has the keyword `overwrite`."""

    @wraps(step)
    def run(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        with guarding(bool(kwargs.get("overwrite"))):
            return step(*args, **kwargs)

    return run


def refuse(target: PathLike, cause: str) -> None:
    """`target` holds work, so it stays unless the user gave `--overwrite`."""
    if run := _run.get():
        run.refuse_input(Path(target))
    if not (run and run.overwrite):
        raise InputError(f"{cause}; write elsewhere, or replace it with --overwrite", os.fspath(target))


def pass_over(path: PathLike) -> None:
    """A file that was opened turns out to be no input, as an earlier result that `*.csv` has caught."""
    if run := _run.get():
        run.readings[_identity(path)] -= 1


def _identity(path: PathLike) -> tuple[int, int] | None:
    """The same for every name of a file, links included; `None` for what is no regular file."""
    with suppress(OSError):
        found = Path("/dev/stdin" if path == STANDARD_STREAM else path).stat()
        if stat.S_ISREG(found.st_mode):
            return found.st_dev, found.st_ino
    return None


def _starts_with(path: Path, start: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(start)) == start


def _database(target: Path) -> str:
    if _starts_with(target, _SQLITE):
        return "this is a study or another database, and may hold answers"
    name = target.name
    if name.endswith(_BESIDE_A_DATABASE) and _starts_with(target.parent / name.rpartition("-")[0], _SQLITE):
        return "this is part of a study or another database"
    return "the log of a study is beside this, and may hold answers" * Path(f"{target}-wal").exists()


def _filled_in(old: Path, new: Path, inputs: Iterable[Path]) -> str:
    """Why `old` is a sheet that someone has worked on, or nothing."""
    if filecmp.cmp(old, new, shallow=False):
        return ""
    if _starts_with(old, b"PK\x03\x04") or _starts_with(old, b"\xd0\xcf\x11\xe0"):  # or an old or locked one
        return "" if _is_our_workbook(old) else "this was saved by another program, and may be filled in"
    if _has_same_plain_header(old, new):
        return ""
    if (sheet := _table(old, _HEAD_BYTES)) is None:  # a typing error must not hide the header
        sheet = _table(old, _HEAD_BYTES, first_line=True)
    if sheet is None:
        return ""
    fresh = _table(new, _HEAD_BYTES)
    if fresh is not None and fresh.columns == sheet.columns:  # the same step again
        answers = [name for name in _typed_columns(sheet, fresh.columns) if _has_text(fresh, name)]
        if answers and (cause := _corrected(old, inputs)):
            return cause
    else:
        is_export = fresh is not None and _EXPORTED.issubset(fresh.columns) and _EXPORTED.issubset(sheet.columns)
        answers = ["label"] * is_export
        if _is_foreign(sheet, old):
            return "this is a table that no command writes, and may hold judgments"
    if not (typed := [name for name in _typed_columns(sheet, _columns(fresh)) if name not in answers]):
        return ""
    if not any(_has_text(sheet, column) for column in typed):
        sheet = _table(old, -1)
    filled = (column for column in typed if sheet is None or _has_text(sheet, column))
    return next((f"its column {column!r} is filled in" for column in filled), "")


def _has_same_plain_header(old: Path, new: Path) -> bool:
    """Whether both start with one line that has no column for answers. Most reruns need no more reading."""
    with old.open("rb") as one, new.open("rb") as other:
        line, again = one.readline(_HEAD_BYTES), other.readline(_HEAD_BYTES)
    keys = {column_key(name) for name in re.split('[\t,"]', line.decode(errors="replace"))}
    is_text = line.isascii() and b"\0" not in line and not line.startswith((b"PAR1", b'{"'))
    return line == again and is_text and not _answer_columns(keys)


def _columns(table: "Table | None") -> list[str]:
    return [] if table is None else table.columns


def _corrected(old: Path, inputs: Iterable[Path]) -> str:
    """For a step that passes labelled rows on, as `draw` does: a row that its input lacks is someone's work."""
    tables = (_table(path, -1) for path in (old, *inputs) if Source(str(path)).suffix in SUFFIXES)
    if (sheet := next(tables, None)) is None:
        return ""
    sources = [table for table in tables if table is not None and table.columns == sheet.columns]
    rows = [set(zip(*map(table.strings, table.columns), strict=True)) for table in (sheet, *sources)]
    return "this has labelled rows that the input lacks" * bool(sources and rows[0].difference(*rows[1:]))


def _is_our_workbook(path: Path) -> bool:
    """A spreadsheet program stores when it saved a file, and we do not."""
    with suppress(zipfile.BadZipFile, zlib.error, KeyError), zipfile.ZipFile(path) as workbook:
        with workbook.open("docProps/core.xml") as stream:
            properties = stream.read(_HEAD_BYTES)
        return b"openpyxl" in properties and b"<dcterms:" not in properties
    return False


def _table(path: Path, size: int, *, first_line: bool = False) -> "Table | None":
    """The rows in a file's first `size` bytes. Bytes that are no UTF-8 are escaped, so any encoding will do."""
    from .tables.sources import TableFile, parse_table

    with suppress(InputError, OSError, EOFError, ValueError, zlib.error), notes.collect_notes():
        if _starts_with(path, b"PAR1"):
            return _parquet_answers(path)
        with gzip.open(path) if _starts_with(path, GZIP_MAGIC) else path.open("rb") as stream:
            data = stream.readline(size) if first_line else stream.read(size)
        if len(data) == size:
            data = data[: data.rfind(b"\n") + 1]
        text = data.replace(b"\0", b"").lstrip(b"\xff\xfe").decode(errors="backslashreplace")
        return parse_table(text.encode(), TableFile(""))
    return None


def _parquet_answers(path: Path) -> "Table":
    """The table, with no rows unless it has a column for answers: a corpus or a list of pairs can be huge."""
    import pyarrow.parquet

    from .tables.sources import read_table

    empty = read_table(pyarrow.parquet.read_schema(path).empty_table())
    return read_table(pyarrow.parquet.read_table(path)) if _typed_columns(empty, ()) else empty


def _has_text(table: "Table", column: str) -> bool:
    return column in table.columns and any(table.strings(column))


_ANSWERS = {"label", "decision", "gold", *aliases("label")}
_ITEMS = {"anaphor", "item", *map(column_key, aliases("item"))}
_AGGREGATED = {"confidence", "judgments", "tie"}
_EXPORTED = {"annotator", "seconds"}
_COMPUTED = {
    *_AGGREGATED,
    *_EXPORTED,
    "decided",
    "kept",
    "answers",
    "proposed",
    "text",
    "agreement",
    "step",
    "fold",
}


_OURS = {"anaphor", "mention", "judgments", "items", "proposed", "split", "verdict", "role"}
"""Every table that a command makes has one of these columns, but for a confusion matrix."""


def _is_by_label(table: "Table") -> bool:
    first, *others = table.columns
    return (first == "label" and "judgments" in others) or (bool(others) and table.strings(first) == others)


def _is_foreign(table: "Table", path: Path) -> bool:
    is_text = SUFFIXES.get(Source(str(path)).suffix) in ("csv", "tsv") and not _starts_with(path, b"#")
    is_sheet = is_text and len(table) > 2 and len(table.columns) > 1
    return is_sheet and _OURS.isdisjoint(table.columns) and not (_is_by_label(table) or _typed_columns(table, ()))


def _answer_columns(keys: Set[str]) -> set[str]:
    """Of a table's column keys, those under which people answer."""
    answers = {key for key in keys if key in _ANSWERS or key.startswith("answer.")}
    if keys >= {"template", "antecedent"} and not keys & {"seconds", "decided"}:  # added to mine's
        answers.add("antecedent")
    return answers


def _typed_columns(old: "Table", new: Sequence[str]) -> list[str]:
    """The columns of `old` that are for people's answers, or that someone added to a table of items."""
    keys = {column_key(column): column for column in old.columns}
    typed = _answer_columns(keys.keys())
    if keys.keys() >= _AGGREGATED or _is_by_label(old):
        typed.discard("label")
    if keys.keys() & _ITEMS:
        typed |= keys.keys() - known_keys() - _COMPUTED - set(map(column_key, new))
    return [column for key, column in keys.items() if key in typed]


def record_project(draft: Path, target: Path) -> None:
    """For files that people edit where they lie: refuse to replace one that has changed since we wrote it.

    The digests of what we wrote are in a hidden file of the folder.
    """
    written = _recorded(target / MANIFEST)
    for new in sorted(draft.iterdir()):
        old, digest = target / new.name, _digest(new)
        holds_nothing = not old.is_file() or (new.name not in written and not old.stat().st_size)
        if not holds_nothing and _digest(old) not in (digest, written.get(new.name)):
            refuse(old, "this was edited after it was written" if new.name in written else "this may be annotated")
        written[new.name] = digest
    manifest = _MANIFEST_FORMAT | {"sha256": dict(sorted(written.items()))}
    (draft / MANIFEST).write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")


def _recorded(manifest: Path) -> dict[str, str]:
    """Without a manifest that we can read, every file counts as someone else's."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        return dict(json.loads(manifest.read_bytes())["sha256"])
    return {}


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
