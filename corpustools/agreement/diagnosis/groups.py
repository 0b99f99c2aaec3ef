"""Agreement item by item, and within each value of a column."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...errors import InputError
from ...judgments import Floats, Judgments, natural_order
from ...statistics import rounded
from ..figures import figure
from ..measures.kappas import item_disagreement
from ..study import Study


def by_item(study: Study, most: int | None = None) -> list[dict[str, Any]]:
    """The most disputed first; an item with one judgment has no agreement, and comes last."""
    study = Study((study.judgments if most is None else _most_disputed(study, most)).in_order(), study.level)
    judgments, sizes, agreement = study.judgments, study.counts.sizes, _agreement(study)
    order = np.lexsort((-sizes, agreement))[:most]
    keys, texts = {key: judgments.item_cells(key) for key in judgments.keys}, judgments.item_texts()
    has_text = any(texts)
    return [
        {
            **{key: cells[item] for key, cells in keys.items()},
            "judgments": int(sizes[item]),
            "agreement": rounded(agreement[item]),
            "answers": answers,
            **({"text": texts[item]} if has_text else {}),
        }
        for item, answers in zip(order.tolist(), judgments.who_said_what(order), strict=True)
    ]


def _agreement(study: Study) -> Floats:
    return np.round(1 - item_disagreement(study.counts, study.distance) / study.distance.largest, 10)


def _most_disputed(study: Study, most: int) -> Judgments:
    """So many items, and those that tie with the last of them. Only these need sorting by name."""
    agreement = np.nan_to_num(_agreement(study), nan=np.inf)
    least = np.sort(agreement)[:most][-1]
    return study.judgments.take((agreement <= least)[study.judgments.item])


def by_column(study: Study, column: str, measures: Sequence[str]) -> list[dict[str, Any]]:
    """Each group is measured as if it were all there is, but for the set of labels."""
    groups = study.judgments.groups(column, "--by takes annotator, pair, label, item or a column")
    if groups.texts.to_pylist() == [""]:
        raise InputError(f"the column {column} is empty" + "; --corpus fills it in for links" * (column == "doc"))
    members = np.split(np.argsort(groups.codes, kind="stable"), np.cumsum(np.bincount(groups.codes))[:-1])
    rows = []
    for code in natural_order(groups.texts):
        part = study.judgments.take(members[code])
        inner = Study(part, study.level, study)
        row: dict[str, Any] = {"items": part.size, "annotators": part.annotator_count, "judgments": part.total}
        for name in measures:
            found = figure(inner, name)
            low, high = found["ci"] or (None, None)
            row.update({name: found["value"], f"{name}_low": low, f"{name}_high": high})
        rows.append({f"{column} (group)" if column in row else column: groups.texts[code].as_py(), **row})
    return rows
