"""The faults of a links table."""

from collections.abc import Iterator

from .. import notes
from ..corpus import Corpus
from ..corpus.passages import WINDOW, Passages, sentences_of
from ..errors import InputError
from ..link import links
from ..model.address import format_address, is_address, normal_antecedent, parse_address
from ..model.relations import SENSE_ANAPHOR, usual_kind
from ..tables.cells import parse_number
from ..tables.table import Table

_COLUMNS = ("doc", "anaphor", "antecedent", "anaphor_text", "antecedent_text", "relation", "annotator", "score")
Cells = dict[str, str]


def outside_window(distance: int, window: int) -> str | None:
    if 0 <= distance <= window:
        return None
    where = f"{distance} sentences before" if distance > 0 else "in a sentence after"
    return f"the antecedent is {where} its anaphor, outside the window of {window}"


def table_faults(tables: list[Table], corpus: Corpus | None, window: int | None) -> list[InputError]:
    faults: list[tuple[int, int, str]] = []
    rows = [(at, row, cells) for at, table in enumerate(tables) for row, cells in _rows(table, at, faults)]
    notes.count("rows checked", sum(map(len, tables)), even_zero=True)
    if corpus is None:
        notes.remark("without --corpus, ranges, texts and the window are not checked")
    else:
        addresses = (cells[column] for _, _, cells in rows for column in ("anaphor", "antecedent"))
        passages = Passages.find(corpus, sentences_of(addresses))
        faults += [(at, row, cause) for at, row, cells in rows for cause in _against(passages, cells, window)]
    return [tables[at].error(row, cause) for at, row, cause in sorted(faults, key=lambda fault: fault[:2])]


def _rows(table: Table, at: int, faults: list[tuple[int, int, str]]) -> Iterator[tuple[int, Cells]]:
    """The rows whose addresses can be read. What is wrong without a look at the corpus goes to `faults`."""
    table.require("anaphor", "validate takes a corpus or a links table, and standoff check takes ANA/ANT files")
    seen: dict[tuple[str, ...], int] = {}
    for row, values in enumerate(zip(*(links.optional(table, name) for name in _COLUMNS), strict=True)):
        cells = dict(zip(_COLUMNS, map(str.strip, values), strict=True))
        score = parse_number(cells["score"], decimal_comma=True)
        if cells["score"] and (score is None or not 0 <= score <= 1):
            faults.append((at, row, f"the score {cells['score']!r} is no number from 0 to 1"))
        try:
            cells["anaphor"] = format_address(parse_address(cells["anaphor"]))
            cells["antecedent"] = normal_antecedent(cells["antecedent"])
        except ValueError as error:
            faults.append((at, row, str(error)))
            continue
        first = seen.setdefault(
            tuple(cells[name] for name in ("anaphor", "antecedent", "relation", "annotator")), row
        )
        if first != row:
            faults.append((at, row, f"the same link as in line {table.lines[first]}"))
        if cells["anaphor"] == cells["antecedent"]:
            faults.append((at, row, "the antecedent is the anaphor itself"))
        yield row, cells


def _against(passages: Passages, cells: Cells, window: int | None) -> Iterator[str]:
    for column in ("anaphor", "antecedent"):
        try:
            passages.checked_text(cells[column], cells[f"{column}_text"])
        except ValueError as error:
            yield f"{column}: {error}"
    anaphor = parse_address(cells["anaphor"])
    antecedent = parse_address(cells["antecedent"]) if is_address(cells["antecedent"]) else ()
    try:
        doc, text, _ = passages.passage(anaphor[0]).doc, passages.text(anaphor), passages.text(antecedent)
    except ValueError:
        return  # said above
    if cells["doc"] not in ("", doc):
        yield f"the anaphor is in the document {doc}, not in {cells['doc']}"
    if antecedent:
        try:
            distance = passages.distance(anaphor[0], antecedent[0])
        except ValueError as error:
            yield str(error)
            return
        applies = window is not None or (cells["relation"] or usual_kind(text)) == SENSE_ANAPHOR
        if applies and (cause := outside_window(distance, WINDOW if window is None else window)):
            yield cause
