"""Writing so that a failed run leaves the old file or folder as it was."""

import gzip
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, cast

from .errors import InputError
from .files import STANDARD_STREAM, PathLike
from .interrupts import uninterrupted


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


@contextmanager
def replacing(target: PathLike) -> Iterator[Path]:
    """A path beside `target` to write to, which takes its place only if the block ends well."""
    final = Path(target).resolve()
    if final.is_dir() or os.fspath(target).endswith(("/", os.sep)):
        raise InputError("this is a folder; name a file to write", os.fspath(target))
    draft = final.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with writing_to(os.fspath(target)):
            yield draft
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
    finally:
        if draft.exists():
            draft.unlink()


@contextmanager
def filling(target: Path) -> Iterator[Path]:
    """A hidden folder to write to, whose files all move into the folder `target` if the block ends well."""
    with writing_to(str(target)):
        inside = next(path for path in (target, *target.resolve().parents) if path.is_dir())
        draft = inside / f".{secrets.token_hex(6)}.part"
        try:
            draft.mkdir()
            yield draft
            names = [path.name for path in draft.iterdir()]
            for folder in filter(Path.is_dir, map(target.joinpath, names)):
                raise InputError("this is a folder, where a file is to be written", str(folder))
            with uninterrupted():
                target.mkdir(parents=True, exist_ok=True)
                for name in names:
                    if (target / name).exists():
                        shutil.copymode(target / name, draft / name)
                    (draft / name).replace(target / name)
        except InputError as error:
            raise InputError(
                error.cause, error.path and error.path.replace(str(draft), str(target)), error.line
            ) from None
        finally:
            with uninterrupted():
                shutil.rmtree(draft, ignore_errors=True)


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
