"""`annotate export`: the judgments, or the gold links that they and the owner's decisions give."""

import hmac
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import Any

from .. import notes
from ..errors import UsageError
from ..files import PathLike
from ..tables.rows import LINK_COLUMNS, Row, Rows
from ..tasks import Answer, Question
from .schema import GOLD, ITEM
from .study import Study, read_study

_ANSWERS = """
    SELECT question, name, answer, seconds FROM assignments
    JOIN questions ON questions.id = question JOIN annotators ON annotators.id = annotator
    WHERE answer IS NOT NULL AND kind = ? AND (? OR (state = 'answered' AND NOT excluded))
    ORDER BY question, annotator"""

_OUTCOMES = """
    SELECT id, kind, decisions.answer AS decision, count(ticket) AS answers,
        count(DISTINCT assignments.answer) AS different, min(assignments.answer) AS answer
    FROM questions LEFT JOIN decisions ON decisions.question = id
    LEFT JOIN assignments ON assignments.question = id AND state = 'answered'
    GROUP BY id ORDER BY id"""

OPEN_ITEMS = {
    "disputed": "disputed items left out, as they are not adjudicated yet",
    "incomplete": "items left out, as they still lack answers",
}


def export_study(
    study: PathLike, *, gold: bool = False, checks: bool = False, excluded: bool = False, anonymize: bool = False
) -> Rows:
    """A study's judgments so far, for `agree`, `aggregate` and `essentiality`; or its gold links.

    Args:
        study: The study's file.
        gold: Give one answer an item: the owner's decision, or else the one on which all its annotators agree.
        checks: Give the answers to the gold checks, in place of those to the items.
        excluded: Add the answers of excluded annotators.
        anonymize: Put a pseudonym in place of each annotator's name.

    Returns:
        Links with `annotator` and `seconds`. A bridging answer has a row for every candidate and special target,
        with the `label` 0, 1 or 2. A one-anaphora answer has a row for each antecedent: `[NULL]` says that this
        is no anaphor, and an empty one that its antecedent is not there.

    Example:
        >>> mined = corpustools.mine("english")
        >>> corpustools.create_study("done.db", task="one-anaphora", corpus="english", candidates=mined)
        >>> corpustools.export_study("done.db").column_names[:3]
        ['doc', 'anaphor', 'antecedent']
    """
    if gold and (checks or excluded):
        raise UsageError("--gold gives links, not judgments, so it takes neither --checks nor --excluded")

    def rows() -> Iterator[Row]:
        with read_study(study, check=False) as opened:
            if gold:
                yield from _gold_rows(opened)
            else:
                _count_left_out(opened, checks=checks, excluded=excluded)
                yield from _judgment_rows(opened, GOLD if checks else ITEM, excluded, anonymize)

    with read_study(study) as checked:
        return _table(checked, ("decided",) if gold else ("annotator", "seconds"), rows())


def judgments(study: Study) -> Rows:
    """What `export_study` gives by default."""
    return _table(study, ("annotator", "seconds"), _judgment_rows(study, ITEM, False, False))


def _table(study: Study, added: tuple[str, ...], rows: Iterable[Row]) -> Rows:
    columns = (*LINK_COLUMNS, added[0], *study.task.columns, *study.settings.context_columns, *added[1:])
    return Rows(columns, rows, {**study.task.columns, "seconds": "float64"})


def progress(study: Study) -> dict[str, int]:
    counted = "SELECT count(*) FROM assignments WHERE state = 'answered' AND is_right IS NULL GROUP BY question"
    answers = [count for (count,) in study.run(counted)]
    items, workers = study.settings.items, study.settings.workers
    return {
        "items": items,
        "items_complete": answers.count(workers),
        "answers": sum(answers),
        "answers_needed": items * workers,
    }


def left_out(study: Study) -> dict[str, int]:
    """The stored answers that are no judgments of items."""
    return {
        "gold_checks": study.value("SELECT count(is_right) FROM assignments"),
        "excluded": study.value("SELECT count(*) FROM assignments WHERE state = 'withdrawn'"),
    }


def _count_left_out(study: Study, *, checks: bool, excluded: bool) -> None:
    aside = left_out(study)
    if checks:
        aside["excluded"] = study.value(
            "SELECT count(is_right) FROM assignments JOIN annotators ON annotators.id = annotator WHERE excluded"
        )
    else:
        notes.count("answers to gold checks left out (--checks gives them)", aside["gold_checks"])
    how = "included" if excluded else "left out (--excluded adds them)"
    notes.count(f"answers of excluded annotators {how}", aside["excluded"])


def _judgment_rows(study: Study, kind: str, excluded: bool, anonymize: bool) -> Iterator[Row]:
    answers = 0
    for number, group in groupby(study.run(_ANSWERS, kind, excluded), key=lambda row: row["question"]):
        given = [(_pseudonym(study, name) if anonymize else name, *rest) for _, name, *rest in group]
        rows = _row_maker(study, study.question(number))
        for name, answer, seconds in sorted(given) if anonymize else given:
            yield from ((*row, seconds) for row in rows(Answer.load(answer), name, False))
        answers += len(given)
    notes.count("answers", answers, even_zero=True)
    if kind == ITEM:
        notes.count("items that still lack answers", study.settings.items - progress(study)["items_complete"])


def _pseudonym(study: Study, name: str) -> str:
    """The same in each export of a study, and not to be worked out from the name without the study file."""
    return "w" + hmac.digest(study.settings.pseudonym_key.encode(), name.encode(), "sha256")[:6].hex()


def open_items(study: Study) -> dict[str, int]:
    """How many items the gold links lack: `disputed` ones with no decision, and other `incomplete` ones."""
    reasons = Counter(_why_open(study, outcome) for outcome in study.run(_OUTCOMES))
    return {reason: reasons[reason] for reason in OPEN_ITEMS}


def _why_open(study: Study, outcome: Any) -> str | None:
    if outcome["kind"] != ITEM or outcome["decision"]:
        return None
    if outcome["different"] > 1:
        return "disputed"
    return "incomplete" if outcome["answers"] < study.settings.workers else None


def _gold_rows(study: Study) -> Iterator[Row]:
    for outcome in study.run(_OUTCOMES):
        if reason := _why_open(study, outcome):
            notes.count(OPEN_ITEMS[reason])
        else:
            settled = _settled(study, outcome)
            question = study.question(outcome["id"])
            if question.doc:
                notes.count(f"anaphors decided by {settled[1]}")
                yield from _row_maker(study, question)(*settled, True)


def _settled(study: Study, outcome: Any) -> tuple[Answer, str]:
    """An item's one answer, and what decided it."""
    if key := study.key(outcome["id"]):
        return key.answer, "config"
    if outcome["decision"]:
        return Answer.load(outcome["decision"]), "adjudication"
    return Answer.load(outcome["answer"]), "agreement"


def _row_maker(study: Study, question: Question) -> Callable[[Answer, str, bool], list[Row]]:
    """What turns an answer to this question into rows, given who answered and whether it is gold."""
    context = [question.about.get(name, "") for name in study.settings.context_columns]
    anaphor, text = question.address(question.anaphor), question.text(question.anaphor)

    @cache
    def link(antecedent: str) -> Row:
        return question.doc, anaphor, question.address(antecedent), text, question.text(antecedent)

    def rows(answer: Answer, who: str, gold: bool) -> list[Row]:
        own = study.task.rows(question, answer, gold=gold)
        return [(*link(antecedent), who, *cells, *context) for antecedent, *cells in own]

    return rows
