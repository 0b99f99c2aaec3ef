"""Results that stand among the judgments: a column or an annotator called `final`, or a table from `aggregate`."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import notes
from ..errors import InputError
from ..tables.table import Table
from .coding import encode
from .labels import Spelling
from .pile import Part, Pile, listed
from .settings import Reading

_RESULT = (
    "final|consensus|majority|adjudicat(ed|ion)|resolved|resolution|reconciled|curat(ed|ion)|agreed|aggregated?|"
    "merged|combined|result|outcome|verdict|decision|truth|konsens|ergebnis|最終|合意|多数決"
)
_PLAIN = "labels?|answers?|ratings?|scores?|votes?|codes?|judge?ments?|annotations?|category|standard|ground|"
_PLAIN += "ラベル|判定|結果"
_AGGREGATED = ({"confidence", "judgments", "tie"}, {"answers", "proposed", "confidence", "tie"})
_FEWEST_DISSENTS = 5
"""Someone who dissents this often on average never does so less than once in a hundred studies."""


def names_a_result(name: str, more: str = "") -> bool:
    """`Final label` or `consensus`, but not `anna_final`. `more` are further words, as a pattern."""
    word = f"({_RESULT}{'|' * bool(more)}{more})"
    return bool(re.fullmatch(f"({_PLAIN})*{word}({word}|{_PLAIN})*", re.sub(r"[\W_]+", "", name).casefold()))


def chosen_parts(parts: Sequence[Part], reading: Reading) -> list[Part]:
    """The rows of `--annotators`; or else all tables but those that `aggregate` made from the others."""
    if reading.annotators and reading.layout != "wide":
        return _of_annotators(parts, reading)
    results = [part for part in parts if any(columns <= set(part.table.columns) for columns in _AGGREGATED)]
    others = [part for part in parts if part not in results]
    if not (results and others):
        return list(parts)
    if len(others) == 1 and reading.layout == "long" and (owner := others[0].owner(reading)):
        remedy = f"to measure {owner} against it, say --annotators {owner},{results[0].stem}"
        raise InputError(f"this is a result of aggregate, and no annotator; {remedy}", results[0].table.name)
    names = listed([part.table.name for part in results])
    notes.remark(f"Results of aggregate, which are no annotators, and are left out: {names}.")
    return others


def _of_annotators(parts: Sequence[Part], reading: Reading) -> list[Part]:
    key = Spelling(reading.case_sensitive).id_key
    wanted, found, chosen = set(map(key, reading.annotators)), set[str](), []
    for part in parts:
        column = encode(part.annotators(reading))
        names = [part.owner(reading) or ""] if not len(part.table) else column.texts.to_pylist()
        found.update(names)
        is_wanted = np.array([key(name) in wanted for name in names])
        notes.count("rows left out by --annotators", int((~is_wanted[column.codes]).sum()))
        if is_wanted.any():
            chosen.append(replace(part, table=part.table.take(np.flatnonzero(is_wanted[column.codes]))))
    for name in (name for name in reading.annotators if key(name) not in set(map(key, found))):
        raise InputError(f"--annotators names {name!r}, who is none of {listed(sorted(found))}", Pile(parts).name)
    return chosen


def refuse_result_as_annotator(annotators: Sequence[str], pile: Pile, reading: Reading) -> None:
    """Beside one annotator it is what they are measured against; beside more, it may be made from theirs."""
    people = [name for name in annotators if name and not names_a_result(name)]
    if not reading.annotators and len(people) > 1:
        for name in filter(names_a_result, annotators):
            cause = f"the annotator {name!r} is named like a result of the others' judgments"
            raise InputError(f"{cause}; say who counts, as in --annotators {_example(people)}", pile.name)


def refuse_last_column_of_results(table: Table, columns: Sequence[str]) -> None:
    """Under whatever name, a result never goes against the majority of the others, as each annotator does."""
    *others, last = columns
    stems = {re.sub(r"\d+|\b\w$|(?<=_)\w$", "", name) for name in columns}
    if not 2 <= len(others) <= 30 or len(stems) == 1:  # as in a, b, c or rater1, rater2, rater3
        return
    codes: dict[str, int] = {"": 0}
    labels = []
    for column in map(encode, map(table.text, columns)):
        own = [codes.setdefault(text.casefold(), len(codes)) for text in column.texts.to_pylist()]
        labels.append(np.array(own, np.int32)[column.codes])
    votes = np.array([sum((label == other) & (other > 0) for other in labels) for label in labels])

    def dissents(at: int) -> int:
        """The rows in which another label has two votes or more, and more than this one has from the rest."""
        rival = np.max(
            [np.where(label != labels[at], own, 0) for label, own in zip(labels, votes, strict=True)], 0
        )
        return int(((labels[at] > 0) & (rival > 1) & (rival > votes[at] - 1)).sum())

    is_complete = 2 * np.count_nonzero(labels[-1]) > max(map(np.count_nonzero, labels))
    if is_complete and not dissents(-1) and min(map(dissents, range(len(others)))) >= _FEWEST_DISSENTS:
        cause = f"{last!r} always follows the majority of the other columns, as a result does"
        raise InputError(f"{cause}; say who counts, as in --annotators {_example(others)}", table.name)


def _example(names: Sequence[str]) -> str:
    return ",".join(names[:12]) + ",..." * (len(names) > 12)
