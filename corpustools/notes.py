"""What a step has to say beside its result: counts by reason, remarks and progress.

The library never prints. It calls `count` and `remark`, which reach the innermost `collect_notes`
block, or the logger `corpustools` where there is none.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

Progress = Callable[[int, int], None]


@dataclass
class Notes:
    """`counts` maps a reason to how often it applied; `remarks` are whole sentences."""

    counts: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)
    on_progress: Progress | None = None

    def lines(self) -> list[str]:
        return [*self.remarks, *(f"{reason}: {number:,}" for reason, number in self.counts.items())]

    def pass_on(self) -> None:
        """Repeat these notes to whoever listens now, as for those that a worker process collected."""
        for text in self.remarks:
            remark(text)
        for reason, number in self.counts.items():
            count(reason, number, even_zero=True)


_listener: ContextVar[Notes | None] = ContextVar("notes", default=None)
_logger = logging.getLogger("corpustools")


@contextmanager
def collect_notes(on_progress: Progress | None = None) -> Iterator[Notes]:
    """Gather the notes of all that runs in the block, in place of logging them."""
    notes = Notes(on_progress=on_progress)
    token = _listener.set(notes)
    try:
        yield notes
    finally:
        _listener.reset(token)


@contextmanager
def summed() -> Iterator[None]:
    """Pass the block's counts on once, as totals, when it ends."""
    outer = _listener.get()
    with collect_notes(outer.on_progress if outer else None) as notes:
        yield
    notes.pass_on()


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
