"""How far apart two labels are at each level of measurement.

The measures need only sums of distances. Nominal and squared ones follow from totals; the others are added up
a block at a time, so no label × label matrix is ever held.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..judgments import Codes, Floats, Scheme, listed
from .ratings import pairs_within, ratio, sums

ORDERED_LEVELS = ("ordinal", "interval", "ratio", "linear", "quadratic")
SET_LEVELS = ("jaccard", "masi")
LEVELS = ("nominal", *ORDERED_LEVELS, *SET_LEVELS)

_BLOCK_CELLS = 1_000_000


class Distance:
    """The distance between labels, by their codes. A subclass defines `between`, and may shorten the sums."""

    def __init__(self, categories: int) -> None:
        self.categories = categories

    def between(self, first: Codes, second: Codes) -> Floats:
        raise NotImplementedError

    @cached_property
    def largest(self) -> float:
        """The distance that counts as no agreement at all. Ordered labels are sorted, so it is the ends'."""
        return float(self.between(np.array([0]), np.array([self.categories - 1]))[0]) or 1.0

    def to_all(self, weights: Floats) -> Floats:
        """For each label, the sum of its distances to all labels, each as often as `weights` says."""
        used = np.flatnonzero(weights)
        blocks = np.array_split(np.arange(self.categories), self.categories**2 // _BLOCK_CELLS + 1)
        return np.concatenate([self.between(rows[:, None], used) @ weights[used] for rows in blocks])

    def within(self, group: Codes, label: Codes, weights: Floats) -> Floats:
        """For each entry, the weighted sum of its distances to the entries of its group. `group` is sorted."""
        total = np.zeros(len(group))
        for first, second in pairs_within(group):
            apart = self.between(label[first], label[second])
            total[first] += apart * weights[second]
            total[second] += apart * weights[first]
        return total

    def for_alpha(self, totals: Floats) -> "Distance":
        """Krippendorff's distance, given how often each label is used."""
        return self


class Nominal(Distance):
    """0 for the same label, else 1."""

    def between(self, first: Codes, second: Codes) -> Floats:
        return (first != second).astype(float)

    def to_all(self, weights: Floats) -> Floats:
        return weights.sum() - weights

    def within(self, group: Codes, label: Codes, weights: Floats) -> Floats:
        # A group has each label once at most.
        return sums(group, weights)[group] - weights


class _OnScale(Distance):
    def __init__(self, values: Sequence[float] | Floats) -> None:
        super().__init__(len(values))
        self.values = np.array(values, float)


class Squared(_OnScale):
    """(a − b)², for the levels `interval` and `quadratic`."""

    def between(self, first: Codes, second: Codes) -> Floats:
        return (self.values[first] - self.values[second]) ** 2

    def to_all(self, weights: Floats) -> Floats:
        return self.within(np.zeros(self.categories, np.int64), np.arange(self.categories), weights)

    def within(self, group: Codes, label: Codes, weights: Floats) -> Floats:
        # Measured from the group's first value, large numbers lose no digits and equal ones are exactly 0 apart.
        values = self.values[label]
        values -= values[np.searchsorted(group, group)]
        size = sums(group, weights)
        off_mean = (values - ratio(sums(group, weights * values), size, 0)[group]) ** 2
        return size[group] * off_mean + sums(group, weights * off_mean)[group]


class Linear(_OnScale):
    """|a − b|."""

    def between(self, first: Codes, second: Codes) -> Floats:
        return np.abs(self.values[first] - self.values[second])

    def to_all(self, weights: Floats) -> Floats:
        values = self.values - self.values[0]
        below, moment = np.cumsum(weights), np.cumsum(weights * values)
        return values * (2 * below - below[-1]) + moment[-1] - 2 * moment


class Ratio(_OnScale):
    """((a − b) / (a + b))² (Krippendorff 2004)."""

    def between(self, first: Codes, second: Codes) -> Floats:
        one, other = self.values[first], self.values[second]
        return ratio(one - other, one + other, 0) ** 2


class Ordinal(Distance):
    """Gwet's ordinal weights: the number of pairs among the ranks from one label to the other."""

    def between(self, first: Codes, second: Codes) -> Floats:
        steps = np.abs(first - second).astype(float)
        return steps * (steps + 1) / 2

    def to_all(self, weights: Floats) -> Floats:
        ranks = range(self.categories)
        return (Squared(ranks).to_all(weights) + Linear(ranks).to_all(weights)) / 2

    def for_alpha(self, totals: Floats) -> Distance:
        """Krippendorff's ordinal distance is the squared difference of mid-ranks."""
        return Squared(np.cumsum(totals) - totals / 2)


class Jaccard(Distance):
    """1 − |A ∩ B| / |A ∪ B|, for labels that are sets."""

    largest = 1.0

    def __init__(self, sets: Sequence[frozenset[str]]) -> None:
        from scipy.sparse import csr_array

        super().__init__(len(sets))
        codes = {member: code for code, member in enumerate(sorted(frozenset().union(*sets)))}
        self.sizes = np.array([len(members) for members in sets])
        member = [codes[member] for members in sets for member in members]
        self.members = csr_array((np.ones(len(member)), (np.repeat(np.arange(len(sets)), self.sizes), member)))

    def _weight(self, shared: Floats, one: Codes, other: Codes) -> Floats | float:
        return 1.0

    def _likeness(self, shared: Floats, first: Codes, second: Codes) -> Floats:
        one, other = self.sizes[first], self.sizes[second]
        return shared / (one + other - shared) * self._weight(shared, one, other)

    def between(self, first: Codes, second: Codes) -> Floats:
        shared = self.members[first].multiply(self.members[second]).sum(axis=1)
        return 1 - self._likeness(shared, first, second)

    def to_all(self, weights: Floats) -> Floats:
        # Only the sets that share a member are looked at. Where the members are antecedents, those are few.
        used = np.flatnonzero(weights)
        holders = self.members[used].T.tocsr()
        meetings = np.cumsum(self.members @ holders.sum(axis=1))
        alike = []
        for rows in np.split(np.arange(self.categories), np.flatnonzero(np.diff(meetings // _BLOCK_CELLS)) + 1):
            met = (self.members[rows] @ holders).tocoo()
            likeness = self._likeness(met.data, rows[met.row], used[met.col])
            alike.append(sums(met.row, likeness * weights[used[met.col]], len(rows)))
        return weights.sum() - np.concatenate(alike)


class Masi(Jaccard):
    """1 − m |A ∩ B| / |A ∪ B| (Passonneau 2006): m is 1 for equal sets, 2/3 if one holds the other, else 1/3."""

    def _weight(self, shared: Floats, one: Codes, other: Codes) -> Floats:
        return (1 + (shared == one).astype(float) + (shared == other)) / 3


def distance_at(level: str, scheme: Scheme) -> Distance:
    """The distance between the scheme's labels at this level. An error if they do not fit it."""
    if level == "nominal":
        return Nominal(len(scheme.names))
    if level in SET_LEVELS:
        return (Jaccard if level == "jaccard" else Masi)(scheme.sets)
    if scheme.values is None:
        labels = listed([repr(name) for name in scheme.names], 8)
        raise InputError(f"--level {level} needs numbers; list these labels from low to high in --order: {labels}")
    if level == "ratio" and min(scheme.values) < 0:
        raise InputError(f"--level ratio needs numbers from 0, not {scheme.names[0]}; try --level interval")
    if level == "ordinal":
        return Ordinal(len(scheme.names))
    return {"interval": Squared, "quadratic": Squared, "linear": Linear, "ratio": Ratio}[level](scheme.values)
