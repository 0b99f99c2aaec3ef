"""Which kind of judgments the tables hold, and the way to read that kind."""

from collections.abc import Sequence

import pyarrow.compute as pc

from .. import notes
from ..corpus import CorpusLike, as_corpus
from ..errors import InputError, UsageError
from ..tables.sources import TableLike, as_list, read_table
from ..tables.table import Table
from . import layouts
from .answers import read_answers
from .ids import with_matched_ids
from .judgments import Judgments
from .labelled import read_labelled
from .pairs import PAIR
from .pile import Part, Pile, listed
from .results import chosen_parts
from .settings import Reading
from .sources import read_parts
from .spans import MarkedText, Stretch, read_marked_texts
from .texts import document_lengths, with_texts

Tables = TableLike | Sequence[TableLike]


def read_judgments(
    tables: Tables,
    reading: Reading,
    *,
    candidates: TableLike | None = None,
    corpus: CorpusLike | None = None,
    kept: Sequence[str] = (),
) -> Judgments:
    """`kept` names columns of a wide table that are no annotator's. `corpus` checks and fills in links' texts."""
    offered = None if candidates is None else read_table(candidates)
    if corpus is None:
        pile = Pile(chosen_parts(read_parts(as_list(tables), reading), reading))
    else:
        pile, offered = _read_with_corpus(tables, reading, offered, corpus)
    if _holds_answers(pile, reading):
        return read_answers(pile, reading, offered)
    if candidates is not None:
        raise UsageError("--candidates is for ANA/ANT files, and for links tables with no label column")
    first = pile.parts[0]
    if any(part.standoff for part in pile.parts):
        raise UsageError("ANA/ANT files go only with tables of answers, which have no label, and no --layout")
    if reading.layout == "long" and not reading.label and not first.has("label"):
        if not all(map(first.has, layouts.VOTE_COLUMNS)):
            raise _no_labels(first)
        pile = Pile([layouts.from_votes(part) for part in pile.parts])
        return read_labelled(pile, _keys(first, reading), reading, counted=True)
    keys = _keys(first, reading)
    parts = with_matched_ids(pile.parts, [*keys, reading.annotator or "annotator"], reading)
    pile = Pile([layouts.AS_LONG[reading.layout](part, keys, kept, reading) for part in parts])
    layouts.check_annotators_found(pile, reading)
    return read_labelled(pile, keys, reading, counted=reading.layout == "counts")


def read_spans(
    tables: Tables, reading: Reading, extent: Stretch | None, corpus: CorpusLike | None
) -> list[MarkedText]:
    """A document of `corpus` is as long as its tokens are many."""
    parts = chosen_parts(read_parts(as_list(tables), reading), reading)
    pile = Pile(with_matched_ids(parts, reading.item or ["doc"], reading))
    if corpus is None:
        return read_marked_texts(pile, reading, extent, None)
    return read_marked_texts(pile, reading, extent, document_lengths(corpus))


def _read_with_corpus(
    tables: Tables, reading: Reading, candidates: Table | None, corpus: CorpusLike
) -> tuple[Pile, Table | None]:
    corpus = as_corpus(corpus)
    with notes.collect_notes() as said:
        parts = chosen_parts(read_parts(as_list(tables), reading, corpus), reading)
    said.counts.pop("documents read", None)  # once for each ANA/ANT file, and again below
    said.pass_on()
    if candidates is None:
        return Pile(with_texts(parts, corpus)), None
    *parts, offered = with_texts([*parts, Part(candidates, None, 0)], corpus)
    return Pile(parts), offered.table


def _holds_answers(pile: Pile, reading: Reading) -> bool:
    def holds(part: Part) -> bool:
        is_links = part.has("anaphor") and part.has("antecedent")
        return is_links and not part.has("label") and not all(map(part.has, layouts.VOTE_COLUMNS))

    if reading.layout != "long" or reading.label or not all(map(holds, pile.parts)):
        return False
    if reading.item not in ((), ("anaphor",)) or reading.labels or reading.order or reading.missing:
        raise UsageError("answers have no label column, so --item, --labels, --order and --missing need --label")
    if not all(part.standoff for part in pile.parts):
        notes.remark("There is no label column, so each row's antecedent is the answer; --label names one.")
    return True


def _no_labels(part: Part) -> InputError:
    remedy = "name it with --label"
    if not part.has("annotator"):
        remedy += ", or say --layout wide for a column an annotator, or --layout counts for a column a label"
    return InputError(f"no label column among {listed(part.table.columns)}; {remedy}", part.table.name)


def item_columns(table: Table) -> list[str]:
    """The columns that name the items of a long table, if it has any."""
    return _item_columns(Part(table, None, 0), "long")


def _item_columns(part: Part, layout: str) -> list[str]:
    """Beside an id, a column `anaphor` that holds words or counts is no item's name."""
    nameless = ["column 1"] * (layout != "long")  # a frame's index
    named = [name for name in ("item", "id", *nameless) if part.has(name)][:1]
    if part.has("anaphor") and (not named or pc.any(pc.match_substring(part.column("anaphor"), ":")).as_py()):
        return list(PAIR) if part.has("antecedent") else ["anaphor"]
    return named


def _keys(part: Part, reading: Reading) -> Sequence[str]:
    """The columns that name the item."""
    if part.has("start") and part.has("end") and not reading.item and not part.table.find("item"):
        cause = "these look like spans; say --layout spans, or name the item's columns with --item"
        raise InputError(cause, part.table.name)
    return reading.item or _item_columns(part, reading.layout) or ["item"]
