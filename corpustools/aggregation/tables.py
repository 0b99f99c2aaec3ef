"""The three tables that `aggregate` can give: final answers, disputed items and annotators."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..judgments import NO_ANTECEDENT, SET_SEPARATOR, Judgments, Kind
from ..tables.rows import LINK_COLUMNS, Row, Rows
from .outcomes import Outcomes

_TYPES = {
    "confidence": pa.float64(),
    "competence": pa.float64(),
    "judgments": pa.int64(),
    "tie": pa.bool_(),
    "decided": pa.bool_(),
    "kept": pa.bool_(),
}


def final_table(judgments: Judgments, outcomes: Outcomes, kept: set[str] | None, *, with_decisions: bool) -> Rows:
    """A row for each item, or each with a `kept` label and no tie; for one-anaphora, a row for each link."""
    sizes = np.bincount(judgments.item, judgments.times).astype(int).tolist()
    more = ["confidence", "judgments", "tie", *["decided"] * with_decisions]
    figures = (
        (round(outcome.confidence, 4), size, outcome.tie, outcome.decided)[: len(more)]
        for outcome, size in zip(outcomes.items, sizes, strict=True)
    )
    if judgments.kind is Kind.ANSWERS:
        return Rows([*LINK_COLUMNS, *more, "answers"], _links(judgments, outcomes, figures), _TYPES)
    columns = _item_columns(judgments)
    cells = zip(*map(judgments.item_cells, columns), strict=True)
    rows = (
        (*own, outcome.label, *rest, *[True] * bool(kept))
        for own, outcome, rest in zip(cells, outcomes.items, figures, strict=True)
        if not kept or (outcome.label in kept and not outcome.tie)
    )
    return _about_items(judgments, columns, ["label", *more, *["kept"] * bool(kept)], rows)


def _about_items(judgments: Judgments, own: Sequence[str], added: Sequence[str], rows: Iterable[Row]) -> Rows:
    for name in sorted({*own} & {*added}):
        raise InputError(f"the result has a column {name!r} of its own; rename the item's", judgments.pile.name)
    return Rows([*own, *added], rows, _TYPES | dict.fromkeys(own, pa.string()), ids=list(judgments.keys))


def _item_columns(judgments: Judgments) -> list[str]:
    """The columns that name an item; for links, also those that describe it."""
    if list(judgments.keys) not in (["anaphor"], ["anaphor", "antecedent"]):
        return list(judgments.keys)
    own = {"doc", *judgments.keys, *(f"{key}_text" for key in judgments.keys)}
    return [name for name in LINK_COLUMNS if name in own and judgments.pile.has(name)]


def _links(answers: Judgments, outcomes: Outcomes, figures: Iterator[Row]) -> Iterator[Row]:
    disputes = dict(zip(outcomes.disputed, answers.who_said_what(np.array(outcomes.disputed, int)), strict=True))
    anaphors = zip(*map(answers.item_cells, ("doc", "anaphor", "anaphor_text")), strict=True)
    for item, ((doc, anaphor, text), outcome, rest) in enumerate(
        zip(anaphors, outcomes.items, figures, strict=True)
    ):
        for antecedent in [""] if outcome.label == NO_ANTECEDENT else outcome.label.split(SET_SEPARATOR):
            yield (
                doc,
                anaphor,
                antecedent,
                text,
                answers.wording.get(antecedent, ""),
                *rest,
                disputes.get(item, ""),
            )


def disputed_table(judgments: Judgments, outcomes: Outcomes) -> Rows:
    """The least certain first, with an empty `decision` to fill in and give back as `--decisions`."""
    order = sorted(outcomes.disputed, key=lambda item: round(outcomes.items[item].confidence, 9))
    cells = {name: judgments.item_cells(name) for name in judgments.keys}
    if "text" not in cells and any(texts := judgments.item_texts()):
        cells["text"] = texts
    rows = (
        (*(column[item] for column in cells.values()), said, label, round(confidence, 4), tie, "")
        for item, said in zip(order, judgments.who_said_what(np.array(order, int)), strict=True)
        for label, confidence, tie, _ in [outcomes.items[item]]
    )
    return _about_items(judgments, list(cells), ["answers", "proposed", "confidence", "tie", "decision"], rows)


def annotator_table(judgments: Judgments, outcomes: Outcomes) -> Rows:
    """The most competent first."""
    if judgments.annotator is None:
        raise InputError("--by annotator needs to know who judged what, and these are only counts")
    competence = [round(value, 4) for value in outcomes.competence.tolist()]
    rows = zip(judgments.annotators, np.bincount(judgments.annotator).tolist(), competence, strict=True)
    return Rows(["annotator", "judgments", "competence"], sorted(rows, key=lambda row: -row[2]), _TYPES)
