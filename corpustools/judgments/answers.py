"""One-anaphora answers: for each candidate, an annotator rejects it or gives its antecedents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from .. import notes
from ..errors import InputError
from ..link import links
from ..model.address import NULL
from ..tables.rows import LINK_COLUMNS
from ..tables.table import Table
from .annotators import read_annotators
from .coding import Codes, encode, natural_order
from .judgments import Judgments, Kind
from .labels import SET_SEPARATOR, Scheme, Spelling
from .owners import check_owners, remedy_for_two_answers
from .pile import Part, Pile, listed
from .rejections import Silence
from .results import refuse_result_as_annotator
from .settings import Reading

NO_ANTECEDENT = "[None]"

_DECISIONS = ("accepted", "rejected")
_ABOUT_THE_ANAPHOR = ("doc", "anaphor_text", "left", "right", "template")
_REJECTIONS_UNKNOWN = (
    "The candidates that everyone rejected are unknown, so step one is undefined. Give all the candidates with "
    "--candidates."
)
_NO_REJECTIONS = (
    "No row says [NULL], so step one has no rejections to compare; a candidate with no row is unanswered. Only if "
    "everyone has finished, and listed just what they accepted, does --candidates apply: it rejects all the rest."
)
_UNLISTED_ARE_REJECTED = (
    "No row says [NULL], so a candidate that an annotator does not list counts as rejected ({:,} in all). That is "
    "wrong if some have not finished: then give one table with an annotator column, and no --candidates."
)


@dataclass
class _Answer:
    """`row` is its first; an answer that is only implied has none."""

    cells: dict[str, str]
    antecedents: set[str] = field(default_factory=set)
    row: int = -1


Answers = dict[tuple[str, str], _Answer]
"""By anaphor and annotator."""


def accepted(judgments: Judgments) -> np.ndarray:
    """For each answer, whether it takes the candidate for an anaphor."""
    return np.array([name != NULL for name in judgments.scheme.names])[judgments.label]


def as_decisions(answers: Judgments) -> Judgments:
    """The answers as labels for the first step alone."""
    label = (~accepted(answers)).astype(np.int32)
    return replace(answers, label=label, scheme=Scheme(_DECISIONS), kind=Kind.LABELS)


def decision_name(answer: str) -> str:
    return _DECISIONS[answer == NULL]


def answer_name(antecedents: set[str]) -> str:
    return SET_SEPARATOR.join(sorted(antecedents - {""})) or NO_ANTECEDENT


def read_answers(pile: Pile, reading: Reading, candidates: Table | None) -> Judgments:
    codes, annotators = read_annotators(pile, reading)
    rows = [cells for part in pile.parts for cells in _rows(part)]
    anaphors = encode(pa.chunked_array([[cells["anaphor"] for cells in rows]], pa.string()))
    warnings = check_owners(pile, reading, anaphors.codes, codes, annotators)
    answers = _one_each(_in_each_table(pile, rows, codes, annotators), pile, reading)
    about = _about_anaphors([answer.cells for answer in answers.values()], pile)
    has_rejections = any(NULL in answer.antecedents for answer in answers.values())
    if candidates is not None:
        offered = {cells["anaphor"]: cells for cells in _rows(Part(candidates, None, 0))}
        answers, strays = _among(answers, offered, candidates.name)
        warnings += strays
        about = {anaphor: _merged(about.get(anaphor, {}), cells) for anaphor, cells in offered.items()}
    silent = _silent_on_rejections(pile, reading, annotators, has_rejections, candidates is not None)
    listing = {key: pile.part_of(answer.row) for key, answer in answers.items()}
    accepting = [key for key, answer in answers.items() if NULL not in answer.antecedents]
    silence = Silence(silent, listing, accepting, about, candidates is not None)
    rejections = silence.rejections(reading.unlisted)
    implied = {(anaphor, name): _Answer(cells, {NULL}) for anaphor, name, cells in rejections}
    if in_tables := sum(not all(part.standoff for part in silent[name]) for _, name in implied):
        warnings.append(_UNLISTED_ARE_REJECTED.format(in_tables))
    answers |= implied
    if not answers:
        raise InputError("there are no answers", pile.name)
    notes.count("candidates that nobody answered, left out", len(about.keys() - {key[0] for key in answers}))
    unknown = (_REJECTIONS_UNKNOWN if silent else _NO_REJECTIONS) * (candidates is None and not has_rejections)
    judgments = _as_judgments(answers, about, annotators)
    if "gold" not in annotators:  # annotators are often measured beside gold.ana
        refuse_result_as_annotator(replace(judgments, pile=pile), reading)
    return replace(
        judgments,
        wording={cells["antecedent"]: cells["antecedent_text"] for cells in rows if cells.get("antecedent_text")},
        warnings=warnings,
        without_negatives=unknown,
    )


def _rows(part: Part) -> Iterator[dict[str, str]]:
    """Each row's cells, those of a links table under their own names."""
    table = part.table
    own = {table.find(name): name for name in (*_ABOUT_THE_ANAPHOR, *LINK_COLUMNS, "annotator")}
    columns = {own.get(name, name): table.strings(name) for name in table.columns}
    columns.update(anaphor=links.anaphors(table), antecedent=links.antecedents(table))
    origin = {"file": part.stem, "folder": part.folder} if part.number else {}
    return ({**origin, **dict(zip(columns, row, strict=True))} for row in zip(*columns.values(), strict=True))


def _in_each_table(
    pile: Pile, rows: Sequence[dict[str, str]], codes: Codes, annotators: Sequence[str]
) -> Iterator[tuple[str, _Answer]]:
    """Each answer with its annotator. Several rows of one table are a set, but `[NULL]` is an answer alone."""
    for own in pile.slices:
        answers: dict[tuple[str, str, bool], _Answer] = {}
        for row, cells in enumerate(rows[own], own.start):
            if not (annotator := annotators[codes[row]]):
                raise pile.error(row, "this answer has no annotator; fill the cell in")
            antecedent = cells["antecedent"]
            answer = answers.setdefault((cells["anaphor"], annotator, antecedent == NULL), _Answer(cells, row=row))
            notes.count("identical rows dropped", antecedent in answer.antecedents)
            answer.antecedents.add(antecedent)
        yield from ((annotator, answer) for (_, annotator, _), answer in answers.items())


def _one_each(given: Iterator[tuple[str, _Answer]], pile: Pile, reading: Reading) -> Answers:
    answers: Answers = {}
    for annotator, answer in given:
        anaphor = answer.cells["anaphor"]
        earlier = answers.setdefault((anaphor, annotator), answer)
        if answer_name(earlier.antecedents) == answer_name(answer.antecedents):
            notes.count("identical rows dropped", len(answer.antecedents) * (earlier is not answer))
        elif reading.duplicates == "error":
            cause = f"annotator {annotator} answers {anaphor} otherwise in {pile.place(earlier.row)}"
            remedy = remedy_for_two_answers(pile, reading, (earlier.row, answer.row))
            raise pile.error(answer.row, f"{cause}; keep one answer with --duplicates first or last{remedy}")
        else:
            notes.count(f"contradicting answers dropped, keeping the {reading.duplicates}")
            if reading.duplicates == "last":
                answers[anaphor, annotator] = answer
    return answers


def _about_anaphors(rows: Sequence[dict[str, str]], pile: Pile) -> dict[str, dict[str, str]]:
    """What any row says of each anaphor."""
    about: dict[str, dict[str, str]] = {}
    for cells in rows:
        known = about.setdefault(cells["anaphor"], {})
        if cells.get("doc") and known.get("doc", cells["doc"]) != cells["doc"]:
            cause = f"the address {cells['anaphor']} is in two documents, {known['doc']} and {cells['doc']}"
            raise InputError(cause, pile.name)
        known.update({name: cells[name] for name in _ABOUT_THE_ANAPHOR if cells.get(name)})
    return about


def _merged(first: dict[str, str], second: dict[str, str]) -> dict[str, str]:
    """The cells of `first`, and of `second` where those are empty."""
    return {**second, **{name: cell for name, cell in first.items() if cell or name not in second}}


def _among(answers: Answers, offered: dict[str, dict[str, str]], name: str) -> tuple[Answers, list[str]]:
    """The answers for these candidates, and a warning about any others."""
    if not offered:
        raise InputError("there are no candidates in this table", name)
    kept = {key: answer for key, answer in answers.items() if key[0] in offered}
    for annotator in sorted({who for _, who in answers} - {who for _, who in kept}):
        remedy = "if their offsets count otherwise, say so with --base 1 or --inclusive"
        raise InputError(f"none of {annotator}'s anaphors is among these candidates; {remedy}", name)
    strays = sorted({anaphor for anaphor, _ in answers} - offered.keys())
    return kept, [f"Anaphors left out, being no candidates: {len(strays):,} ({listed(strays, 3)})."] * bool(strays)


def _silent_on_rejections(
    pile: Pile, reading: Reading, annotators: Sequence[str], has_rejections: bool, has_candidates: bool
) -> dict[str, list[Part]]:
    """The annotators who list only what they accept, so that all else is rejected, with their tables.

    ANA/ANT cannot say `[NULL]`. A table can, and one that does leaves the other candidates unanswered.
    """
    key = Spelling(reading.case_sensitive).id_key
    spelled = {key(name): name for name in annotators}
    silent = defaultdict(list)
    for part in pile.parts:
        owner = part.owner(reading)
        if part.standoff or (not has_rejections and (owner or has_candidates)):
            for name in [owner] if owner else encode(part.annotators(reading)).texts.to_pylist():
                silent[spelled[key(name)]].append(part)
    return dict(silent)


def _as_judgments(answers: Answers, about: dict[str, dict[str, str]], annotators: Sequence[str]) -> Judgments:
    rows = [
        {**_merged(answer.cells, about[anaphor]), "anaphor": anaphor, "annotator": annotator}
        for (anaphor, annotator), answer in answers.items()
    ]
    columns = dict.fromkeys(name for row in rows for name in row)
    data = pa.table({name: [row.get(name, "") for row in rows] for name in columns})
    pile = Pile([Part(Table(data, "the answers", np.zeros(len(rows), np.int64)), None, 1)])
    labels = encode(pa.chunked_array([[answer_name(answer.antecedents) for answer in answers.values()]]))
    order = natural_order(labels.texts)
    codes = {name: code for code, name in enumerate(annotators)}
    return Judgments(
        item=encode(data["anaphor"]).codes,
        label=np.argsort(order)[labels.codes],
        annotator=np.array([codes[annotator] for _, annotator in answers]),
        times=None,
        row=np.arange(len(rows)),
        annotators=annotators,
        scheme=Scheme(labels.texts.take(order).to_pylist()),
        pile=pile,
        keys=["anaphor"],
        kind=Kind.ANSWERS,
    ).take(slice(None))
