"""Scoring predicted links against gold."""

from .answers import Answers
from .bridging import evaluate_bridging
from .gold import Gold, read_gold
from .metrics import THRESHOLD, best_threshold, bridging_metrics, single_f1
from .one_anaphora import evaluate_one_anaphora
from .wording import bridging_summary, one_anaphora_summary

__all__ = [
    "THRESHOLD",
    "Answers",
    "Gold",
    "best_threshold",
    "bridging_metrics",
    "bridging_summary",
    "evaluate_bridging",
    "evaluate_one_anaphora",
    "one_anaphora_summary",
    "read_gold",
    "single_f1",
]
