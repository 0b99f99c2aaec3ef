"""A document as running text, for the formats that count characters."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from .document import Document, Piece, Sentence

BEFORE = "_before"
"""The key in a document's `extra` of the whitespace before its first token."""


@dataclass(frozen=True)
class Layout:
    """`starts`, `ends` and `places` go by token; `firsts` has each sentence's first token, then the count."""

    text: str
    starts: list[int]
    ends: list[int]
    places: list[tuple[int, int]]
    firsts: list[int]

    @classmethod
    def of(cls, document: Document, *, sentence_lines: bool = False) -> "Layout":
        """With `sentence_lines`, line breaks stand between sentences and nowhere else."""
        parts, starts, ends, places, firsts = [document.extra.get(BEFORE, "")], [], [], [], [0]
        at = len(parts[0])
        for index, sentence in enumerate(document.sentences):
            for number, token in enumerate(sentence.tokens):
                spelled = token.form + token.after
                if sentence_lines and number + 1 < len(sentence.tokens):
                    spelled = spelled.replace("\r", " ").replace("\n", " ")
                elif (
                    sentence_lines and index + 1 < len(document.sentences) and not {"\n", "\r"} & set(token.after)
                ):
                    spelled += "\n"
                parts.append(spelled)
                starts.append(at)
                ends.append(at + len(token.form))
                places.append((index, number))
                at += len(spelled)
            firsts.append(len(starts))
        return cls("".join(parts), starts, ends, places, firsts)

    def offsets(self, piece: Piece) -> tuple[int, int]:
        start, end = self._bounds(piece.sentence, piece.start, piece.end)
        return start + piece.cut_left, end - piece.cut_right

    def pieces(self, start: int, end: int, including: Sequence[int] = ()) -> tuple[Piece, ...]:
        """The characters from `start` to `end` as one piece a sentence. The document must have a token.

        An empty token at an edge is left out, unless its number is among `including`.
        """
        first, last = bisect_right(self.ends, start), bisect_left(self.starts, end)
        if including:
            first, last = min(first, *including), max(last, max(including) + 1)
        if first < last:
            groups = [list(group) for _, group in groupby(self.places[first:last], key=lambda place: place[0])]
            runs = [Piece(group[0][0], group[0][1], group[-1][1] + 1) for group in groups]
        else:  # between two tokens: before the next, unless it sticks to the one before
            sticks = first == len(self.places) or (first > 0 and self.ends[first - 1] == end)
            sentence, number = self.places[first - sticks]
            runs = [Piece(sentence, number + sticks, number + sticks)]
        runs[0] = runs[0]._replace(cut_left=start - self._bounds(*runs[0][:3])[0])
        runs[-1] = runs[-1]._replace(cut_right=self._bounds(*runs[-1][:3])[1] - end)
        return tuple(runs)

    def _bounds(self, sentence: int, start: int, end: int) -> tuple[int, int]:
        first = self.firsts[sentence] + start
        if start < end:
            return self.starts[first], self.ends[first + end - start - 1]
        at = self.starts[first] if first < self.firsts[sentence + 1] else self.ends[first - 1] if first else 0
        return at, at


def runs(pieces: Sequence[Piece], sentences: Sequence[Sentence]) -> list[tuple[Piece, Piece]]:
    """The first and last piece of each unbroken stretch: a span over a sentence's end is one."""
    found: list[tuple[Piece, Piece]] = []
    for piece in pieces:
        last = found[-1][1] if found else None
        if (
            last
            and piece.sentence > last.sentence
            and (piece.start, piece.cut_left, last.cut_right) == (0, 0, 0)
            and last.end == len(sentences[last.sentence].tokens)
            and not any(between.tokens for between in sentences[last.sentence + 1 : piece.sentence])
        ):
            found[-1] = (found[-1][0], piece)
        else:
            found.append((piece, piece))
    return found
