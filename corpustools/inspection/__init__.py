"""Checking, describing and dividing a corpus or a links table."""

from .faults import validate
from .splits import split, split_shares, write_id_lists
from .summary import stats, stats_report, stats_text

__all__ = ["split", "split_shares", "stats", "stats_report", "stats_text", "validate", "write_id_lists"]
