"""Essentiality from votes (Ueda and Kurohashi 2022, equation 1, divided by its maximum)."""

from dataclasses import dataclass, field

from .. import notes
from ..corpus import Corpus
from ..corpus.passages import Passages
from ..model.address import NULL
from ..tables.rows import LINK_COLUMNS, Row, Rows
from .listed import Listed

_ADDED = ("selected", "best", "workers", "votes", "score")


@dataclass
class Count:
    """`selected` counts labels 1 and 2, `best` label 2."""

    text: str = ""
    selected: int = 0
    best: int = 0


@dataclass
class Poll:
    """The answers about one anaphor, counted by antecedent."""

    doc: str = ""
    text: str = ""
    workers: int = 0
    counts: dict[str, Count] = field(default_factory=dict)

    def add(self, antecedent: str, text: str, selected: int, best: int) -> None:
        count = self.counts.setdefault(antecedent, Count(text))
        count.selected += selected
        count.best += best

    def figures(self, antecedent: str) -> Row:
        count = self.counts.get(antecedent, Count())
        # Nobody can mark [NULL] as the most essential noun, so its selections count double.
        votes = count.selected + (count.selected if antecedent == NULL else count.best)
        return count.selected, count.best, self.workers, votes, votes / (2 * self.workers)


Polls = dict[str, Poll]
"""By the anaphor's address."""


def voted_pairs(polls: Polls) -> Rows:
    rows = [
        (poll.doc, anaphor, antecedent, poll.text, count.text, *poll.figures(antecedent))
        for anaphor, poll in polls.items()
        for antecedent, count in poll.counts.items()
        if count.selected
    ]
    return Rows((*LINK_COLUMNS, *_ADDED), rows)


def listed_pairs(polls: Polls, listed: Listed, corpus: Corpus | None) -> Rows:
    """The listed rows, the unvoted at 0. An anaphor that nobody answered is unknown, not 0, and is left out."""
    if corpus:
        answered = listed.take([row for row, anaphor in enumerate(listed.anaphors) if anaphor in polls])
        answered.check(Passages.find(corpus, answered.sentences()))
    voted = {(row[1], row[2]) for row in voted_pairs(polls).rows}
    notes.count("voted pairs that are not in --pairs", len(voted.difference(listed.pairs())))
    notes.count("anaphors of --pairs left out, as nobody answered them", len(set(listed.anaphors) - polls.keys()))
    figures = (polls[anaphor].figures(other) if anaphor in polls else None for anaphor, other in listed.pairs())
    return listed.extended(_ADDED, figures)
