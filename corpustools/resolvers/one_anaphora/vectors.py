"""fastText word vectors, trained here or read from published files, and cut down to fit in a model folder.

Making them needs gensim, unless they come from a .vec file.
"""

import json
import logging
import mmap
import shutil
import struct
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from ... import notes
from ...errors import InputError, missing_extra
from ...files import PathLike, Source
from ...training.weights import read_tensors, write_tensors

_FILE = "vectors.safetensors"


@dataclass(frozen=True)
class Vectors:
    """Word vectors.

    `table` has a row for each of `words`, then for each of `ngrams`, from which other words are made up.
    """

    words: Sequence[str]
    ngrams: Sequence[str]
    table: torch.Tensor

    @classmethod
    def load(cls, folder: Path) -> "Vectors":
        tensors, metadata = read_tensors(folder / _FILE)
        return cls(json.loads(metadata["words"]), json.loads(metadata["ngrams"]), tensors["table"])

    def save(self, folder: Path) -> None:
        names = {"words": json.dumps(self.words), "ngrams": json.dumps(self.ngrams)}
        write_tensors({"table": self.table}, folder / _FILE, names)

    @property
    def size(self) -> int:
        return self.table.shape[1]

    def of(self, texts: Iterable[str]) -> torch.Tensor:
        """A vector of length 1 for each word, or zeros where nothing of it is known."""
        rows = [self.rows(text) for text in texts]
        starts = torch.tensor([0, *map(len, rows[:-1])]).cumsum(0)
        parts = self.table[[row for own in rows for row in own]].float()
        sums = torch.nn.functional.embedding_bag(torch.arange(len(parts)), parts, starts, mode="sum")
        return torch.nn.functional.normalize(sums)

    def rows(self, text: str) -> list[int]:
        words, ngrams = self._indices
        known = [words[spelling] for spelling in (text, text.lower()) if spelling in words]
        return known[:1] or [ngrams[ngram] for ngram in ngrams_of(text.lower()) if ngram in ngrams]

    @cached_property
    def _indices(self) -> tuple[dict[str, int], dict[str, int]]:
        words = {word: row for row, word in enumerate(self.words)}
        return words, {ngram: row for row, ngram in enumerate(self.ngrams, len(self.words))}


def ngrams_of(word: str, shortest: int = 3, longest: int = 6) -> list[str]:
    marked = f"<{word}>"
    return [
        marked[at : at + size]
        for size in range(shortest, min(longest, len(marked)) + 1)
        for at in range(len(marked) - size + 1)
    ]


KEPT = 100_000
"""How many of the commonest words are kept, and how many of the commonest character n-grams."""

_BIN_MARK = (793712314).to_bytes(4, "little")
_BIN_HEADER = struct.Struct("<8xi28xI20xI24x")  # a vector's size, the n-grams' buckets, the words


def trained_vectors(sentences: Sequence[Sequence[str]], seed: int) -> Vectors:
    """fastText's skip-gram with its own defaults, but for a smaller hash table and rarer words."""
    with _gensim() as models:
        settings = {"sg": 1, "alpha": 0.05, "sample": 1e-4, "bucket": 200_000, "workers": 1, "seed": seed}
        rare = 2 if sum(map(len, sentences)) > 10_000 else 1
        return _cut_down(models.FastText(sentences, min_count=rare, **settings).wv, ())


def published_vectors(path: PathLike, needed: Iterable[str]) -> Vectors:
    """The vectors of a .bin or a .vec file. Beside the commonest words, those `needed` are kept."""
    source, asked = Source(str(path)), sorted(set(needed))
    spellings = dict.fromkeys(spelling for word in asked for spelling in (word, word.lower()))
    with source.open() as stream:
        binary = stream.read(len(_BIN_MARK)) == _BIN_MARK
    vectors = _read_bin(source, spellings) if binary else _read_vec(source, spellings)
    if not vectors.table.numel() or not vectors.table.isfinite().all():
        raise _no_vectors("there are none, or they have values that are no numbers or are past 65,504", source)
    notes.count("distinct words without a vector", sum(not vectors.rows(word) for word in asked))
    return vectors


def _no_vectors(why: str, source: Source, line: int | None = None) -> InputError:
    cause = f"these are no fastText word vectors ({why}); --vectors takes a .bin or .vec file, or its .gz"
    return InputError(cause, source.name, line)


def _read_vec(source: Source, needed: Container[str]) -> Vectors:
    """The vectors of a .vec file.

    `COUNT SIZE`, then a line a word, the commonest first. Only the vectors that are kept are held.
    """
    kept: dict[str, Any] = {}
    with source.open() as stream:
        header = stream.readline(100).split()
        if len(header) != 2 or not all(map(bytes.isdigit, header)):
            raise _no_vectors("the first line is not the number of words and their size", source, 1)
        missing, size = map(int, header)
        for number, line in ((number, line) for number, line in enumerate(stream, 2) if line.strip()):
            spelled, _, values = line.rstrip().partition(b" ")
            word, missing = spelled.decode(errors="replace"), missing - 1
            if word in kept:
                notes.count("repeated words among the vectors, of which the first counts")
            elif len(kept) < KEPT or word in needed:
                try:
                    kept[word] = np.array(list(map(float, values.split()))).reshape(size)
                except ValueError:
                    raise _no_vectors(f"a word needs {size:,} numbers", source, number) from None
    if missing > 0:
        raise _no_vectors(f"the file ends {missing:,} words early", source)
    return _table(kept, {})


def _read_bin(source: Source, needed: Collection[str]) -> Vectors:
    with _gensim() as models, _unpacked(source) as name:
        if not _is_whole(Path(name)):
            raise _no_vectors("the file is cut short, or its header is damaged", source)
        try:
            return _cut_down(models.fasttext.load_facebook_vectors(name), needed)
        except Exception as error:  # gensim takes a file's numbers on trust, and then fails in any way
            raise _no_vectors(repr(error)[:80], source) from None


def _is_whole(path: Path) -> bool:
    """Whether a .bin file has the words and the room that its header states. Without, gensim reads for ever."""
    if path.stat().st_size < _BIN_HEADER.size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        size, buckets, words = _BIN_HEADER.unpack_from(data)
        at = _BIN_HEADER.size
        for _ in range(words):
            if (end := data.find(b"\0", at)) < 0:
                return False
            at = end + 10  # past the word's end, count and kind
        return size > 0 and at + 4 * size * (words + buckets) <= len(data)


def _cut_down(keyed: Any, needed: Collection[str]) -> Vectors:
    from gensim.models.fasttext import ft_hash_bytes

    words = dict.fromkeys([*keyed.index_to_key[:KEPT], *(word for word in needed if word in keyed.key_to_index)])
    pieces = (ngrams_of(word.lower(), keyed.min_n, keyed.max_n) for word in words if keyed.bucket)
    commonest = Counter(ngram for own in pieces for ngram in own).most_common(KEPT)
    return _table(
        {word: keyed[word] for word in words},
        {ngram: keyed.vectors_ngrams[ft_hash_bytes(ngram.encode()) % keyed.bucket] for ngram, _ in commonest},
    )


def _table(words: Mapping[str, Any], ngrams: Mapping[str, Any]) -> Vectors:
    rows = np.array([*words.values(), *ngrams.values()])
    return Vectors(list(words), list(ngrams), torch.from_numpy(rows).float().half())


@contextmanager
def _unpacked(source: Source) -> Iterator[str]:
    """A plain file's full path. gensim misreads a gzipped .bin, and would take some names for addresses."""
    if not source.gzipped:
        yield str(Path(source.path).resolve())
        return
    with TemporaryDirectory() as folder:
        with Path(folder, "vectors").open("wb") as plain, source.open() as packed:
            shutil.copyfileobj(packed, plain)
        yield plain.name


@contextmanager
def _gensim() -> Iterator[Any]:
    """gensim's models, with its log silenced."""
    if not find_spec("gensim"):
        raise missing_extra("train", "making word vectors")
    from gensim import models

    logger = logging.getLogger("gensim")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield models
    finally:
        logger.setLevel(level)
