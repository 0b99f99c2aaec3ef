"""From judgments to gold: one answer an item, or essentiality scores."""

from .answers import aggregate
from .scores import essentiality

__all__ = ["aggregate", "essentiality"]
