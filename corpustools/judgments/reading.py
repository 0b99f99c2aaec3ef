"""Which kind of judgments the tables hold, and the way to read that kind."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from .. import notes
from ..corpus import CorpusLike, as_corpus
from ..errors import InputError
from ..tables import column_key
from ..tables.sources import TableLike, as_list, read_table
from ..tables.table import Table
from . import layouts
from .ids import with_matched_ids
from .labelled import refuse_standoff
from .pile import PAIR, InputTable, JoinedTables
from .results import chosen_parts
from .settings import ReadOptions
from .sources import read_parts
from .spans import MarkedText, Stretch, read_marked_texts
from .texts import document_lengths, with_texts

Tables = TableLike | Sequence[TableLike]


def read_tables(
    tables: Tables,
    options: ReadOptions,
    candidates: TableLike | None = None,
    corpus: CorpusLike | None = None,
    kept: Sequence[str] = (),
) -> tuple[JoinedTables, Table | None]:
    """The judgments' tables in the long layout, and the candidates.

    `kept` names columns of a wide table that are no annotator's. `corpus` checks and fills in links' texts.
    """
    offered = None if candidates is None else read_table(candidates)
    if corpus is None:
        parts = chosen_parts(read_parts(as_list(tables), options), options)
    else:
        parts, offered = _read_with_corpus(tables, options, offered, corpus)
    if options.layout != "long":
        refuse_standoff(parts)
        parts = [_with_row_numbers(part, options) for part in parts]
    keys = _keys(parts[0], options)
    parts = with_matched_ids(parts, [*keys, options.annotator or "annotator"], options)
    parts = [layouts.AS_LONG[options.layout](part, keys, kept, options) for part in parts]
    joined = JoinedTables(parts, PAIR if tuple(map(column_key, keys)) == PAIR else keys)
    layouts.check_annotators_found(joined, options)
    return joined, offered


def _with_row_numbers(part: InputTable, options: ReadOptions) -> InputTable:
    """A frame's default index names its items, unless a column of texts could."""
    if part.source or options.item or _item_columns(part, options.layout):
        return part
    texts = (cells for cells in part.table.data.columns if pa.types.is_string(cells.type))
    if any(pc.count_distinct(cells).as_py() == len(cells) > 5 for cells in texts):
        return part
    return part.with_columns({"item": pa.array(range(len(part.table)))})


def read_spans(
    tables: Tables, options: ReadOptions, extent: Stretch | None, corpus: CorpusLike | None
) -> list[MarkedText]:
    """A document of `corpus` is as long as its tokens are many."""
    parts = chosen_parts(read_parts(as_list(tables), options), options)
    joined = JoinedTables(with_matched_ids(parts, options.item or ["doc"], options))
    if corpus is None:
        return read_marked_texts(joined, options, extent, None)
    return read_marked_texts(joined, options, extent, document_lengths(corpus))


def _read_with_corpus(
    tables: Tables, options: ReadOptions, candidates: Table | None, corpus: CorpusLike
) -> tuple[list[InputTable], Table | None]:
    corpus = as_corpus(corpus)
    with notes.collect_notes() as said:
        parts = chosen_parts(read_parts(as_list(tables), options, corpus), options)
    said.counts.pop("documents read", None)  # once for each ANA/ANT file, and again below
    said.pass_on()
    if candidates is None:
        return with_texts(parts, corpus), None
    *parts, offered = with_texts([*parts, InputTable(candidates, None, 0)], corpus)
    return parts, offered.table


def item_columns(table: Table) -> list[str]:
    """The columns that name the items of a long table, if it has any."""
    return _item_columns(InputTable(table, None, 0), "long")


def _item_columns(part: InputTable, layout: str) -> list[str]:
    """Beside an id, a column `anaphor` that holds words or counts is no item's name."""
    nameless = ["column 1"] * (layout != "long")  # a frame's index
    named = [name for name in ("item", "id", *nameless) if part.has(name)][:1]
    if part.has("anaphor") and (not named or pc.any(pc.match_substring(part.column("anaphor"), ":")).as_py()):
        return list(PAIR) if part.has("antecedent") else ["anaphor"]
    return named


def _keys(part: InputTable, options: ReadOptions) -> Sequence[str]:
    """The columns that name the item."""
    if part.has("start") and part.has("end") and not options.item and not part.table.find("item"):
        cause = "these look like spans; say --layout spans, or name the item's columns with --item"
        raise InputError(cause, part.table.name)
    return options.item or _item_columns(part, options.layout) or ["item"]
