"""A table with the right label for some items: gold answers, or a manager's decisions."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from .. import notes
from ..corpus import Corpus, CorpusLike, as_corpus
from ..corpus.passages import Passages, sentences_of
from ..errors import InputError
from ..link import links
from ..model.address import NULL, is_address, normal_antecedent
from ..tables.sources import TableLike
from .answers import NO_ANTECEDENT, answer_name
from .coding import tidied
from .ids import with_matched_ids
from .judgments import Judgments, Kind
from .labels import members
from .pile import Part
from .settings import Reading
from .sources import read_parts


class Rulings(NamedTuple):
    """`labels` is by item number, in the judgments' spelling. `wording` gives the corpus's text at an address."""

    labels: dict[int, str]
    wording: dict[str, str]


def read_rulings(
    table: TableLike, judgments: Judgments, reading: Reading, what: str, corpus: CorpusLike | None
) -> Rulings:
    """The ruling stands in the column `decision`, else `gold`, else where a judgment's would.

    `what` is for messages. `corpus` checks the antecedents that are ruled.
    """
    (part,) = read_parts([table], Reading(item=reading.item, base=reading.base, inclusive=reading.inclusive))
    if {"tie", "confidence"} <= set(part.table.columns) and not part.has("decision"):  # from aggregate
        decided = [row for row, tie in enumerate(part.table.strings("tie")) if tie.lower() not in ("true", "1")]
        notes.count(f"ties, which are no {what}", len(part.table) - len(decided))
        part = replace(part, table=part.table.take(decided))
    part = with_matched_ids([*judgments.pile.parts, part], judgments.keys, reading)[-1]
    own = next((name for name in ("decision", "gold") if part.has(name)), None)
    links_ruled: list[tuple[int, str, str]] = []
    if judgments.kind is Kind.ANSWERS:
        ruled, links_ruled = _answers(part, own)
    else:
        label = reading.label if reading.label and part.has(reading.label) else "label"
        ruled = _labels(part, own or label, judgments, reading)
    named = (tidied(judgments.item_column(key)).to_pylist() for key in judgments.keys)
    items = {key: item for item, key in enumerate(zip(*named, strict=True))}
    found = {items[key]: label for key, label in ruled.items() if key in items}
    if ruled and not found:
        example = " ".join(next(iter(ruled)))
        raise InputError(
            f"none of these {what} is for an item that was judged (such as {example!r})", part.table.name
        )
    notes.count(f"{what} for items that nobody judged, left out", len(ruled) - len(found))
    if corpus is None:
        return Rulings(found, {})
    in_text = [link for link in links_ruled if is_address(link[2]) and _key(link[1]) in items]
    return Rulings(found, _wording(part, in_text, as_corpus(corpus)) if in_text else {})


def _key(anaphor: str) -> tuple[str, ...]:
    return tuple(tidied(pa.array([anaphor])).to_pylist())


def _wording(part: Part, ruled: list[tuple[int, str, str]], corpus: Corpus) -> dict[str, str]:
    rows, anaphors, antecedents = map(list, zip(*ruled, strict=True))
    with notes.collect_notes():  # the corpus was counted when the judgments were checked
        passages = Passages.find(corpus, sentences_of(anaphors + antecedents))
    lines = part.table.take(rows)
    # Without its other columns, since a stated text may be that of the antecedent which the ruling replaces.
    bare = replace(lines, data=lines.data.select([lines.require("anaphor")]))
    texts = passages.checked_links(bare, anaphors, antecedents)[1]
    return dict(zip(antecedents, texts, strict=True))


def _labels(part: Part, column: str, judgments: Judgments, reading: Reading) -> dict[tuple[str, ...], str]:
    spelling = judgments.scheme.spelling
    known = frozenset().union(*judgments.scheme.sets)
    missing = {spelling.word_key(text) for text in ("", *reading.missing)}
    # MTurk's own name for the item is as good as ours.
    keys = [
        "HITId" if key == "item" and not part.has(key) and part.has("HITId") else key for key in judgments.keys
    ]
    cells = [tidied(part.column(name)).to_pylist() for name in (column, *keys)]
    ruled: dict[tuple[str, ...], str] = {}
    for row, (text, *key) in enumerate(zip(*cells, strict=True)):
        if spelling.word_key(text) in missing:
            notes.count(f"rows with no {column} skipped")
            continue
        try:
            label = spelling.name(text)
        except ValueError as ambiguity:
            raise part.table.error(row, f"{column} {ambiguity}") from None
        if not known.issuperset(members(label)):
            if reading.labels or reading.order:
                raise part.table.error(row, f"{column} {text!r} is not in --labels or --order")
            if column == "decision" and not (judgments.scheme.values and isinstance(spelling.key(label), float)):
                remedy = f"mend it, say --missing {text!r} to leave the item open, or list all labels in --labels"
                raise part.table.error(row, f"no annotator used the label {text!r}; {remedy}")
            notes.remark(f"No annotator used the label {label!r}, which {part.table.name} has.")
        if ruled.setdefault(tuple(key), label) != label:
            raise part.table.error(row, f"item {' '.join(key)} is {label!r} here, but {ruled[tuple(key)]!r} above")
    return ruled


def _answers(part: Part, column: str | None) -> tuple[dict[tuple[str, ...], str], list[tuple[int, str, str]]]:
    """Each anaphor's answer, and each row's links.

    In a column of its own, an empty cell is no ruling; in a links table it is an anaphor with no antecedent.
    """
    table = part.table
    cells = table.strings(column or table.require("antecedent", "or add a column 'decision'"))
    ruled: defaultdict[str, set[str]] = defaultdict(set)
    by_row = []
    for row, (anaphor, cell) in enumerate(zip(links.anaphors(table), cells, strict=True)):
        if column and not cell:
            notes.count(f"rows with no {column} skipped")
            continue
        try:
            antecedents = {
                "" if member.lower() == NO_ANTECEDENT.lower() else normal_antecedent(member)
                for member in members(cell)
            }
        except ValueError as error:
            raise table.error(row, f"{error}; a ruling is an address, {NULL} or {NO_ANTECEDENT}") from None
        ruled[anaphor] |= antecedents
        by_row += [(row, anaphor, antecedent) for antecedent in sorted(antecedents)]
        if NULL in ruled[anaphor] and len(ruled[anaphor]) > 1:
            raise table.error(row, f"{anaphor} is both rejected and accepted")
    return {_key(anaphor): answer_name(found) for anaphor, found in ruled.items()}, by_row
