"""Output files and folders, written so that a failed or interrupted run leaves the old ones as they were."""

import gzip
import os
import secrets
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import IO, cast

from .errors import InputError, UsageError
from .files import STANDARD_STREAM, PathLike, setting

STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C or a polite kill takes effect only after the block."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda sent, frame: received.append(sent))
        for number in STOPPING
        if signal.getsignal(number) not in (None, signal.SIG_IGN)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def writing_to(name: str, remedy: str = "") -> Iterator[None]:
    """What the system refuses in the block, as on a full disk, becomes an error that names the place."""
    try:
        yield
    except OSError as error:
        if isinstance(error, ConnectionError | ChildProcessError):  # a closed pipe, or the step's own failure
            raise
        raise InputError(f"cannot write: {error.strerror or error}{remedy}", name) from None


def temporary_space() -> AbstractContextManager[None]:
    return writing_to(tempfile.gettempdir(), "; TMPDIR names another folder for temporary files")


@dataclass
class Batch:
    """Outputs that take their places together. `check` may refuse a target, before and after its draft is written.

    `moves` has each target's draft, or `None` for a file that is to go. `drafts` are removed in the end.
    """

    check: Callable[[Path, Path | None], None] = lambda target, draft: None
    moves: dict[Path, Path | None] = field(default_factory=dict)
    drafts: ExitStack = field(default_factory=ExitStack)

    def add(self, target: Path, final: Path, draft: Path) -> None:
        """`target` is `final` as the user named it."""
        if target.is_dir():
            raise InputError("this is a folder, where a file is to be written", str(target))
        if self.moves.get(final):
            raise UsageError(f"{target} is named for two outputs; give each its own file")
        self.check(target, draft)
        if final.exists() and not _private.get():
            shutil.copymode(final, draft)
        self.moves[final] = draft

    def commit(self) -> None:
        """If one file cannot take its place, those before it are put back."""
        with uninterrupted(), ExitStack() as undo:
            for final, draft in self.moves.items():
                with writing_to(str(final)):
                    for folder in reversed(list(takewhile(lambda path: not path.exists(), final.parents))):
                        folder.mkdir()
                        undo.callback(folder.rmdir)
                    if len(self.moves) > 1 and final.exists():
                        undo.callback(final.replace(self.draft_in(final.parent)).replace, final)
                    if draft:
                        undo.callback(draft.replace(final).unlink)
            undo.pop_all()

    def draft_in(self, folder: Path) -> Path:
        """A hidden name for a file or a folder."""
        draft = folder / f".{secrets.token_hex(6)}.part"
        self.drafts.callback(_remove, draft)
        return draft


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    elif draft.exists():
        draft.unlink()


_batch: ContextVar[Batch | None] = ContextVar("batch", default=None)
_private = ContextVar("private", default=False)


@contextmanager
def together(batch: Batch | None = None) -> Iterator[Batch]:
    """The files that the block writes appear when it ends well, or none does. It joins a block around it."""
    if outer := _batch.get():
        yield outer
        return
    batch = batch or Batch()
    try:
        with setting(_batch, batch):
            yield batch
        batch.commit()
    finally:
        with uninterrupted():
            batch.drafts.close()


def private() -> AbstractContextManager[None]:
    """Only their owner can read the files that the block writes."""
    return setting(_private, True)


@contextmanager
def replacing(target: PathLike) -> Iterator[Path]:
    """A path beside `target` to write to, which takes its place only if the block ends well."""
    final = Path(target).resolve()
    if final.is_dir() or os.fspath(target).endswith(("/", os.sep)):
        raise InputError("this is a folder; name a file to write", os.fspath(target))
    with together() as batch, writing_to(os.fspath(target)):
        batch.check(Path(target), None)
        draft = batch.draft_in(final.parent)
        if _private.get():
            draft.touch(0o600)
        yield draft
        batch.add(Path(target), final, draft)


@contextmanager
def filling(target: Path) -> Iterator[Path]:
    """A hidden folder to write to, whose files all move into the folder `target` if the block ends well."""
    with together() as batch, writing_to(str(target)):
        final = target.resolve()
        draft = batch.draft_in(next(path for path in (final, *final.parents) if path.is_dir()))
        draft.mkdir()
        try:
            with setting(_batch, None):  # within the draft, a file is there at once
                yield draft
        except InputError as error:
            path = error.path and error.path.replace(str(draft), str(target))
            raise error.at(path, error.line) from None
        for name in sorted(file.relative_to(draft) for file in draft.rglob("*") if file.is_file()):
            batch.add(target / name, final / name, draft / name)


def is_stream(target: PathLike | None) -> bool:
    """Standard output, a device or a pipe: what cannot be replaced by renaming."""
    if target is None or os.fspath(target) == STANDARD_STREAM:
        return True
    path = Path(target)
    names_descriptor = os.fspath(target).startswith(("/dev/std", "/dev/fd/"))
    return names_descriptor or (path.exists() and not (path.is_file() or path.is_dir()))


def is_folder(target: PathLike | None) -> bool:
    """For a step that writes either: a folder that exists, or a new name that ends in a slash or has no suffix."""
    if target is None or is_stream(target):
        return False
    path = Path(target)
    return path.is_dir() or (not path.exists() and (os.fspath(target).endswith(("/", os.sep)) or not path.suffix))


def output_name(target: PathLike | None) -> str:
    return "standard output" if target is None or target == STANDARD_STREAM else os.fspath(target)


@contextmanager
def open_output(target: PathLike | None) -> Iterator[IO[bytes]]:
    """Standard output for `None` or `-`; else a file that appears whole or not at all."""
    if is_stream(target) and (batch := _batch.get()):  # the shell may have led it to an input
        batch.check(Path("/dev/stdout" if target is None or target == STANDARD_STREAM else target), None)
    if target is None or target == STANDARD_STREAM:
        with writing_to(output_name(target)):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
    elif is_stream(target):
        with writing_to(os.fspath(target)), Path(target).open("ab") as stream:
            yield stream
    else:
        with replacing(target) as draft, draft.open("wb") as stream:
            if os.fspath(target).lower().endswith(".gz"):
                with gzip.GzipFile("", "wb", fileobj=stream, mtime=0) as packed:
                    yield cast(IO[bytes], packed)
            else:
                yield stream


def write_text(text: str, target: PathLike | None) -> None:
    with open_output(target) as stream:
        stream.write(text.encode(errors="backslashreplace"))
