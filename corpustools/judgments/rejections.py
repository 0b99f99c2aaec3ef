"""The candidates that an annotator rejects by not listing them, as an ANA/ANT file does."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from .pile import Part

Listing = Mapping[tuple[str, str], Part]
"""The table in which an answer stands, by anaphor and annotator."""

_FEWEST_MISSED = 5


@dataclass(frozen=True)
class Silence:
    """`tables` has those of each annotator who lists only what they accept."""

    tables: Mapping[str, Sequence[Part]]
    listing: Listing
    anaphors: Collection[str]

    def rejections(self) -> Iterator[tuple[str, str, dict[str, str]]]:
        """Each anaphor and annotator, with the file and folder where the answer would have stood."""
        where = defaultdict(list)
        for (anaphor, _), part in self.listing.items():
            where[anaphor].append(part)
        for name, own in self.tables.items():
            origin = _origin_finder(own)
            for anaphor in self.anaphors:
                if (anaphor, name) not in self.listing:
                    yield anaphor, name, origin(where[anaphor])

    def unread_files(self) -> Iterator[str]:
        """A missing file looks like an annotator who rejects everything in it."""
        anaphors = defaultdict(list)
        for (anaphor, _), part in self.listing.items():
            anaphors[part.table.name].append(anaphor)
        for name in self.tables:
            for file, own in sorted(anaphors.items()):
                if len(own) >= _FEWEST_MISSED and not any((anaphor, name) in self.listing for anaphor in own):
                    yield (
                        f"{name} lists none of the {len(own):,} anaphors of {file}, and so counts as rejecting "
                        f"them all. If {name} did not read that text, measure it separately."
                    )


def _origin_finder(own: Sequence[Part]) -> Callable[[Sequence[Part]], dict[str, str]]:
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

    def origin(others: Sequence[Part]) -> dict[str, str]:
        stems = frozenset(part.stem for part in others if part.stem in named)
        return cells(stems, frozenset(part.folder for part in others if part.folder in placed))

    return origin
