"""Columns of text as integer codes, on which all counting is done."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Codes = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
_NO_VARIANT_KANJI = re.compile("[^\uf900-\ufaff\U0002f800-\U0002fa1f]+")  # NFC would make them the usual ones


class Coded(NamedTuple):
    """Row `i` holds `texts[codes[i]]`."""

    codes: Codes
    texts: pa.Array

    def rows_with(self, text: str) -> Codes:
        at = pc.index(self.texts, text).as_py()
        return np.flatnonzero(self.codes == at) if at >= 0 else np.empty(0, np.int64)

    def times(self) -> dict[str, int]:
        """How many rows hold each text."""
        # A block at a time, since bincount first copies its input into wider integers.
        blocks = np.array_split(self.codes, len(self.codes) // max(len(self.texts), 50_000) + 1)
        totals = np.sum([np.bincount(block, minlength=len(self.texts)) for block in blocks], axis=0)
        return dict(zip(self.texts.to_pylist(), totals.tolist(), strict=True))


def encode(column: pa.ChunkedArray) -> Coded:
    """Texts that are the same once `tidied` get one code, and the first's spelling: it may be an address."""
    chunks = pc.dictionary_encode(column).chunks  # which share one dictionary
    if not chunks:
        return Coded(np.empty(0, np.int32), pa.array([], pa.string()))
    codes, texts = np.concatenate([chunk.indices.to_numpy() for chunk in chunks]), chunks[-1].dictionary
    del chunks
    pa.default_memory_pool().release_unused()  # what follows is NumPy's, which cannot use Arrow's spare memory
    keys = tidied(texts)
    if keys.equals(texts):
        return Coded(codes, texts)
    merged = pc.dictionary_encode(keys).indices.to_numpy()
    firsts = np.unique(merged, return_index=True)[1]
    return Coded(merged[codes], pc.utf8_trim_whitespace(texts.take(firsts)))


def tidied(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """For comparing: without whitespace around them, and with the accents joined on that macOS stores apart."""
    trimmed = pc.utf8_trim_whitespace(texts)
    if pc.all(pc.string_is_ascii(trimmed), min_count=0).as_py():
        return trimmed
    composed = partial(_NO_VARIANT_KANJI.sub, lambda run: unicodedata.normalize("NFC", run[0]))
    return pa.array(list(map(composed, trimmed.to_pylist())), pa.string())


def combine(columns: Sequence[Codes]) -> Codes:
    """One code for each combination of codes."""
    codes = columns[0]
    for column in columns[1:]:
        codes = np.unique(paired(codes, column, int(column.max(initial=0)) + 1), return_inverse=True)[1]
    return codes


def paired(first: Codes, second: Codes, width: int) -> Codes:
    """One key for two codes, the second under `width`. The keys sort as the pairs do."""
    keys: Codes = first.astype(np.int32 if (int(first.max(initial=0)) + 1) * width < 2**31 else np.int64)
    keys *= width
    keys += second
    return keys


def compact(codes: Codes) -> tuple[Codes, Codes]:
    """The codes renumbered without gaps, and the old code of each new one."""
    size = int(codes.max(initial=-1)) + 1
    if size > 20 * len(codes):  # a small group's work must not grow with the whole table
        old, new = np.unique(codes, return_inverse=True)
        return new.astype(np.int32), old.astype(np.int64)
    used = np.zeros(size, bool)
    used[codes] = True
    return codes if used.all() else (np.cumsum(used, dtype=np.int32) - 1)[codes], np.flatnonzero(used)


def follows(cells: Codes, source: Codes) -> bool:
    """Whether each code of `source` always comes with the same cell."""
    return int(combine([source, cells]).max()) + 1 == len(compact(source)[1])


def natural_order(*columns: pa.Array | pa.ChunkedArray | Sequence[str]) -> Codes:
    """The indices that sort rows by their texts, with `s2` before `s10`."""
    return np.lexsort([_natural_ranks(column) for column in reversed(columns)])


def _natural_ranks(column: pa.Array | pa.ChunkedArray | Sequence[str]) -> Codes:
    cells = column if isinstance(column, pa.Array | pa.ChunkedArray) else pa.array(column, pa.string())
    texts = pc.unique(cells)
    padded = pc.replace_substring_regex(texts, "([0-9]+)", r"000000000000\1")
    keys = pa.table({"padded": pc.replace_substring_regex(padded, "0*([0-9]{12})", r"\1"), "text": texts})
    order = pc.sort_indices(keys, [("padded", "ascending"), ("text", "ascending")]).to_numpy()
    return np.argsort(order)[pc.index_in(cells, texts).to_numpy()]
