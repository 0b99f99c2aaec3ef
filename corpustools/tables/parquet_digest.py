"""The digest in the Parquet files that we write: a SHA-256 of all their other bytes.

It stands just before the footer, where other readers never look. In the metadata, pyarrow and pandas would copy it
into a file that they filter. It is checked before Arrow parses anything, as a damaged file can abort that.
"""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

from ..errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

# The marks have one length, and differ in many bits.
CORPUS, TABLE = b"corpustools-corpus sha256 1\n", b"corpustools-table sha256 1 \n"
_DIGEST_BYTES = 32
_END_BYTES = 8  # the footer's length, and PAR1
_BLOCK_BYTES = 1 << 20


class _Sink(io.RawIOBase):
    """Passes bytes on and digests them; once `held` is set, it collects them there."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.digest = stream, hashlib.sha256()
        self.held: bytearray | None = None

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.held is None:
            self.digest.update(data)
            self.stream.write(data)
        else:
            self.held += data
        return len(data)


@contextmanager
def parquet_writer(stream: IO[bytes], schema: "pa.Schema", mark: bytes) -> Iterator["pq.ParquetWriter"]:
    """A writer whose file gets `mark` and the digest. Page checksums are for other tools."""
    import pyarrow.parquet as pq

    sink = _Sink(stream)
    with pq.ParquetWriter(sink, schema, compression="zstd", write_page_checksum=True) as writer:
        try:
            yield writer
        finally:  # a file that failed gets no footer, so that it cannot pass for whole in a pipe
            sink.held = end = bytearray()
    footer = len(end) - _footer_bytes(end)
    sink.digest.update(end[:footer] + mark + end[footer:])
    stream.write(end[:footer] + mark + sink.digest.digest() + end[footer:])


def _footer_bytes(end: bytes | bytearray) -> int:
    return int.from_bytes(end[-_END_BYTES:-4], "little") + _END_BYTES


def mark_of(stream: IO[bytes]) -> bytes | None:
    """`CORPUS` or `TABLE`, with the stream at the digest; `None` for a file from elsewhere or from 0.1.0."""
    size = stream.seek(0, io.SEEK_END)
    stream.seek(max(size - _END_BYTES, 0))
    if (start := size - _footer_bytes(stream.read()) - _DIGEST_BYTES - len(CORPUS)) < 0:
        return None
    stream.seek(start)
    return mark if (mark := stream.read(len(CORPUS))) in (CORPUS, TABLE) else None


def ends_like_a_table(stream: IO[bytes]) -> bool:
    """For a file whose footer cannot be found: whether a table's mark is near its end."""
    stream.seek(max(stream.seek(0, io.SEEK_END) - _BLOCK_BYTES, 0))
    return TABLE in stream.read()


def verify(stream: IO[bytes], name: str) -> None:
    """Refuse a file that does not match its digest."""
    if not mark_of(stream):
        return
    before, stored, digest = stream.tell(), stream.read(_DIGEST_BYTES), hashlib.sha256()
    stream.seek(0)
    for start in range(0, before, _BLOCK_BYTES):
        digest.update(stream.read(min(_BLOCK_BYTES, before - start)))
    stream.seek(before + _DIGEST_BYTES)
    digest.update(stream.read())
    if digest.digest() != stored:
        raise InputError("this file is damaged: it does not match its digest; restore it or write it again", name)
