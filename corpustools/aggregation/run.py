"""`aggregate`: from tables to one answer an item."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from .. import notes
from ..errors import InputError, UsageError
from ..judgments import Judgments, Kind, Names, Reading, Tables, listed, names, read_judgments, read_rulings
from ..tables.rows import Rows
from ..tables.sources import TableLike
from .models import dawid_skene, mace
from .outcomes import Method, Outcomes, settle
from .tables import annotator_table, disputed_table, final_table
from .verdicts import majority

if TYPE_CHECKING:
    from ..corpus import CorpusLike

METHODS: dict[str, Method] = {"majority": majority, "dawid-skene": dawid_skene, "mace": mace}


def aggregate(
    tables: Tables,
    *,
    method: str = "majority",
    decisions: TableLike | None = None,
    disputed: bool = False,
    by: str | None = None,
    keep: Names = None,
    layout: str = "long",
    item: Names = None,
    annotator: str | None = None,
    label: str | None = None,
    annotator_from: str | None = None,
    labels: Names = None,
    order: Names = None,
    missing: Names = None,
    case_sensitive: bool = False,
    duplicates: str = "error",
    annotators: Names = None,
    totals: str | None = None,
    ids: str | None = None,
    unlisted: str | None = None,
    candidates: TableLike | None = None,
    base: int = 0,
    inclusive: bool = False,
    corpus: "CorpusLike | None" = None,
) -> Rows:
    """One answer for each item: its own columns, then `label`, `confidence`, `judgments` and `tie`.

    `tables` and the keywords from `layout` on are those of `agree`. One-anaphora answers give a links table.
    `method` is `majority`, `dawid-skene` or `mace`, and the labels in `decisions` overrule it. In place of the
    answers, `disputed` gives the items to adjudicate, and `by="annotator"` each annotator's competence. `keep`
    leaves only the items whose answer is one of these labels and no tie, and marks them in the column `kept`.
    """
    if method not in METHODS:
        raise UsageError(f"unknown method {method!r}; choose among {', '.join(METHODS)}")
    if by not in (None, "annotator") or (by and disputed):
        raise UsageError("--by takes annotator, and gives another table than --disputed; ask for one")
    if names(keep) and (by or disputed):
        raise UsageError("--keep picks among the answers, so it goes with neither --by nor --disputed")
    if layout == "spans":
        raise UsageError("aggregate takes --layout long, wide or counts")
    reading = Reading(
        layout=layout,
        item=names(item),
        annotator=annotator,
        label=label,
        annotator_from=annotator_from,
        labels=names(labels),
        order=names(order),
        missing=names(missing),
        case_sensitive=case_sensitive,
        duplicates=duplicates,
        annotators=names(annotators),
        totals=totals,
        ids=ids,
        unlisted=unlisted,
        base=base,
        inclusive=inclusive,
    )
    judgments = read_judgments(tables, reading, candidates=candidates, corpus=corpus).in_order()
    for warning in judgments.warnings:
        notes.remark(f"Warning: {warning}")
    ruled: dict[int, str] = {}
    if decisions is not None:
        ruled, wording = read_rulings(decisions, judgments, reading, "decisions", corpus)
        judgments = replace(judgments, wording={**judgments.wording, **wording})
    outcomes = settle(judgments, METHODS[method], ruled)
    notes.count("items", judgments.size)
    notes.count("items settled by --decisions", len(ruled), even_zero=decisions is not None)
    notes.count("disputed items, which --disputed lists", len(outcomes.disputed), even_zero=True)
    ties = "ties left out, until --decisions settles them" if names(keep) else "ties, marked in the column tie"
    notes.count(ties, sum(outcome.tie for outcome in outcomes.items))
    if by:
        return annotator_table(judgments, outcomes)
    if disputed:
        return disputed_table(judgments, outcomes)
    kept = _kept(names(keep), judgments, outcomes)
    return final_table(judgments, outcomes, kept, with_decisions=decisions is not None)


def _kept(keep: Sequence[str], judgments: Judgments, outcomes: Outcomes) -> set[str] | None:
    """The labels whose items are listed, in the judgments' spelling."""
    if not keep:
        return None
    given = {outcome.label for outcome in outcomes.items}
    if judgments.kind is Kind.ANSWERS:
        raise UsageError("--keep is for labels; among links, a rejected candidate says [NULL]")
    try:
        kept = set(map(judgments.scheme.spelling.name, keep))
    except ValueError as ambiguity:
        raise UsageError(f"--keep {ambiguity}") from None
    for label in sorted(kept - given - set(judgments.scheme.names)):
        raise InputError(f"--keep {label!r} is none of the labels: {listed(judgments.scheme.names)}")
    others = sum(outcome.label not in kept and not outcome.tie for outcome in outcomes.items)
    notes.count("items left out by --keep", others)
    return kept
