"""Where a list of anaphors has gaps that are far beyond chance.

ANA/ANT lists only what was accepted, so a text that nobody has read looks like one without anaphors.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ..errors import UsageError
from ..model.address import parse_address

READINGS = ("rejected", "unjudged")


class Candidate(NamedTuple):
    """`likely` says that something else takes it for an anaphor: another annotator, or a template."""

    anaphor: str
    doc: str
    likely: bool
    listed: bool


def check_reading(unlisted: str | None) -> None:
    if unlisted not in (None, *READINGS):
        raise UsageError(f"--unlisted is {' or '.join(READINGS)}, not {unlisted!r}")


def document_of(anaphor: str) -> str:
    """For a table with no `doc`: a sentence's id is its document's, and then a number."""
    return re.sub(r"[.\-_]\d+$", "", parse_address(anaphor)[0].sentence)


def gaps(candidates: Sequence[Candidate], *, by_template: bool = False) -> list[Candidate]:
    """The candidates, given in the order of reading, that lie where the list seems to have been left off.

    A template is wrong much more often in some texts than in others, so `by_template` asks for more evidence.
    """
    found = {*_long_runs(candidates, by_template), *_skipped_documents(candidates)}
    return [candidate for candidate in candidates if candidate in found]


def describe(gap: Sequence[Candidate], likely: str) -> str:
    """For a refusal, after "... lists"."""
    missed = [candidate.anaphor for candidate in gap if candidate.likely]
    return (
        f"none of {len(missed):,} {likely}, from {missed[0]} to {missed[-1]}, as if it stops half-way or skips "
        "documents; say --unlisted unjudged to leave that text out, or --unlisted rejected if it was judged"
    )


def _long_runs(candidates: Sequence[Candidate], by_template: bool) -> Iterator[Candidate]:
    """Runs with nothing listed, and more likely anaphors than the rate of listing elsewhere would leave out."""
    likely = sum(candidate.likely for candidate in candidates)
    hits = sum(candidate.likely and candidate.listed for candidate in candidates)
    runs = [list(run) for listed, run in groupby(candidates, lambda candidate: candidate.listed) if not listed]
    sizes = [sum(candidate.likely for candidate in run) for run in runs]
    at_ends = [run[0] is candidates[0] or run[-1] is candidates[-1] for run in runs]
    within = likely - sum(size for size, at_end in zip(sizes, at_ends, strict=True) if at_end)
    for run, missed, at_end in zip(runs, sizes, at_ends, strict=True):
        rate = (hits + 1) / (within - missed * (not at_end) + 2)
        chance = (1 - rate) ** missed * (1 if at_end else likely)  # within the list, it could start anywhere
        fewest, rarest = _EVIDENCE[by_template, at_end]
        if missed >= fewest and (chance < rarest or len(run) == len(candidates)):
            yield from run


_EVIDENCE = {
    (False, True): (5, 1e-4),
    (False, False): (8, 1e-6),
    (True, True): (8, 1e-6),
    (True, False): (12, 1e-12),
}
"""The fewest missed anaphors and the highest chance that make a gap, by `by_template` and being at an end."""


def _skipped_documents(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """All documents with nothing listed, if they are many more than the rate in the others would leave."""
    by_doc = defaultdict(list)
    for candidate in candidates:
        by_doc[candidate.doc].append(candidate)
    counts = [(sum(c.likely for c in own), sum(c.likely and c.listed for c in own)) for own in by_doc.values()]
    # A document is known to be read only by one hit, so that one says nothing about the rate.
    rate = (sum(hits - 1 for _, hits in counts if hits) + 1) / (sum(size - 1 for size, hits in counts if hits) + 2)
    expected = sum((1 - rate) ** size for size, _ in counts if size)
    silent = [own for own in by_doc.values() if not any(candidate.listed for candidate in own)]
    found = sum(any(candidate.likely for candidate in own) for own in silent)
    if found < max(2 * expected, 5):
        return
    # Chernoff's bound on the chance of so many.
    if found - expected + found * math.log(max(expected, 1e-300) / found) < math.log(1e-6):
        yield from (candidate for own in silent for candidate in own)
