"""The table of `--pairs`: its rows come back as they are, with the scores beside them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .. import notes
from ..corpus.passages import Passages, sentences_of
from ..link import links
from ..tables.rows import Row, Rows
from ..tables.sources import TableLike, read_table
from ..tables.table import Table

SCORE_COLUMNS = ("relation", "selected", "best", "workers", "votes", "score")


@dataclass(frozen=True)
class Listed:
    table: Table
    anaphors: list[str]
    antecedents: list[str]

    @classmethod
    def read(cls, source: TableLike) -> "Listed":
        table = read_table(source)
        table.require("antecedent")
        listed = cls(table, links.anaphors(table), links.antecedents(table))
        if "" in listed.antecedents:
            raise table.error(listed.antecedents.index(""), "a pair needs an antecedent")
        return listed

    def pairs(self) -> Iterator[tuple[str, str]]:
        return zip(self.anaphors, self.antecedents, strict=True)

    def take(self, rows: list[int]) -> "Listed":
        return Listed(self.table.take(rows), [self.anaphors[r] for r in rows], [self.antecedents[r] for r in rows])

    def sentences(self) -> frozenset[str]:
        return sentences_of(self.anaphors + self.antecedents)

    def check(self, passages: Passages) -> None:
        passages.checked_links(self.table, self.anaphors, self.antecedents)

    def extended(self, columns: Sequence[str], values: Iterable[Row | None]) -> Rows:
        """Each row with its `values` in `columns`, in place of older scores. A row with `None` is left out."""
        stale = [name for name in self.table.columns if name in SCORE_COLUMNS or name.lower() in columns]
        if stale:
            notes.remark(f"new scores take the place of these columns of --pairs: {', '.join(stale)}")
        own = links.passed_through(self.table, [name for name in self.table.columns if name not in stale])
        rows = ((*row, *added) for row, added in zip(own.rows, values, strict=True) if added is not None)
        return Rows([*own.columns, *columns], rows, own.types)
