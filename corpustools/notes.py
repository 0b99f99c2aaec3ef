"""What a step has to say beside its result: counts by reason, remarks and progress.

The library never prints. It calls `count` and `remark`, which reach the innermost `collect_notes`
block, or the logger `corpustools` where there is none.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

Progress = Callable[[int, int], None]


@dataclass
class Notes:
    """What the steps within `collect_notes` had to say.

    Attributes:
        counts: How often each reason applied, such as `documents read`.
        remarks: Whole sentences, each once.
    """

    counts: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)
    on_progress: Progress | None = None

    def __repr__(self) -> str:
        return f"Notes(counts={dict(self.counts)}, remarks={self.remarks})"

    def lines(self) -> list[str]:
        """The notes as a command prints them."""
        return [*self.remarks, *(f"{reason}: {number:,}" for reason, number in self.counts.items())]

    def pass_on(self, worded: Callable[[str], str] = str) -> None:
        """Repeat these notes to whoever listens now, as for those that a worker process collected."""
        for text in self.remarks:
            remark(worded(text))
        for reason, number in self.counts.items():
            count(worded(reason), number, even_zero=True)


_listener: ContextVar[Notes | None] = ContextVar("notes", default=None)
_logger = logging.getLogger("corpustools")


def collect_notes(on_progress: Progress | None = None) -> AbstractContextManager[Notes]:
    """Gather the notes of all that runs in a `with` block, in place of logging them.

    Args:
        on_progress: Is called with the work done and the total, as a corpus is read or a model is trained.

    Returns:
        A context manager that gives the `Notes`.

    Example:
        >>> with corpustools.collect_notes() as notes:
        ...     candidates = corpustools.mine("english")
        >>> notes.counts["documents read"]
        3
    """
    return listening(Notes(on_progress=on_progress))


@contextmanager
def listening(notes: Notes) -> Iterator[Notes]:
    """Add the block's notes to `notes`."""
    token = _listener.set(notes)
    try:
        yield notes
    finally:
        _listener.reset(token)


def pending() -> Notes:
    """Empty notes to be passed on later, as totals. Progress goes straight to whoever listens now."""
    outer = _listener.get()
    return Notes(on_progress=outer.on_progress if outer else None)


def count(reason: str, number: int = 1, *, even_zero: bool = False) -> None:
    """Add to the count of `reason`, a plural phrase such as `empty rows skipped`."""
    if not (number or even_zero):
        return
    if notes := _listener.get():
        notes.counts[reason] += number
    else:
        _logger.warning("%s: %s", reason, number)


def remark(text: str) -> None:
    """Say something once."""
    if notes := _listener.get():
        if text not in notes.remarks:
            notes.remarks.append(text)
    else:
        _logger.warning("%s", text)


def progress(done: int, total: int) -> None:
    notes = _listener.get()
    if notes and notes.on_progress:
        notes.on_progress(done, total)


@contextmanager
def share_of_progress(part: int, parts: int) -> Iterator[None]:
    """Show the block's progress as that of one of several equal parts, counted from 0."""
    notes = _listener.get() or Notes()
    whole = notes.on_progress
    if whole:
        notes.on_progress = lambda done, total: whole(part * total + done, parts * total)
    try:
        yield
    finally:
        notes.on_progress = whole
