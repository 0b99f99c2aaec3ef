"""Labels for pairs of an anaphor and an antecedent: which are bridging's, and what such a table must not lack."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import notes
from ..errors import InputError
from ..model.address import NULL
from .annotators import read_annotators
from .coding import Codes, combine, encode, paired
from .judgments import Judgments, Kind
from .labels import MISSING, read_labels
from .pile import Part, Pile
from .settings import Reading

PAIR = ("anaphor", "antecedent")

_ADD_ZEROS = "essentiality TABLE --pairs CANDIDATES"


def with_zeros(pile: Pile, reading: Reading) -> Pile:
    """Among bridging's labels, a pair that an annotator left blank in an anaphor that they answered gets 0.

    So does a pair with no row, if every answer is as the task asks: one label 2, or else `[NULL]`.
    """
    column = reading.label or "label"
    with notes.collect_notes():  # all this is read again
        cells = encode(pile.column(column, "name it with --label"))
        label, scheme = read_labels(cells, reading, pile.error, decimal_comma=pile.decimal_comma)
        annotator = read_annotators(pile, reading)[0]
    has_no_zero = (reading.labels or reading.order) and "0" not in scheme.names
    if not scheme.names or not set(scheme.names) <= {"0", "1", "2"} or has_no_zero or "" in reading.missing:
        return pile
    anaphor, antecedent = (encode(pile.column(key)) for key in PAIR)
    item, answer = combine([anaphor.codes, antecedent.codes]), combine([anaphor.codes, annotator])
    place, blank = combine([item, annotator]), cells.rows_with("")
    judged, zeros = label != MISSING, np.zeros(len(label), bool)
    zeros[blank] = np.isin(answer[blank], answer[judged]) & ~np.isin(place[blank], np.delete(place, blank))
    notes.count("empty labels read as 0", int(zeros.sum()))
    parts = [_zeroed(part, column, zeros[rows]) for part, rows in zip(pile.parts, pile.slices, strict=True)]

    value = np.array([*map(int, scheme.names), 0])[label]
    is_null = np.array([text.upper() == NULL for text in antecedent.texts.to_pylist()])[antecedent.codes]
    answered, first = np.unique(answer[judged], return_index=True)
    is_valid = np.bincount(answer, (value == 2) | (is_null & (value > 0)))[answered] == 1
    if not (is_valid.all() and (zeros.any() or (judged & (value == 0)).any())):
        return Pile(parts)
    pairs = defaultdict(list)
    for row in np.unique(item, return_index=True)[1].tolist():
        pairs[anaphor.codes[row]].append(row)
    given = set(zip(item.tolist(), annotator.tolist(), strict=True))
    absent = [
        (own, pair)
        for own in np.flatnonzero(judged)[first].tolist()
        for pair in pairs[anaphor.codes[own]]
        if (item[pair], annotator[own]) not in given
    ]
    notes.count("pairs with no row in an answer, read as 0", len(absent))
    return Pile([*parts, *_added(pile, column, item, np.array(absent))]) if absent else Pile(parts)


def _zeroed(part: Part, column: str, zeros: np.ndarray) -> Part:
    if not zeros.any():
        return part
    name, table = part.find(column) or column, part.table
    data = table.data.set_column(table.columns.index(name), name, pc.if_else(zeros, "0", part.column(column)))
    return replace(part, table=replace(table, data=data))


def _added(pile: Pile, column: str, item: Codes, absent: Codes) -> Iterator[Part]:
    """`absent` has a row of the answer and one of the pair. What describes the pair is taken from the second."""

    @cache
    def describes_the_pair(name: str) -> bool:
        return bool(combine([item, encode(pile.optional(name)).codes]).max() == item.max())

    for part, rows in zip(pile.parts, pile.slices, strict=True):
        own, pair = absent[(rows.start <= absent[:, 0]) & (absent[:, 0] < rows.stop)].T
        table = part.table.take(own - rows.start)
        if len(table):
            of_pair = (name for name in table.columns if name in PAIR or describes_the_pair(name))
            cells = {name: table.data[name] for name in table.columns}
            cells |= {name: pile.optional(name).take(pair) for name in of_pair}
            cells[part.find(column) or column] = pa.repeat("0", len(table))
            yield replace(part, table=replace(table, data=pa.table(cells)))


def as_pairs(judgments: Judgments, *, declared: bool) -> Judgments:
    """Labels that are `declared` without a 0 are the user's own scale, and not bridging's."""
    names = judgments.scheme.names
    if not set(names) <= {"0", "1", "2"} or (declared and "0" not in names):
        return replace(judgments, warnings=[*judgments.warnings, *_answers_as_items(judgments)])
    if "0" not in names or not (judgments.label == names.index("0")).any():
        cause = "no pair has the label 0, but the pairs that a worker did not select count too"
        remedy = f"give them 0, or count them with {_ADD_ZEROS}; for another scale, say --labels 1,2"
        raise InputError(f"{cause}; {remedy}", judgments.pile.name)
    return replace(judgments, kind=Kind.BRIDGING, warnings=[*judgments.warnings, *_gaps(judgments)])


def _tasks(judgments: Judgments) -> tuple[int, int]:
    """How many times a worker answered an anaphor, and how many pairs those anaphors have in all."""
    assert judgments.annotator is not None
    anaphor, workers = judgments.groups("anaphor").codes, len(judgments.annotators)
    of_item = np.empty(judgments.size, np.int64)
    of_item[judgments.item] = anaphor
    answered = np.unique(paired(anaphor, judgments.annotator, workers)) // workers
    return len(answered), int(np.bincount(of_item)[answered].sum())


def _gaps(judgments: Judgments) -> list[str]:
    """What `with_zeros` left open."""
    if judgments.annotator is None or not (gaps := _tasks(judgments)[1] - judgments.total):
        return []
    return [
        f"Labels lacking for pairs of an anaphor that the annotator answered: {gaps:,}. They count as missing. "
        f"If they mean 0, fill them in, or count them with {_ADD_ZEROS}."
    ]


def _answers_as_items(judgments: Judgments) -> list[str]:
    if judgments.annotator is None:
        return []
    answered, pairs = _tasks(judgments)
    if answered < judgments.total or pairs == judgments.total:
        return []
    return [
        "The item is an anaphor with its antecedent, so labels are compared only where the antecedent is the "
        "same. If the annotators chose it, say --item anaphor."
    ]
