"""Results that stand among the judgments: a column or an annotator called `final`, or a table from `aggregate`."""

import re
from collections.abc import Sequence

import numpy as np

from .. import notes
from ..errors import InputError
from ..guard import pass_over
from .coding import Codes, combine, encode
from .judgments import Judgments
from .labels import Spelling
from .pile import InputTable, JoinedTables, listed
from .settings import ReadOptions

_RESULT = (
    "final|consensus|majority|adjudicat(ed|ion)|resolved|resolution|reconciled|curat(ed|ion)|agreed|aggregated?|"
    "merged|combined|result|outcome|verdict|decision|truth|konsens|ergebnis|最終|合意|多数決"
)
_PLAIN = "labels?|answers?|ratings?|scores?|votes?|codes?|judge?ments?|annotations?|category|standard|ground|"
_PLAIN += "ラベル|判定|結果"
_AGGREGATED = ({"confidence", "judgments", "tie"}, {"answers", "proposed", "confidence", "tie"})
_FEWEST_DISSENTS = 4.5
"""Someone who dissents this often on average never does so less than once in a hundred studies."""


def names_a_result(name: str, more: str = "") -> bool:
    """`Final label` or `consensus`, but not `anna_final`. `more` are further words, as a pattern."""
    word = f"({_RESULT}{'|' * bool(more)}{more})"
    return bool(re.fullmatch(f"({_PLAIN})*{word}({word}|{_PLAIN})*", re.sub(r"[\W_]+", "", name).casefold()))


def chosen_parts(parts: Sequence[InputTable], options: ReadOptions) -> list[InputTable]:
    """The rows of `--annotators`; or else all tables but those that `aggregate` made from the others."""
    if options.annotators and options.layout != "wide":
        return _of_annotators(parts, options)
    results = [part for part in parts if any(columns <= set(part.table.columns) for columns in _AGGREGATED)]
    others = [part for part in parts if part not in results]
    if not (results and others):
        return list(parts)
    if len(others) == 1 and options.layout == "long" and (owner := others[0].owner(options)):
        remedy = f"to measure {owner} against it, say --annotators {owner},{results[0].stem}"
        raise InputError(f"this is a result of aggregate, and no annotator; {remedy}", results[0].table.name)
    for source in (part.source for part in results if part.source):
        pass_over(source.path)
    names = listed([part.table.name for part in results])
    notes.remark(f"Results of aggregate, which are no annotators, and are left out: {names}.")
    return others


def _of_annotators(parts: Sequence[InputTable], options: ReadOptions) -> list[InputTable]:
    key = Spelling(options.case_sensitive).id_key
    wanted, found, chosen = set(map(key, options.annotators)), set[str](), []
    for part in parts:
        column = encode(part.annotators(options))
        names = [part.owner(options) or ""] if not len(part.table) else column.texts.to_pylist()
        found.update(names)
        is_wanted = np.array([key(name) in wanted for name in names])
        notes.count("rows left out by --annotators", int((~is_wanted[column.codes]).sum()))
        if is_wanted.any():
            chosen.append(part.take(np.flatnonzero(is_wanted[column.codes])))
    for name in (name for name in options.annotators if key(name) not in set(map(key, found))):
        raise InputError(
            f"--annotators names {name!r}, who is none of {listed(sorted(found))}", JoinedTables(parts).name
        )
    return chosen


def hints_at_a_result(name: str) -> bool:
    """`final_v2` or `MV`, which could also be an annotator's: `anna_final`, or someone's initials."""
    return bool(re.search(f"{_RESULT}|adjudicator|gold|^(mv|gt)$", name.casefold()))


def refuse_result_as_annotator(judgments: Judgments, options: ReadOptions, more: str = "") -> None:
    """Beside one annotator a result is what they are measured against; beside more, it may be made from theirs.

    It is known by its name, in which `more` are further words; or by never going against the others' majority.
    """
    names = judgments.annotators
    if options.annotators or judgments.annotator is None or len(names) < 3:
        return

    def refuse(name: str, cause: str) -> InputError:
        example = _example([other for other in names if other != name])
        return InputError(f"{name!r} {cause}; say who counts, as in --annotators {example}", judgments.tables.name)

    if sum(not names_a_result(name, more) for name in names) > 1:
        for name in (name for name in names if names_a_result(name, more)):
            raise refuse(name, "is named like a result of the others' judgments")
    suspects = {code: 1.0 for code, name in enumerate(names) if hints_at_a_result(name)}
    stems = {re.sub(r"\d+|\b\w$|(?<=_)\w$", "", name) for name in names}
    if len(suspects) > len(names) - 2:
        return
    if options.layout == "wide" and len(stems) > 1:  # the last column, unless they are a, b, c or r1, r2, r3
        suspects.setdefault(int(judgments.annotator[judgments.row.argmax()]), _FEWEST_DISSENTS)
    if suspects:
        sizes, dissents = np.bincount(judgments.annotator), _dissents(judgments)
        for code, fewest in suspects.items():
            expected = sizes[code] * dissents.sum() / (sizes.sum() - sizes[code])
            if not dissents[code] and expected >= fewest and 2 * sizes[code] > judgments.size:
                raise refuse(names[code], "always follows the majority of the others, as a result does")


def _dissents(judgments: Judgments) -> Codes:
    """How often each annotator gives a label that fewer of the others give than another, which two give."""
    assert judgments.annotator is not None
    choice = combine([judgments.item, judgments.label])
    votes = np.bincount(choice)[choice]
    most = np.zeros(judgments.size, np.int64)
    np.maximum.at(most, judgments.item, votes)
    leaders = np.bincount(judgments.item, votes == most[judgments.item]) / most
    is_outvoted = (votes < most[judgments.item]) | ((votes > 1) & (leaders[judgments.item] > 1))
    return np.bincount(judgments.annotator[is_outvoted], minlength=len(judgments.annotators))


def _example(names: Sequence[str]) -> str:
    return ",".join(names[:12]) + ",..." * (len(names) > 12)
