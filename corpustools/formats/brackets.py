"""Mentions as brackets on tokens, as CoNLL-2012 and CorefUD both write them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..model.document import Piece, Sentence

Position = tuple[int, ...]


def pieces_between(start: tuple[int, int], end: tuple[int, int], sentences: Sequence[Sentence]) -> Iterator[Piece]:
    """What two brackets enclose, a piece a sentence. Each stands at a sentence's index and an offset in it."""
    for at in range(start[0], end[0] + 1):
        yield Piece(at, start[1] if at == start[0] else 0, end[1] if at == end[0] else len(sentences[at].tokens))


class Run(NamedTuple):
    """`name` pairs a closing bracket with its opening one, inside which `opening` stands."""

    first: Position
    last: Position
    name: str
    opening: str


class Written:
    """The runs that are written so far. A position starts with its sentence's index."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self._near: dict[tuple[str, int], list[Run]] = defaultdict(list)

    def add(self, parts: Sequence[Run]) -> bool:
        """All parts of a mention, or none: brackets of one name must nest or stand apart to be paired rightly."""
        near = [(run, self._near[run.name, at]) for run in parts for at in range(run.first[0], run.last[0] + 1)]
        if any(_cross(run, other) or _cross(other, run) for run, others in near for other in others):
            return False
        for run, others in near:
            others.append(run)
        self.runs += parts
        return True


def _cross(earlier: Run, later: Run) -> bool:
    return earlier.first < later.first <= earlier.last < later.last


def brackets(runs: Iterable[Run], separator: str = "") -> dict[Position, str]:
    """What stands on each token: outer mentions open first and close last."""
    opening, single, closing = (defaultdict[Position, list[str]](list) for _ in range(3))
    for run in sorted(runs, key=lambda run: (run.first, [-at for at in run.last])):
        if run.first == run.last:
            single[run.first].append(f"({run.opening})")
        else:
            opening[run.first].append(f"({run.opening}")
            closing[run.last].insert(0, f"{run.name})")
    return {
        at: separator.join(closing[at] + opening[at] + single[at] if opening[at] else single[at] + closing[at])
        for at in {*opening, *single, *closing}
    }
