"""Scoring predicted links against gold."""

from .gold import Gold, read_gold
from .metrics import THRESHOLD, best_threshold, bridging_metrics

__all__ = ["THRESHOLD", "Gold", "best_threshold", "bridging_metrics", "read_gold"]
