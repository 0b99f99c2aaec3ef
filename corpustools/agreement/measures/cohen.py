"""Cohen's kappa for each two annotators, over the items that both judged, and its mean (Light's kappa)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...judgments import Codes, Floats
from ..distances import Distance
from ..ratings import Ratings, pairs_within, ratio, sums
from .estimate import Estimate, Undefined, require_variation

MOST_JUDGMENT_PAIRS = 50_000_000


@dataclass(frozen=True)
class Pairwise:
    """One entry for each two annotators who share an item. `kappa` is NaN where it is undefined.

    `of_cell` is the influence on the sum of the kappas of an item in each of the filled `cells`.
    """

    first: Codes
    second: Codes
    items: Floats
    agreement: Floats
    kappa: Floats
    cells: Codes
    of_cell: Floats


def pairwise(ratings: Ratings, distance: Distance) -> Pairwise:
    """From the filled cells of each pair's table of labels against labels."""
    annotators, categories = _annotators(ratings), distance.categories
    if (ratings.sizes * (ratings.sizes - 1)).sum() / 2 > MOST_JUDGMENT_PAIRS or annotators * categories >= 2**31:
        raise Undefined("there are too many annotators and judgments to compare each two")
    cells, times = _cells(ratings)
    pair_code, one, other = np.unravel_index(cells, (annotators**2, categories, categories))
    pairs, pair = np.unique(pair_code, return_inverse=True)
    items, apart = sums(pair, times), distance.between(one, other)
    to_second, to_first = _distances_by_chance(pair, one, other, times, distance)
    observed, expected = sums(pair, times * apart) / items, sums(pair, times * to_second) / items**2
    defined = (items > 1) & (expected > 1e-12 * distance.largest)
    unexplained = np.where(defined, ratio(observed, expected, 0), 0)
    by_chance = (to_first + to_second) / items[pair] - 2 * expected[pair]
    scale = np.where(defined, ratio(len(ratings.sizes) / items, expected, 0), 0)
    of_cell = (unexplained[pair] * by_chance - (apart - observed[pair])) * scale[pair]
    first, second = np.divmod(pairs, annotators)
    kappa = np.where(defined, 1 - unexplained, np.nan)
    return Pairwise(first, second, items, 1 - observed / distance.largest, kappa, cells, of_cell)


def _annotators(ratings: Ratings) -> int:
    assert ratings.annotator is not None
    return int(ratings.annotator.max(initial=0)) + 1


def _cell_keys(ratings: Ratings) -> Iterator[tuple[Codes, Codes]]:
    """In batches, the item of each two judgments, and one number for their annotators and labels."""
    assert ratings.annotator is not None
    shape = (_annotators(ratings),) * 2 + (ratings.categories,) * 2
    for one, other in pairs_within(ratings.item):
        codes = (ratings.annotator[one], ratings.annotator[other], ratings.label[one], ratings.label[other])
        yield ratings.item[one], np.ravel_multi_index(codes, shape)


def _cells(ratings: Ratings) -> tuple[Codes, Floats]:
    batches = [np.array(np.unique(keys, return_counts=True)) for _, keys in _cell_keys(ratings)]
    keys, times = np.concatenate([np.empty((2, 0), np.int64), *batches], axis=1)
    cells, cell = np.unique(keys, return_inverse=True)
    return cells, sums(cell, times)


def _distances_by_chance(
    pair: Codes, one: Codes, other: Codes, times: Floats, distance: Distance
) -> tuple[Floats, Floats]:
    """For a cell's label on each side, the sum of its distances to all the pair's labels on the other side."""
    base = pair * distance.categories
    keys, entry = np.unique(np.concatenate([base + one, base + other]), return_inverse=True)
    group, label = np.divmod(keys, distance.categories)
    mine, theirs = np.split(entry, 2)
    return (
        distance.within(group, label, sums(theirs, times, len(keys)))[mine],
        distance.within(group, label, sums(mine, times, len(keys)))[theirs],
    )


def cohen(ratings: Ratings, distance: Distance) -> Estimate:
    require_variation(ratings)
    pairs = pairwise(ratings.pairable, distance)
    kappas = pairs.kappa[~np.isnan(pairs.kappa)]
    if not len(kappas):
        raise Undefined("no two annotators share two items and use two categories on them")
    influence = np.zeros(len(ratings.pairable.sizes))
    for item, keys in _cell_keys(ratings.pairable):
        influence += sums(item, pairs.of_cell[np.searchsorted(pairs.cells, keys)], len(influence))
    note = f"the mean over {len(kappas):,} pairs of annotators (Light's kappa)"
    if len(kappas) < len(pairs.kappa):
        note += f"; {len(pairs.kappa) - len(kappas):,} more share only one item or one category"
    return Estimate(kappas.mean(), influence / len(kappas), {"note": note} if len(pairs.kappa) > 1 else {})
