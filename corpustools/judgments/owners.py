"""Annotators who are named after their files: signs that this joins two people, or counts one as two."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations

import numpy as np

from .. import notes
from ..errors import InputError
from ..tables import column_key, known_keys
from .coding import Coded, Codes, combine, encode, follows
from .pile import JoinedTables, listed
from .settings import ReadOptions

_NAMES_A_PERSON = re.compile(
    r"(.*(annotator|worker|coder|rater|judge|label+er|reviewer|participant|edby)|who|user|person|author|)"
    r"(id|no|number|name|initials|email)?"
)
_WORD = re.compile(r"[^\W_]+")
_WITHIN_AN_ITEM = ("antecedent", "start", "end")
_NO_PERSON = ("id", "no", "number", "text", *_WITHIN_AN_ITEM)
_ANOTHER_NAME = "name their column with --annotator (or folder), or use --annotator-from"


def check_owners(
    tables: JoinedTables, options: ReadOptions, item: Codes, annotator: Codes, names: Sequence[str]
) -> list[str]:
    """The warnings, unless it is an error. `item` and `annotator` have a code for each row."""
    owners = [part.owner(options) for part in tables.parts]
    is_guess = not (options.annotator or options.annotator_from) and any(owners)
    if is_guess:
        _refuse_annotator_column(tables, options, item, annotator)
    if len(names) == 1 and all(owners):
        cause = f"there is only one annotator, {names[0]}, as named by the file"
        raise InputError(f"{cause}; give each one's file, {_ANOTHER_NAME}", tables.name)
    if not is_guess:
        return []
    stems = sorted(set(filter(None, owners)))
    notes.remark(f"Annotators named after their files: {listed(stems)}.")
    return [*islice(_namesakes(tables, item, annotator, owners), 1), *islice(_copies(stems), 1)]


def remedy_for_two_answers(tables: JoinedTables, options: ReadOptions, rows: tuple[int, int]) -> str:
    """What else to try where one annotator seems to answer an item twice."""
    first, second = map(tables.part_of, rows)
    if options.annotator or not first.owner(options):
        return ""
    if first.folder != second.folder:
        return "; if each folder is an annotator's, say --annotator folder"
    return f"; if these are two annotators, {_ANOTHER_NAME}"


def _refuse_annotator_column(tables: JoinedTables, options: ReadOptions, item: Codes, annotator: Codes) -> None:
    """A column that says who judged, under a name that is not known as the annotator's."""
    unnamed = [part.table for part in tables.parts if part.owner(options)]
    used = {*known_keys(), *map(column_key, (*options.item, options.label or "label", *_NO_PERSON))}
    spare = dict.fromkeys(name for table in unnamed for name in table.columns if column_key(name) not in used)
    if not (spare and len(item)):
        return
    places = _places(tables, item)
    for name in spare:
        column = encode(tables.optional(name))
        filled = np.delete(np.arange(len(item)), column.rows_with(""))
        is_person = _NAMES_A_PERSON.fullmatch(column_key(name)) and len(filled)
        if _tells_apart(column, places) or (
            is_person and not _says_no_more(column.codes[filled], item[filled], annotator[filled])
        ):
            cause = f"there is no annotator column, but {name!r} may be one"
            table = next(table for table in unnamed if name in table.columns)
            raise InputError(f"{cause}; say --annotator {name!r}, or --annotator file if it is not", table.name)


def _says_no_more(cells: Codes, item: Codes, annotator: Codes) -> bool:
    """Whether the cell follows from the item, as a tweet's user does, or is the file's name in other words."""
    return follows(cells, item) or (follows(cells, annotator) and follows(annotator, cells))


def _places(tables: JoinedTables, item: Codes) -> Codes:
    """A code for each row, which comes only once in a file that is one annotator's."""
    within = [encode(tables.optional(name)).codes for name in _WITHIN_AN_ITEM if tables.has(name)]
    return combine([item, tables.part_numbers, *within])


def _tells_apart(column: Coded, places: Codes) -> bool:
    """Whether many places come again, each time with another of the column's few values."""
    rows = len(places)
    is_repeated = places.max() + 1 <= 0.75 * rows
    return bool(is_repeated and len(column.texts) <= rows / 2 and _distinct(places, column.codes) == rows)


def _distinct(first: Codes, second: Codes) -> int:
    return int(combine([first, second]).max()) + 1


def _namesakes(tables: JoinedTables, item: Codes, annotator: Codes, owners: Sequence[str | None]) -> Iterator[str]:
    """Files of one name are one annotator's, which is right for `week1/a` and `week2/a` if the items are new."""
    files = defaultdict(list)
    for part, owner, rows in zip(tables.parts, owners, tables.slices, strict=True):
        if owner and len(part.table):
            files[annotator[rows.start]].append((part.table.name, item[rows]))
    for (one, its), (other, others) in (two for own in files.values() for two in combinations(own, 2)):
        shared = len(np.intersect1d(its, others))
        if shared > min(len(np.unique(its)), len(np.unique(others))) / 2:
            yield (
                f"{one} and {other} count as one annotator's, and have {shared:,} of their items in common. "
                "If each folder is an annotator's, say --annotator folder; if each numbers its items anew, "
                "add folder to --item."
            )


def _copies(stems: Sequence[str]) -> Iterator[str]:
    """`a (1)`, `Copy of a` and `a_final` are likely to be `a`, who then agrees with themselves."""
    words = {stem: f" {' '.join(_WORD.findall(stem.casefold()))} " for stem in stems}
    for short, long in permutations(stems, 2):
        if words[short] != words[long] and words[short] in words[long]:
            yield (
                f"The files {short!r} and {long!r} count as two annotators. If they are one's, "
                "leave the older out, or find the name with --annotator-from."
            )
