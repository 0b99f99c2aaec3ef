"""The result of `stats` for a reader: as lines of text, and as a page."""

from typing import Any

from .. import reports
from .counting import UNKNOWN

_TOTALS = {"without_antecedent": "anaphors without an antecedent in the text"}
_GROUPS = {
    "mention_labels": "Mentions by label",
    "relation_kinds": "Relations by kind",
    "phrases": "Phrases",
    "templates": "Anaphors by template",
    "special_antecedents": "Special antecedents",
    "distance": "Antecedents by distance, in sentences before the anaphor",
    "antecedent_length": "Antecedents by length, in tokens",
}
_SCALES = ("distance", "antecedent_length")
_MOST_SHOWN = 20


def _totals(result: dict[str, Any]) -> list[tuple[str, int, str]]:
    """Each with its name, and its share if it has one."""
    shares = {key: result.get(f"share_{key}") for key, value in result.items() if type(value) is int}
    return [
        (_TOTALS.get(key, key), result[key], "" if share is None else f"{share:.1%}")
        for key, share in shares.items()
    ]


def _groups(result: dict[str, Any]) -> list[tuple[str, list[tuple[str, int]]]]:
    groups = []
    for key, title in _GROUPS.items():
        counts = result.get(key, {})
        shown = _scale(counts) if key in _SCALES else list(counts)
        bars = [(name, counts.get(name, 0)) for name in shown[:_MOST_SHOWN]]
        if rest := counts.keys() - shown[:_MOST_SHOWN]:
            bars.append((f"{len(rest):,} others", sum(counts[name] for name in rest)))
        groups += [(title, bars)] if bars else []
    return groups


def _scale(counts: dict[str, int]) -> list[str]:
    """Every step from the least on, so that a gap shows."""
    numbers = [int(name) for name in counts if name != UNKNOWN]
    steps = range(min(numbers), max(numbers) + 1)[:_MOST_SHOWN] if numbers else ()
    return [*map(str, steps), *[UNKNOWN] * (UNKNOWN in counts)]


def stats_text(result: dict[str, Any]) -> str:
    lines = [f"{value:>11,}  {name}{share and f' ({share})'}" for name, value, share in _totals(result)]
    for title, counts in _groups(result):
        total = sum(count for _, count in counts)
        lines += ["", title, *(f"{count:>11,}  {count / total:6.1%}  {name}" for name, count in counts)]
    return "".join(line + "\n" for line in lines)


def stats_report(result: dict[str, Any]) -> str:
    """A result of `stats` as one self-contained HTML page."""
    charts = (reports.section(title, reports.bar_chart(counts)) for title, counts in _groups(result))
    return reports.page("Links" if "anaphors" in result else "Corpus", reports.figures(_totals(result)), charts)
