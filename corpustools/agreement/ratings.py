"""Judgments as the measures take them: sparse, and sorted by item. There is no item × annotator matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..judgments import Codes, Floats, Judgments, paired


@dataclass(frozen=True)
class Ratings:
    """A sparse table of items by labels: entry `e` says that item `item[e]` got `label[e]` `times[e]` times.

    Items are numbered without gaps. With `annotator`, each entry is one judgment.
    `categories` counts the labels that could be given.
    """

    item: Codes
    label: Codes
    times: Floats
    categories: int
    annotator: Codes | None = None

    @classmethod
    def counted(cls, judgments: Judgments) -> "Ratings":
        """One entry for each item and label."""
        categories = len(judgments.scheme.names)
        return cls(*tally(judgments.item, judgments.label, categories, judgments.times), categories)

    @classmethod
    def attributed(cls, judgments: Judgments) -> "Ratings":
        """One entry for each judgment, an item's annotators in order."""
        assert judgments.annotator is not None
        order = np.lexsort((judgments.annotator, judgments.item))
        item, label, annotator = judgments.item[order], judgments.label[order], judgments.annotator[order]
        return cls(item, label, np.ones(len(order)), len(judgments.scheme.names), annotator)

    @cached_property
    def sizes(self) -> Floats:
        """How many judgments each item has."""
        return sums(self.item, self.times)

    def by_item(self, values: Floats) -> Floats:
        return sums(self.item, values, len(self.sizes))

    def by_label(self, values: Floats) -> Floats:
        return sums(self.label, values, self.categories)

    def entries(self, judgments: Judgments) -> Codes:
        """The entry that counts each of the judgments that these were `counted` from."""
        keys = paired(judgments.item, judgments.label, self.categories)
        return np.searchsorted(paired(self.item, self.label, self.categories), keys)

    def take(self, items: Codes) -> "Ratings":
        """These items, each as often as it is named."""
        entries, item = members_of(self.item, items)
        annotator = None if self.annotator is None else self.annotator[entries]
        return Ratings(item, self.label[entries], self.times[entries], self.categories, annotator)

    @cached_property
    def pairable(self) -> "Ratings":
        """The items with two judgments or more."""
        return self if (self.sizes > 1).all() else self.take(np.flatnonzero(self.sizes > 1))


def sums(group: Codes, values: Floats | NDArray[np.bool_] | None = None, size: int = 0) -> Floats:
    """The sum of `values` in each group, or else how many it has."""
    return np.bincount(group, values, size).astype(float, copy=False)


def ratio(above: Floats, below: Floats, otherwise: float = np.nan) -> Floats:
    return np.divide(above, below, out=np.full(np.shape(above), otherwise, float), where=below > 0)


def tally(
    group: Codes, label: Codes, categories: int, times: Codes | Floats | None = None
) -> tuple[Codes, Codes, Floats]:
    """Each combination of group and label that occurs, sorted, with how often it does."""
    keys = paired(group, label, categories)
    if times is None:
        keys.sort()
        starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
        keys, totals = keys[starts], np.diff(starts, append=len(keys)).astype(float)
    else:
        keys, entry = np.unique(keys, return_inverse=True)
        totals = sums(entry, times.astype(float))
    return *np.divmod(keys.astype(np.int64), categories), totals


def members_of(group: Codes, chosen: Codes) -> tuple[Codes, Codes]:
    """In sorted `group`, the positions of each chosen group's members, and for each its place in `chosen`."""
    sizes = np.bincount(group)
    starts, lengths = (np.cumsum(sizes) - sizes)[chosen], sizes[chosen]
    place = np.repeat(np.arange(len(chosen)), lengths)
    return np.arange(len(place)) + (starts - (np.cumsum(lengths) - lengths))[place], place


def pairs_within(group: Codes) -> Iterator[tuple[Codes, Codes]]:
    """Every two positions of one group in sorted `group`, the earlier first, in batches no longer than it."""
    first = np.arange(len(group))
    for gap in range(1, len(group)):
        first = first[: np.searchsorted(first, len(group) - gap)]
        first = first[group[first] == group[first + gap]]
        if not len(first):
            return
        yield first, first + gap
