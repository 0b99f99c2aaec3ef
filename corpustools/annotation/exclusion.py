"""`annotate exclude`."""

import time
from collections.abc import Sequence

from .. import notes
from ..files import PathLike
from .annotators import required
from .pool import lapse_holds, restore_answers
from .store import Study, open_study


def exclude_annotators(study: PathLike, annotators: Sequence[str], *, undo: bool = False) -> None:
    """Close these annotators' links, set their answers aside and reopen their items. Nothing is deleted.

    `undo` takes them back, with each answer whose item has room. The others count again when room opens.
    """
    with open_study(study) as opened, opened.writing():
        for name in [annotators] if isinstance(annotators, str) else annotators:
            annotator = required(opened, name)
            opened.run("UPDATE annotators SET excluded = ? WHERE id = ?", not undo, annotator["id"])
            (_take_back if undo else _set_aside)(opened, annotator["id"])


def _set_aside(study: Study, annotator: int) -> None:
    study.run("UPDATE assignments SET state = 'lapsed' WHERE annotator = ? AND state = 'held'", annotator)
    withdrawn = study.run(
        """UPDATE assignments SET state = 'withdrawn'
        WHERE annotator = ? AND state = 'answered' AND is_right IS NULL""",
        annotator,
    )
    notes.count("answers set aside, whose items are open again", withdrawn.rowcount, even_zero=True)
    for (item,) in study.run("SELECT question FROM assignments WHERE annotator = ?", annotator).fetchall():
        restore_answers(study, item)


def _take_back(study: Study, annotator: int) -> None:
    aside = "SELECT question FROM assignments WHERE annotator = ? AND state = 'withdrawn'"
    items = study.run(aside, annotator).fetchall()
    lapse_holds(study, time.time())
    for (item,) in items:
        restore_answers(study, item)
    left = len(study.run(aside, annotator).fetchall())
    notes.count("answers that count again", len(items) - left, even_zero=True)
    notes.count("answers that stay aside, as others have taken their items", left)
