"""Holding a stream to the limits while it is read, so that too much is refused before it is in memory."""

import gzip
import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any, cast

from . import limits

_BLOCK = 1 << 16


def watched(stream: IO[bytes], watch: Callable[[bytes], None]) -> IO[bytes]:
    """The same bytes, of which `watch` sees each block first. Closing it leaves `stream` open."""
    return io.BufferedReader(_Watched(stream, watch), _BLOCK)


class _Watched(io.RawIOBase):
    def __init__(self, stream: IO[bytes], watch: Callable[[bytes], None]) -> None:
        self.stream = stream
        self.watch = watch

    def readinto(self, buffer: Any) -> int:
        block = self.stream.read(min(len(buffer), 16 * _BLOCK))
        self.watch(block)
        buffer[: len(block)] = block
        return len(block)

    def readall(self) -> bytes:
        whole = io.BytesIO()
        while block := self.stream.read(16 * _BLOCK):
            self.watch(block)
            whole.write(block)
        return whole.getvalue()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self.stream.seekable()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.stream.seek(offset, whence)


def unpacked(packed: IO[bytes], name: str) -> IO[bytes]:
    """What a gzip stream holds."""
    taken = given = 0

    def take(block: bytes) -> None:
        nonlocal taken
        taken += len(block)

    def give(block: bytes) -> None:
        nonlocal given
        given += len(block)
        limits.check_unpacking(taken, given, name)

    return watched(cast(IO[bytes], gzip.GzipFile(fileobj=watched(packed, take), mode="rb")), give)


@dataclass
class LineMeter:
    """The bytes since the last line end."""

    size: int = 0

    def __call__(self, block: bytes) -> None:
        end = max(block.rfind(b"\n"), block.rfind(b"\r"))
        self.size = self.size + len(block) if end < 0 else len(block) - end - 1
        limits.LINE_MB.check(self.size / limits.MEGABYTE)


@dataclass
class DocumentMeter:
    """What was read of the present document. Whoever cuts the file calls `restart` after each."""

    size: int = 0
    lines: int = 0

    def __call__(self, block: bytes) -> None:
        self.size += len(block)
        limits.DOCUMENT_MB.check(self.size / limits.MEGABYTE)

    def count_lines(self, block: bytes) -> None:
        """Short lines take far more memory than their bytes."""
        self.lines += block.count(b"\n") or block.count(b"\r")
        limits.DOCUMENT_LINES.check(self.lines)

    def restart(self) -> None:
        self.size = self.lines = 0
