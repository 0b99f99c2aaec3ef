"""Span F1 between each two annotators. A span matches one span at most, and only one with its label."""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import combinations

from ...judgments import MarkedText
from ..measures.estimate import Undefined
from .unitizing import Spans

Pair = tuple[str, str]


def pair_counts(texts: Sequence[MarkedText], labels: Sequence[str]) -> dict[Pair, Counter[str]]:
    """Over the texts that both read: their number, both annotators' `spans`, and the matches of either kind."""
    counts: defaultdict[Pair, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for first, second in combinations(sorted(text.marks), 2):
            pair = counts[first, second]
            pair["items"] += 1
            for label in labels:
                one, other = text.marks[first].get(label, ()), text.marks[second].get(label, ())
                pair["spans"] += len(one) + len(other)
                pair["f1-exact"] += len(set(one) & set(other))
                pair["f1-overlap"] += _overlapping(one, other)
    return counts


def _overlapping(one: Spans, other: Spans) -> int:
    """The most pairs that overlap. The span that ends first takes the partner that ends first."""
    starts = sorted((start, end, side) for side, spans in enumerate((one, other)) for start, end in spans)
    open_ends: tuple[list[float], list[float]] = ([math.inf], [math.inf])  # a heap for each side
    matches = 0
    for start, end, side in [*starts, (sys.maxsize, 0, 0)]:
        while min(open_ends[0][0], open_ends[1][0]) <= start:
            ending, partners = sorted(open_ends, key=lambda ends: ends[0])
            heappop(ending)
            if len(partners) > 1:
                heappop(partners)
                matches += 1
        heappush(open_ends[side], end)
    return matches


def f1(counts: Counter[str], kind: str) -> float | None:
    return 2 * counts[kind] / counts["spans"] if counts["spans"] else None


def mean_f1(kind: str, texts: Sequence[MarkedText], labels: Sequence[str]) -> float:
    scores = [score for counts in pair_counts(texts, labels).values() if (score := f1(counts, kind)) is not None]
    if not scores:
        raise Undefined("no text with spans was read by two annotators")
    return sum(scores) / len(scores)
