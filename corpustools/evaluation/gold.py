"""Reading scored links tables, and refusing those that would give a wrong figure."""

from dataclasses import dataclass

import numpy as np

from .. import notes
from ..errors import InputError
from ..link import links
from ..model.address import NULL
from ..statistics import Floats
from ..tables.reading import TableLike, read_table
from ..tables.rows import LINK_COLUMNS
from ..tables.table import Table


@dataclass(frozen=True)
class Gold:
    """A links table in which each pair stands once. The other fields have an entry for each of its rows."""

    table: Table
    anaphors: list[str]
    antecedents: list[str]
    scores: Floats


def read_gold(table: TableLike) -> Gold:
    """Scored pairs that can serve as the truth: from 0 to 1, and with the pairs that are no link among them."""
    read = read_table(table)
    links.refuse_judgments(read, "essentiality")
    read.require("score", "corpustools essentiality makes such a table")
    gold = _scored_pairs(read)
    if not len(gold.table):
        raise InputError("the table has no rows", read.name)
    if len(strays := np.flatnonzero((gold.scores < 0) | (gold.scores > 1))):
        raise gold.table.error(strays[0], f"the score {gold.scores[strays[0]]:g} is not from 0 to 1")
    if all(gold.antecedents[row] == NULL for row in np.flatnonzero(gold.scores == 0)):
        cause = "no pair scores 0, which would hide every false positive; make the table with essentiality --pairs"
        raise InputError(cause, read.name)
    return gold


def read_predictions(table: TableLike, gold: Gold) -> tuple[Floats, dict[str, int]]:
    """The predicted score of each gold row, 0 where there is none, and counts of the rows that do not meet."""
    read = read_table(table)
    links.refuse_judgments(read, "essentiality")
    if not read.find("score"):
        # Any other column might hold the scores under another name, or labels that reject some rows.
        if set(read.columns) - {read.find(name) for name in (*LINK_COLUMNS, "relation", "subtype")}:
            read.require("score", "rename the column of scores, or make them with corpustools essentiality")
        notes.remark(f"{read.name} has no column score, so each of its rows scores 1")
    given = _scored_pairs(read)
    by_pair = dict(zip(zip(given.anaphors, given.antecedents, strict=True), given.scores.tolist(), strict=True))
    scores = np.array([by_pair.get(pair, np.nan) for pair in zip(gold.anaphors, gold.antecedents, strict=True)])
    met = int((~np.isnan(scores)).sum())
    if by_pair and not met:
        raise InputError(f"none of these pairs is in {gold.table.name}; are both about the same text?", read.name)
    notes.count(f"scores of {read.name} below 0 or above 1", int(((scores < 0) | (scores > 1)).sum()))
    notes.count(f"pairs of {read.name} that are not in gold, left out", len(by_pair) - met)
    notes.count(f"gold pairs that are not in {read.name}, scored 0", len(scores) - met)
    unseen = set(gold.anaphors) - set(given.anaphors)
    notes.count(f"gold anaphors that are not in {read.name} at all", len(unseen))
    counts = {"pairs_without_prediction": len(scores) - met, "predictions_outside_gold": len(by_pair) - met}
    return np.nan_to_num(scores), counts


def _scored_pairs(table: Table) -> Gold:
    table.require("antecedent")
    anaphors, antecedents = links.anaphors(table), links.antecedents(table)
    if "" in antecedents:
        raise table.error(antecedents.index(""), "a pair needs an antecedent")
    scores: list[float | None] = table.numbers("score") if table.find("score") else [1.0] * len(table)
    if None in scores:
        raise table.error(scores.index(None), "this pair has no score")
    firsts: dict[tuple[str, str], int] = {}
    for row, pair in enumerate(zip(anaphors, antecedents, strict=True)):
        if scores[first := firsts.setdefault(pair, row)] != scores[row]:
            raise table.error(row, f"this pair has another score in line {table.lines[first]}")
    notes.count("repeated rows dropped", len(table) - len(firsts))
    kept = list(firsts.values())
    return Gold(
        table.take(kept),
        [anaphors[row] for row in kept],
        [antecedents[row] for row in kept],
        np.array(scores, dtype=float)[kept],
    )
