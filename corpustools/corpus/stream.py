"""Streaming a corpus: files are cut into documents, which are read and worked on in parallel."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from .. import notes
from ..errors import InputError, UsageError, place
from ..files import PathLike, Source, note_inputs
from ..formats import get_format
from ..formats.base import EVERYTHING, Chunk, Wanted, bare_lines
from ..metering import DocumentMeter
from ..model.document import Document, clean_id
from .discovery import CorpusFile, companions, find_files, rereadable
from .executor import all_cores, run_in_order
from .ledger import Ledger

Result = TypeVar("Result")
TASK_BYTES = 1 << 20
_NAMED_FAULTS = 10
_REST_SKIPPED = "files skipped from about a fault to their end, however many documents that is"


class Corpus:
    """Files, folders or `-`, and how to read them.

    `format` overrides recognition. `docs` keeps the documents with these ids, given as a list or as a file
    with one a line. `jobs` is the number of processes, `None` for all cores. With `skip_bad`, a malformed
    document is counted and passed over. `columns` names the columns of vertical files. `scheduler` is the
    address of a dask.distributed cluster that sees the same paths, to read them in place of `jobs`.
    """

    def __init__(
        self,
        paths: PathLike | Iterable[PathLike | Source],
        *,
        format: str | None = None,
        docs: PathLike | Iterable[str] | None = None,
        jobs: int | None = 1,
        encoding: str | None = None,
        skip_bad: bool = False,
        columns: Sequence[str] = (),
        scheduler: str | None = None,
    ) -> None:
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        self._named = [path if isinstance(path, Source) else Source(os.fspath(path), encoding) for path in listed]
        if not self._named or (jobs is not None and jobs < 1):
            raise UsageError("a corpus needs at least one path and one process")
        note_inputs(lambda: (source.path for source in self._named))
        self.format = format and format.lower()
        if self.format:
            get_format(self.format)
        if isinstance(docs, str | os.PathLike):
            docs = (line for _, line in bare_lines(Source(os.fspath(docs), encoding_flag=None)))
        self.docs = None if docs is None else frozenset(map(clean_id, docs)) - {""}
        self.jobs = jobs or all_cores()
        self.scheduler = scheduler
        self.skip_bad = skip_bad
        self.left_out = self.docs is not None
        """Whether a document may be missing from what was read, through `docs` or by being skipped."""
        self.columns = tuple(columns.split(",") if isinstance(columns, str) else columns)

    @cached_property
    def sources(self) -> list[Source]:
        sources = [replace(rereadable(source), columns=self.columns) for source in self._named]
        return sources if self.scheduler is None else [source.anchored() for source in sources]

    @cached_property
    def files(self) -> list[CorpusFile]:
        return [file for source in self.sources for file in find_files(source, self.format)]

    def only(self, docs: Iterable[str]) -> "Corpus":
        """The same files, with these documents in place of `docs`."""
        narrowed = copy(self)
        narrowed.docs = frozenset(docs)
        return narrowed

    def document_ids(self) -> list[str]:
        """Without reading the documents, so whether they are well-formed is not known."""
        note_inputs(self._paths)
        chunks = (chunk for file in self.files for chunk in _chunks(file.source, file.format))
        return [
            chunk.id
            for chunk in chunks
            if isinstance(chunk, Chunk) and (self.docs is None or chunk.id in self.docs)
        ]

    def __iter__(self) -> Iterator[Document]:
        return self.map(whole)

    def map(
        self,
        work: Callable[[Document], Result],
        wanted: Wanted = EVERYTHING,
        on_fault: Callable[[InputError], None] | None = None,
    ) -> Iterator[Result]:
        """`work(document)` for each document, in order. `work` must survive pickling.

        `on_fault` takes every fault that reading finds, in place of the first being raised.
        """
        note_inputs(self._paths)
        unseen, read, bad = set(self.docs or ()), 0, 0
        with closing(Ledger[str]()) as places:
            for outcome in self._outcomes(_Job(work, wanted, self.docs, bool(on_fault))):
                if isinstance(outcome, _Done):
                    if (first := places.enter(outcome.id, place(outcome.path, outcome.line))) is None:
                        unseen.discard(outcome.id)
                        read += 1
                        yield outcome.result
                        continue
                    cause = f"the document id {outcome.id!r} is also that of {first}"
                    _handle(InputError(cause, outcome.path, outcome.line), on_fault)
                elif self.skip_bad and not on_fault:
                    unfinished = isinstance(outcome, _Unfinished)
                    notes.count(_REST_SKIPPED if unfinished else "malformed documents skipped")
                    self.left_out = True
                    if (bad := bad + 1) <= _NAMED_FAULTS:
                        notes.remark(f"skipped: {outcome}")
                else:
                    has_remedy = on_fault or "encoding" in outcome.cause or "raises the limit" in outcome.cause
                    hint = "" if has_remedy else " (--skip-bad goes on without it)"
                    _handle(InputError(outcome.cause + hint, outcome.path, outcome.line), on_fault)
        _account(read, sorted(unseen))

    def _paths(self) -> Iterator[str]:
        yield from (file.path for file in self.files)
        formats = {file.format for file in self.files}
        yield from (other.path for source in self.sources for other in companions(source, formats))

    def _outcomes(self, job: "_Job[Result]") -> Iterator["_Done[Result] | InputError"]:
        done, total = 0, sum(file.size for file in self.files)
        for outcomes, said, size in run_in_order(job, self._tasks(), self.jobs, self.scheduler):
            said.pass_on()
            yield from outcomes
            notes.progress(done := done + size, total)

    def _tasks(self) -> Iterator[list["_Part"]]:
        task: list[_Part] = []
        size = 0
        for part in (part for file in self.files for part in _parts(file)):
            task.append(part)
            if (size := size + part.size) >= TASK_BYTES:
                yield task
                task, size = [], 0
        if task:
            yield task


CorpusLike: TypeAlias = Corpus | PathLike | Iterable[PathLike]


def as_corpus(corpus: CorpusLike) -> Corpus:
    return corpus if isinstance(corpus, Corpus) else Corpus(corpus)


def whole(document: Document) -> Document:
    return document


def _account(read: int, missing: list[str]) -> None:
    if missing and not read:
        raise InputError(f"none of the documents of --docs is in the corpus; the first is {missing[0]!r}")
    if missing:
        notes.count(f"documents of --docs not found, such as {missing[0]}", len(missing))
    notes.count("documents read", read, even_zero=True)


def _handle(error: InputError, on_fault: Callable[[InputError], None] | None) -> None:
    if on_fault is None:
        raise error
    on_fault(error)


class _Part(NamedTuple):
    """A whole file for a worker to cut, or what came of cutting a large one here."""

    content: Source | Chunk | InputError
    format: str
    size: int


def _parts(file: CorpusFile) -> Iterator[_Part]:
    # Cutting in the workers spares sending the text; cutting here keeps a large file's memory small.
    # The copy of a pipe is on this machine alone.
    source = file.source
    small = file.size * (8 if source.gzipped else 1) <= get_format(file.format).small_file
    if small and not source.copy_of:
        yield _Part(source, file.format, file.size)
    else:
        for chunk in _chunks(source, file.format):
            yield _Part(chunk, file.format, chunk.size if isinstance(chunk, Chunk) else 0)


def _chunks(source: Source, format: str) -> Iterator[Chunk | InputError]:
    meter = DocumentMeter()
    try:
        for chunk in get_format(format).split(replace(source, meter=meter)):
            meter.restart()
            yield chunk
    except InputError as error:
        yield _Unfinished(*error.args)


class _Unfinished(InputError):
    """A fault past which a file cannot be cut into documents."""


@dataclass(frozen=True)
class _Done(Generic[Result]):
    id: str
    path: str
    line: int
    result: Result


@dataclass(frozen=True)
class _Job(Generic[Result]):
    work: Callable[[Document], Result]
    wanted: Wanted
    docs: frozenset[str] | None
    all_faults: bool

    def __call__(self, task: list[_Part]) -> tuple[list[_Done[Result] | InputError], notes.Notes, int]:
        with notes.collect_notes() as said:
            outcomes = [outcome for part in task for outcome in self._outcomes(part)]
        return outcomes, said, sum(part.size for part in task)

    def _outcomes(self, part: _Part) -> Iterator[_Done[Result] | InputError]:
        for chunk in _chunks(part.content, part.format) if isinstance(part.content, Source) else [part.content]:
            if isinstance(chunk, InputError):
                yield chunk
            elif self.docs is not None and chunk.id not in self.docs:
                notes.count("documents left out by --docs")
            else:
                yield from self._read(chunk, part.format)

    def _read(self, chunk: Chunk, format: str) -> Iterator[_Done[Result] | InputError]:
        try:
            document = get_format(format).read(chunk, self.wanted)
        except InputError as error:
            yield error
            return
        faults = [chunk.error(f.cause, f.line) for f in document.faults if f.fatal or self.all_faults]
        yield from faults if self.all_faults else faults[:1]
        if self.all_faults or not faults:
            yield _Done(chunk.id, chunk.source.name, chunk.line, self.work(document))
