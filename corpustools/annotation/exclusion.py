"""`annotate exclude`."""

from collections.abc import Sequence

from .. import notes
from ..files import PathLike
from .annotators import required
from .store import Study, open_study


def exclude_annotators(study: PathLike, annotators: Sequence[str], *, undo: bool = False) -> None:
    """Close these annotators' links, set their answers aside and reopen their items. Nothing is deleted.

    `undo` takes them back, with each answer whose item has not got all its annotators meanwhile.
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


def _take_back(study: Study, annotator: int) -> None:
    restored = study.run(
        """UPDATE assignments SET state = 'answered'
        WHERE annotator = ? AND state = 'withdrawn' AND (SELECT room FROM questions WHERE id = question) > 0""",
        annotator,
    )
    notes.count("answers that count again", restored.rowcount, even_zero=True)
    left = study.value("SELECT count(*) FROM assignments WHERE annotator = ? AND state = 'withdrawn'", annotator)
    notes.count("answers that stay aside, as others have taken their items", left)
