"""Reading a Parquet table, after checking its digest and finding out how large it will be."""

import io
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .. import limits
from ..errors import InputError
from .parquet_digest import verify
from .sizes import CELL_BYTES

_BATCH_ROWS = 65_536
# Real judgments repeat each pair for each worker, and pack to a 130th. So a file counts as if it were larger.
_ALLOWANCE = 5


def read_parquet(data: bytes, name: str) -> pa.Table:
    verify(io.BytesIO(data), name)
    try:
        file, size = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True), 0
        for part in _sizes(data, file.metadata):
            limits.check_unpacking(_ALLOWANCE * len(data), size := size + part, name, limits.CELLS_FREELY)
        table = file.read()
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"this is no readable Parquet file ({error})", name) from None
    return table


def _sizes(data: bytes, metadata: pq.FileMetaData) -> Iterator[int]:
    """The table's bytes in parts: first what the metadata states, and then the texts, which only reading tells."""
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    yield max(metadata.num_rows, sum(abs(group.num_rows) for group in groups)) * CELL_BYTES
    yield sum(abs(group.total_byte_size) for group in groups)
    # Asking for a damaged column's metadata aborts the process, whereas a scan, which keeps nothing, raises.
    pq.ParquetFile(pa.BufferReader(data), metadata=metadata).scan_contents()
    columns = [[group.column(at) for group in groups] for at in range(metadata.num_columns)]
    for at, chunks in enumerate(columns):
        width = max(metadata.schema.column(at).length, CELL_BYTES)
        yield sum(max(chunk.num_values * width, chunk.total_uncompressed_size, 0) for chunk in chunks)
    for at, chunks in enumerate(columns):
        if chunks and chunks[0].physical_type == "BYTE_ARRAY":
            yield from _text_sizes(data, metadata, metadata.schema.column(at).path, chunks)


def _text_sizes(
    data: bytes, metadata: pq.FileMetaData, path: str, chunks: list[pq.ColumnChunkMetaData]
) -> Iterator[int]:
    """A text that is stored once can stand in every row, by a dictionary or as the next one's prefix."""
    rows = _BATCH_ROWS
    by_prefix = any(name.startswith("DELTA") for chunk in chunks for name in chunk.encodings)
    if by_prefix:  # Arrow cannot read these as a dictionary. No text is longer than its chunk.
        allowed = max(limits.UNPACKED_FREELY, limits.UNPACKING.value * len(data))
        rows = max(min(allowed // max(1, *(chunk.total_uncompressed_size for chunk in chunks)), rows), 1)
    file = pq.ParquetFile(pa.BufferReader(data), metadata=metadata, read_dictionary=None if by_prefix else [path])
    for group in range(metadata.num_row_groups):
        for batch in file.iter_batches(rows, [group], [path], use_threads=False):
            yield sum(map(_spelled_out, batch.columns))


def _spelled_out(cells: pa.Array) -> int:
    if isinstance(cells, pa.DictionaryArray):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices), min_count=0).as_py()
    if isinstance(cells, pa.StructArray):
        return sum(map(_spelled_out, cells.flatten()))
    return _spelled_out(cells.values) if hasattr(cells, "values") else cells.nbytes
