"""What a links table or an ANA/ANT file says about each *one*: is it an anaphor, and of what?"""

import os
import re
from dataclasses import dataclass, replace

import numpy as np

from .. import notes
from ..conversion.standoff import read_standoff
from ..corpus import Corpus
from ..corpus.discovery import head, rereadable
from ..errors import InputError
from ..model.address import NULL
from ..tables import links
from ..tables.choosing import all_links, chosen_links, selected
from ..tables.reading import TableFile, TableLike, read_table
from ..tables.table import Table
from .gold import refuse_judgments

_STANDOFF = re.compile(r"\s*(#.*\n\s*)*ANA[\s,;].*\d", re.IGNORECASE)


@dataclass(frozen=True)
class Answers:
    """`antecedents` has an entry for each anaphor. `rejected` are the words that are listed as none.

    A table without antecedents, as `mine` makes it, only detects: then `resolves` is false.
    """

    antecedents: dict[str, frozenset[str]]
    rejected: frozenset[str]
    resolves: bool

    @classmethod
    def of(cls, table: Table, min_score: float | None = None, top: bool = False) -> "Answers":
        refuse_judgments(table, "aggregate")
        resolves = bool(table.find("antecedent"))
        rows = all_links(table)
        if top or min_score is not None:
            kept = chosen_links(table, min_score, top)
        else:
            kept = [link for link in selected(table, rows) if link.score != 0]
            notes.count("rows skipped for their score", sum(link.score == 0 for link in rows))
        if table.find("template") and not resolves:
            templates = table.strings("template")
            kept = [link for link in kept if templates[link.row]]
        answers: dict[str, set[str]] = {}
        for link in kept:
            answer = answers.setdefault(link.anaphor, set())
            answer.add(link.antecedent)
            if NULL in answer and len(answer) > 1:
                remedy = "; among predictions, --top keeps the best" if table.find("score") else ""
                raise table.error(link.row, f"{link.anaphor} is both an anaphor and {NULL}{remedy}")
        antecedents = {anaphor: frozenset(found - {""}) for anaphor, found in answers.items() if NULL not in found}
        return cls(antecedents, frozenset(links.anaphors(table)) - antecedents.keys(), resolves)


def open_links(source: TableLike, corpus: Corpus | None, base: int, inclusive: bool) -> Table:
    """A links table, or an ANA/ANT file as one, whose way of counting `corpus` checks."""
    source = TableFile(source) if isinstance(source, str | os.PathLike) else source
    if not isinstance(source, TableFile):
        return read_table(source)
    file = rereadable(source.source)
    if file.suffix not in (".ana", ".ant") and not _STANDOFF.match(head(file)):
        return read_table(replace(source, path=file.path, copy_of=file.copy_of))
    try:
        rows = read_standoff(file.path, corpus=corpus, base=base, inclusive=inclusive, encoding=source.encoding)
    except InputError as error:  # a pipe was read from a copy, whose name would mean nothing
        raise InputError(error.cause, file.name if error.path == file.path else error.path, error.line) from None
    data = rows.to_arrow()
    return Table(data, file.name, np.zeros(data.num_rows, np.int64))
