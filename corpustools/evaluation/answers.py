"""What a links table or an ANA/ANT file says about each *one*: is it an anaphor, and of what?"""

from dataclasses import dataclass

from .. import notes
from ..link import links
from ..model.address import NULL
from ..tables.table import Table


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
        links.refuse_judgments(table)
        resolves = bool(table.find("antecedent"))
        if top or min_score is not None:
            kept = links.chosen_links(table, min_score, top)
        else:
            rows = links.selected(table)
            kept = [link for link in rows if link.score != 0]
            notes.count("rows skipped for their score", len(rows) - len(kept))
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
