"""fastText vectors, cut down to a table that fits in a model folder."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from ...training.weights import read_tensors, write_tensors

_FILE = "vectors.safetensors"


@dataclass(frozen=True)
class Vectors:
    """`table` has a row for each of `words`, then for each of `ngrams`, from which other words are made up."""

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
