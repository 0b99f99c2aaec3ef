"""Scoring predicted links against gold."""

from .bridging import ScoredPairs, evaluate_bridging, read_gold
from .metrics import THRESHOLD, best_threshold, bridging_metrics, single_f1
from .one_anaphora import OneAnaphors, evaluate_one_anaphora
from .summaries import bridging_summary, one_anaphora_summary

__all__ = [
    "THRESHOLD",
    "OneAnaphors",
    "ScoredPairs",
    "best_threshold",
    "bridging_metrics",
    "bridging_summary",
    "evaluate_bridging",
    "evaluate_one_anaphora",
    "one_anaphora_summary",
    "read_gold",
    "single_f1",
]
