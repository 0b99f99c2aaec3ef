"""Reading scored links tables, and refusing those that would give a wrong figure."""

from dataclasses import dataclass

import numpy as np

from .. import notes
from ..errors import InputError
from ..model.address import NULL
from ..tables import links
from ..tables.reading import TableLike, read_table
from ..tables.table import Table
from .ranks import Floats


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
    refuse_judgments(read, "essentiality")
    read.require("score", "corpustools essentiality makes such a table")
    gold = scored_pairs(read)
    if not len(gold.table):
        raise InputError("the table has no rows", read.name)
    if len(strays := np.flatnonzero((gold.scores < 0) | (gold.scores > 1))):
        raise gold.table.error(strays[0], f"the score {gold.scores[strays[0]]:g} is not from 0 to 1")
    if all(gold.antecedents[row] == NULL for row in np.flatnonzero(gold.scores == 0)):
        cause = "no pair scores 0, which would hide every false positive; make the table with essentiality --pairs"
        raise InputError(cause, read.name)
    return gold


def refuse_judgments(table: Table, command: str) -> None:
    """`command` is the one that makes a single table of the several annotators' answers."""
    if table.find("annotator") and len(names := set(table.strings("annotator"))) > 1:
        cause = f"these are the judgments of {len(names)} annotators; combine them with corpustools {command}"
        raise InputError(cause, table.name)


def scored_pairs(table: Table) -> Gold:
    """Without a column `score`, each row is a link, and scores 1."""
    table.require("antecedent")
    anaphors, antecedents = links.anaphors(table), links.antecedents(table)
    if "" in antecedents:
        raise table.error(antecedents.index(""), "a pair needs an antecedent")
    scores = table.numbers("score") if table.find("score") else [1.0] * len(table)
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
