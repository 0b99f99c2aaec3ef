"""What a measure gives."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...judgments import Floats
from ..ratings import Ratings


class Undefined(ArithmeticError):
    """The measure has no value on these judgments. The message says why."""


@dataclass(frozen=True)
class Estimate:
    """`influence` is each item's linearised share in the error, and sums to 0. `more` goes into the JSON."""

    value: float
    influence: Floats
    more: dict[str, Any] = field(default_factory=dict)

    @property
    def standard_error(self) -> float | None:
        """Gwet's, with the divisor n(n − 1)."""
        items = len(self.influence)
        return float(np.sqrt((self.influence**2).sum() / (items * (items - 1)))) if items > 1 else None


def require_pairs(ratings: Ratings) -> None:
    if not len(ratings.pairable.item):
        raise Undefined("no item has two judgments")


def require_variation(ratings: Ratings) -> None:
    require_pairs(ratings)
    if (ratings.pairable.label == ratings.pairable.label[0]).all():
        raise Undefined("only one category is in use, so agreement cannot be told from chance")
