"""A document as an encoder's sub-words, aligned to its tokens and cut into windows."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from ...model.document import Document
from .questions import Pieces


@dataclass(frozen=True)
class Subwords:
    """`covering[s][t]` is the range of `ids` that overlaps token t of sentence s. It is never empty."""

    ids: list[int]
    covering: list[list[range]]

    @classmethod
    def of(cls, document: Document, tokenizer: Any, *, spaced: bool) -> "Subwords":
        """With `spaced`, the encoder sees a space between any two tokens, and else the text as it was written."""
        ids: list[int] = []
        covering = []
        for sentence in document.sentences:
            words = [token.form + (" " if spaced or token.after else "") for token in sentence.tokens]
            starts = list(accumulate(map(len, words), initial=0))
            own, offsets = _tokenised(words, starts, tokenizer)
            lefts, rights = ([offset[side] for offset in offsets] for side in (0, 1))
            ranges = []
            for token, start in zip(sentence.tokens, starts, strict=False):
                # A token that the tokenizer drops, such as a wide space, borrows the sub-word after it.
                first = min(bisect_right(rights, start), len(own) - 1)
                end = max(bisect_left(lefts, start + len(token.form)), first + 1)
                ranges.append(range(len(ids) + first, len(ids) + end))
            ids += own
            covering.append(ranges)
        return cls(ids, covering)

    def at(self, pieces: Pieces) -> list[int]:
        """The sub-words of an address, in order. An empty node has those of the token beside it."""
        found: set[int] = set()
        for piece in pieces:
            tokens = self.covering[piece.sentence]
            for covered in tokens[piece.start : piece.end] or tokens[: piece.start + 1][-1:]:
                found.update(covered)
        return sorted(found) or [0]


def _tokenised(words: list[str], starts: list[int], tokenizer: Any) -> tuple[list[int], list[tuple[int, int]]]:
    """Ids, at least one, and their characters. A corpus's own `<pad>` or `[SEP]` is text like any other."""
    settings = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
    if tokenizer.is_fast:
        found = tokenizer("".join(words).rstrip(" "), return_offsets_mapping=True, **settings)
        ids, offsets = found["input_ids"], found["offset_mapping"]
    else:  # one written in Python gives no offsets, so it gets a word at a time
        ids, offsets = [], []
        for word, start in zip(words, starts, strict=False):
            own = tokenizer(word.rstrip(" "), **settings)["input_ids"]
            ids += own
            offsets += [(start, start + len(word.rstrip(" ")))] * len(own)
    return (ids, offsets) if ids else ([tokenizer.unk_token_id or 0], [(0, starts[-1])])


def windows(length: int, size: int) -> list[range]:
    """Runs of at most `size` sub-words that cover a document, each overlapping the next by half or more."""
    starts = [*range(0, length - size, max(size // 2, 1)), max(length - size, 0)]
    return [range(start, min(start + size, length)) for start in starts]


def home(position: int, among: list[range]) -> int:
    """The window in which a sub-word has two thirds of its context before it, or most nearly so."""
    inside = (number for number, window in enumerate(among) if position in window)
    return min(inside, key=lambda number: abs(among[number].start + len(among[number]) * 2 / 3 - position))
