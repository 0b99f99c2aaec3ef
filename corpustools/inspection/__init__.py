"""Checking, describing and dividing a corpus or a links table."""

from .counting import stats
from .describing import stats_report, stats_text
from .splitting import split, split_shares, write_id_lists
from .validating import validate

__all__ = ["split", "split_shares", "stats", "stats_report", "stats_text", "validate", "write_id_lists"]
