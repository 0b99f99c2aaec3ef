"""The candidates that an annotator rejects by not listing them, as an ANA/ANT file does."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from .. import notes
from ..errors import InputError
from ..link.coverage import Candidate, describe, document_of, gaps
from .coding import natural_order
from .inputs import InputTable, JoinedTables

Listing = Mapping[tuple[str, str], InputTable]
"""The table in which an answer stands, by anaphor and annotator."""

_FEWEST_MISSED = 5


@dataclass(frozen=True)
class Unlisted:
    """`tables` has those of each annotator who lists only what they accept.

    `accepting` are the anaphors with who accepted them. `anaphors` has the cells of each, and they are all the
    candidates if `complete`.
    """

    tables: Mapping[str, Sequence[InputTable]]
    listing: Listing
    accepting: Sequence[tuple[str, str]]
    anaphors: Mapping[str, Mapping[str, str]]
    complete: bool

    def rejections(self, unlisted: str | None) -> Iterator[tuple[str, str, dict[str, str]]]:
        """Each anaphor and annotator, with the file and folder where the answer would have stood."""
        where = defaultdict(list)
        for (anaphor, _), part in self.listing.items():
            where[anaphor].append(part)
        for name, own in self.tables.items():
            origin, unjudged = _origin_finder(own), set[str]()
            for gap, likely in self._gaps(name) if unlisted != "rejected" else ():
                if unlisted is None:
                    raise InputError(f"{name} lists {describe(gap, likely)}", JoinedTables(own).name)
                unjudged.update(candidate.anaphor for candidate in gap)
            notes.count(f"candidates left out as not judged by {name}", len(unjudged))
            for anaphor in self.anaphors:
                if (anaphor, name) not in self.listing and anaphor not in unjudged:
                    yield anaphor, name, origin(where[anaphor])

    def _gaps(self, name: str) -> Iterator[tuple[list[Candidate], str]]:
        """Where `name` seems not to have read, and what shows it."""
        others = {anaphor for anaphor, who in self.accepting if who != name}

        def candidates(order: Sequence[str], likely: Callable[[str], bool]) -> list[Candidate]:
            return [Candidate(one, self._docs[one], likely(one), (one, name) in self.listing) for one in order]

        found = (gaps(candidates(order, others.__contains__)) for order in self._orders)
        if gap := next(filter(None, found), None):
            yield gap, "anaphors that others accept"
        for file, own in sorted(self._files.items()):
            if len(own) >= _FEWEST_MISSED and not any((anaphor, name) in self.listing for anaphor in own):
                docs = {self._docs[anaphor] for anaphor in own} - self._docs_read(name)
                text = [one for one in self.anaphors if one in own or self._docs[one] in docs]
                yield candidates(text, own.__contains__), f"anaphors of {file}"
        if self.complete:  # where everyone stops, only the candidates show it
            matched = candidates(self._orders[0], lambda one: bool(self.anaphors[one].get("template", "any")))
            if gap := gaps(matched, by_template=True):
                yield gap, "candidates"

    def _docs_read(self, name: str) -> set[str]:
        return {self._docs[anaphor] for anaphor, who in self.listing if who == name}

    @cached_property
    def _docs(self) -> dict[str, str]:
        return {anaphor: cells.get("doc") or document_of(anaphor) for anaphor, cells in self.anaphors.items()}

    @cached_property
    def _files(self) -> dict[str, set[str]]:
        anaphors = defaultdict(set)
        for key in self.accepting:
            anaphors[self.listing[key].table.name].add(key[0])
        return anaphors

    @cached_property
    def _orders(self) -> list[list[str]]:
        """The orders in which the work may have been done: the candidates' or the longest list's; by address."""
        given = list(self.anaphors)
        by_address = [given[at] for at in natural_order(given)]
        if self.complete:
            return [given, by_address]
        busiest = [name for name, _ in Counter(who for _, who in self.accepting).most_common(1)]
        return [by_address, [anaphor for anaphor, who in self.accepting if who in busiest]]


def _origin_finder(own: Sequence[InputTable]) -> Callable[[Sequence[InputTable]], dict[str, str]]:
    """Of an annotator's files, finds the one that is named, or else placed, like others' that have an anaphor."""
    named, placed = defaultdict(list), defaultdict(list)
    for part in own:
        named[part.stem].append(part)
        placed[part.folder].append(part)

    @cache
    def cells(stems: frozenset[str], folders: frozenset[str]) -> dict[str, str]:
        fitting = [part for stem in stems for part in named[stem]]
        fitting = fitting or [part for folder in folders for part in placed[folder]] or list(own)
        found = {"file": {part.stem for part in fitting}, "folder": {part.folder for part in fitting}}
        return {column: values.pop() if len(values) == 1 else "" for column, values in found.items()}

    def origin(others: Sequence[InputTable]) -> dict[str, str]:
        stems = frozenset(part.stem for part in others if part.stem in named)
        return cells(stems, frozenset(part.folder for part in others if part.folder in placed))

    return origin
