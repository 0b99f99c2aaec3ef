"""fastText vectors, cut down to a table that fits in a model folder. Only making them needs gensim."""

import json
import logging
import shutil
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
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
from ...training.checkpoints import read_tensors, write_tensors

KEPT = 100_000
"""How many of the commonest words are kept, and how many of the commonest character n-grams."""

_FILE = "vectors.safetensors"
_BIN_MARK = (793712314).to_bytes(4, "little")


@dataclass(frozen=True)
class Vectors:
    """`table` has a row for each of `words`, then for each of `ngrams`, from which other words are made up."""

    words: Sequence[str]
    ngrams: Sequence[str]
    table: torch.Tensor

    @classmethod
    def trained(cls, sentences: Sequence[Sequence[str]], seed: int) -> "Vectors":
        """fastText's skip-gram with its own defaults, but for a smaller hash table and rarer words."""
        with _gensim() as models:
            settings = {"sg": 1, "alpha": 0.05, "sample": 1e-4, "bucket": 200_000, "workers": 1, "seed": seed}
            rare = 2 if sum(map(len, sentences)) > 10_000 else 1
            return _cut_down(models.FastText(sentences, min_count=rare, **settings).wv, ())

    @classmethod
    def published(cls, path: PathLike, needed: Iterable[str]) -> "Vectors":
        """From a .bin or a .vec file. Beside the commonest words, those `needed` are kept."""
        source = Source(str(path))
        with source.open() as stream:
            binary = stream.read(4) == _BIN_MARK
        with _gensim() as models, _unpacked(source) as name:
            try:
                if binary:
                    return _cut_down(models.fasttext.load_facebook_vectors(name), needed)
                return _cut_down(models.KeyedVectors.load_word2vec_format(name, unicode_errors="replace"), needed)
            except (ValueError, EOFError, AssertionError, NotImplementedError, struct.error) as error:
                cause = f"these are no fastText word vectors ({str(error)[:80]})"
                remedy = "--vectors takes a .bin or .vec file, or its .gz"
                raise InputError(f"{cause}; {remedy}", source.name) from None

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
        rows = [self._rows(text) for text in texts]
        starts = torch.tensor([0, *map(len, rows[:-1])]).cumsum(0)
        parts = self.table[[row for own in rows for row in own]].float()
        sums = torch.nn.functional.embedding_bag(torch.arange(len(parts)), parts, starts, mode="sum")
        return torch.nn.functional.normalize(sums)

    def _rows(self, text: str) -> list[int]:
        words, ngrams = self._indices
        known = [words[spelling] for spelling in (text, text.lower()) if spelling in words]
        return known[:1] or [ngrams[ngram] for ngram in _ngrams(text.lower()) if ngram in ngrams]

    @cached_property
    def _indices(self) -> tuple[dict[str, int], dict[str, int]]:
        words = {word: row for row, word in enumerate(self.words)}
        return words, {ngram: row for row, ngram in enumerate(self.ngrams, len(self.words))}


def _ngrams(word: str, shortest: int = 3, longest: int = 6) -> list[str]:
    marked = f"<{word}>"
    return [
        marked[at : at + size] for size in range(shortest, longest + 1) for at in range(len(marked) - size + 1)
    ]


def _cut_down(keyed: Any, needed: Iterable[str]) -> Vectors:
    from gensim.models.fasttext import ft_hash_bytes

    has_ngrams = bool(getattr(keyed, "bucket", 0))
    asked = sorted(set(needed))
    found = [own for word in asked for own in (word, word.lower()) if own in keyed.key_to_index]
    words = list(dict.fromkeys([*keyed.index_to_key[:KEPT], *found]))
    rows, ngrams = [keyed[word] for word in words], []
    if has_ngrams:
        times = Counter(ngram for word in words for ngram in _ngrams(word.lower(), keyed.min_n, keyed.max_n))
        ngrams = [ngram for ngram, _ in times.most_common(KEPT)]
        rows += [keyed.vectors_ngrams[ft_hash_bytes(ngram.encode()) % keyed.bucket] for ngram in ngrams]
    vectors = Vectors(words, ngrams, torch.from_numpy(np.stack(rows)).half())
    notes.count("distinct words without a vector", sum(not vectors._rows(word) for word in asked))
    return vectors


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
    """Its models, kept quiet."""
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
