"""Percent agreement, and the coefficients that correct it by one distribution of labels for all annotators.

They follow Gwet's Handbook of Inter-Rater Reliability, written in disagreements: 1 − observed / expected. An item
with one judgment adds nothing to observed disagreement, but does to the labels' shares.
"""

import numpy as np

from ...judgments import Floats
from ..distances import Distance, Nominal
from ..ratings import Ratings, ratio
from .estimate import Estimate, require_pairs, require_variation


def percent(ratings: Ratings, distance: Distance) -> Estimate:
    require_pairs(ratings)
    return _corrected(ratings, distance, np.full(len(ratings.sizes), distance.largest))


def fleiss(ratings: Ratings, distance: Distance) -> Estimate:
    require_variation(ratings)
    estimate = _corrected(ratings, distance, _item_means(ratings, distance.to_all(label_shares(ratings))))
    if ratings.sizes.min() < ratings.sizes.max():
        estimate.more["note"] = "items have unequal numbers of judgments, so this is Gwet's generalisation"
    return estimate


def scott(ratings: Ratings, distance: Distance) -> Estimate:
    """Fleiss' kappa over the items that have two judgments or more."""
    estimate = fleiss(ratings.pairable, distance)
    more = {"note": "for more than two annotators this is Fleiss' kappa"} if ratings.sizes.max() > 2 else {}
    return Estimate(estimate.value, estimate.influence, more)


def bennett(ratings: Ratings, distance: Distance) -> Estimate:
    require_variation(ratings)
    return _corrected(ratings, distance, np.full(len(ratings.sizes), _mean_distance(distance)))


def ac1(ratings: Ratings, distance: Distance) -> Estimate:
    return ac2(ratings, Nominal(ratings.categories))


def ac2(ratings: Ratings, distance: Distance) -> Estimate:
    require_variation(ratings)
    categories = ratings.categories
    mean_weight = 1 - _mean_distance(distance) / distance.largest
    by_chance = mean_weight * categories / (categories - 1) * _item_means(ratings, 1 - label_shares(ratings))
    return _corrected(ratings, distance, (1 - by_chance) * distance.largest)


def label_shares(ratings: Ratings) -> Floats:
    """Each item weighs the same."""
    return ratings.by_label(ratings.times / ratings.sizes[ratings.item]) / len(ratings.sizes)


def item_disagreement(ratings: Ratings, distance: Distance) -> Floats:
    """The mean distance between two judgments of each item; NaN for an item with one."""
    total = ratings.by_item(ratings.times * distance.within(ratings.item, ratings.label, ratings.times))
    return ratio(total, ratings.sizes * (ratings.sizes - 1))


def _item_means(ratings: Ratings, of_label: Floats) -> Floats:
    return ratings.by_item(ratings.times * of_label[ratings.label]) / ratings.sizes


def _mean_distance(distance: Distance) -> float:
    return float(distance.to_all(np.ones(distance.categories)).mean() / distance.categories)


def _corrected(ratings: Ratings, distance: Distance, item_expected: Floats) -> Estimate:
    expected, pairable = item_expected.mean(), ratings.sizes > 1
    item_value = np.where(pairable, 1 - item_disagreement(ratings, distance) / expected, 0) / pairable.mean()
    value = item_value.mean()
    return Estimate(value, item_value - value + 2 * (1 - value) * (item_expected - expected) / expected)
