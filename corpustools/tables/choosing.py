"""Which rows of a links table are links. Scores, judgments and `[NULL]` rows make some of them none."""

import math
from collections import defaultdict
from typing import NamedTuple

from .. import notes
from ..errors import InputError, UsageError
from ..model.address import NULL
from . import links
from .table import Table


class Link(NamedTuple):
    """`row` is its index in the table. The antecedent may be empty or special, but is never `[NULL]`."""

    anaphor: str
    antecedent: str
    relation: str
    score: float | None
    row: int


def chosen_links(table: Table, min_score: float | None = None, top: bool = False) -> list[Link]:
    """The links, grouped by anaphor in the order of the table."""
    if min_score is not None and not math.isfinite(min_score):
        raise UsageError("--min-score takes a number")
    _refuse_several_annotators(table)
    choosing = top or min_score is not None
    by_anaphor: dict[str, dict[tuple[str, str], Link]] = defaultdict(dict)
    for link in selected(table, all_links(table, needs_score=choosing)):
        first = by_anaphor[link.anaphor].setdefault((link.antecedent, link.relation), link)
        if first.score != link.score:
            raise table.error(link.row, f"this pair has another score in line {table.lines[first.row]}")
        notes.count("repeated rows dropped", int(first is not link))
    chosen = []
    for group in by_anaphor.values():
        kept = _by_score(table, list(group.values()), min_score, top)
        notes.count("rows skipped for their score", len(group) - len(kept))
        notes.count("[NULL] rows skipped", sum(link.antecedent == NULL for link in kept))
        chosen += [link for link in kept if link.antecedent != NULL]
    return chosen


def all_links(table: Table, *, needs_score: bool = False) -> list[Link]:
    """Every row, `[NULL]` included."""
    scores = table.numbers("score") if needs_score or table.find("score") else [None] * len(table)
    kinds = links.optional(table, "relation")
    return list(map(Link, links.anaphors(table), links.antecedents(table), kinds, scores, range(len(table))))


def _refuse_several_annotators(table: Table) -> None:
    annotators = set(table.strings("annotator")) if table.find("annotator") else set()
    if len(annotators) > 1:
        cause = f"these are the judgments of {len(annotators)} annotators, not links; run aggregate on them first"
        raise InputError(cause, table.name)


def selected(table: Table, rows: list[Link]) -> list[Link]:
    """What `aggregate --keep` kept are links. Else a `label` of 1 or 2 makes one, and 0 or an empty one none."""
    if "kept" in table.columns and "tie" in table.columns:
        marks = table.strings("kept")
        return [link for link in rows if marks[link.row].lower() in ("true", "1")]
    if "proposed" in table.columns and table.find("decision"):
        raise InputError("these are disputes, not links; give them to aggregate as --decisions", table.name)
    if not (table.find("label") and len(table)):
        return rows
    try:
        labels = links.bridging_labels(table)
    except InputError as error:
        remedy = "keep the rows that are links (aggregate --keep LABEL), or rename the column"
        raise InputError(f"{error.cause}; {remedy}", error.path, error.line) from None
    kept = [link for link in rows if labels[link.row]]
    notes.count("rows skipped whose label is 0 or empty", len(rows) - len(kept))
    return kept


def _by_score(table: Table, group: list[Link], min_score: float | None, top: bool) -> list[Link]:
    """An anaphor's rows to keep. One without an antecedent needs no score."""
    scored = [link for link in group if link.score is not None]
    if min_score is None and not top:
        if len(scored) > 1:
            cause = f"{group[0].anaphor} has several scored antecedents; choose with --min-score X or --top"
            raise table.error(scored[1].row, cause)
        return [link for link in group if link.score != 0]
    kept = [link for link in scored if (link.score != 0 if min_score is None else (link.score or 0) >= min_score)]
    if top and kept:
        # [NULL] loses a tie, so that an ambiguous expert label (0.5 against 0.5) stays a link.
        ranks = [(link.score or 0, link.antecedent != NULL) for link in kept]
        notes.count("ties for the top score given to the earlier row", int(ranks.count(max(ranks)) > 1))
        kept = [kept[ranks.index(max(ranks))]]
    unmarked = [link for link in group if link.score is None and not link.antecedent]
    return kept or unmarked
