"""Spans that annotators marked in texts of known length."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from .. import notes
from ..errors import InputError
from ..tables.cells import AmbiguousNumber, parse_numbers
from .annotators import check_owners, read_annotators
from .coding import encode, natural_order
from .exports import TEXT_LENGTH
from .inputs import JoinedTables
from .labels import MISSING, read_labels
from .options import ReadOptions

Stretch = tuple[int, int]
Marks = Mapping[str, Sequence[Stretch]]
"""One annotator's spans in one text, by label, in order."""

_UNLABELLED = "span"


@dataclass(frozen=True)
class MarkedText:
    """`marks` has everyone who read the text. Offsets count from its start, the end exclusive."""

    name: str
    length: int
    marks: Mapping[str, Marks]


def read_marked_texts(
    tables: JoinedTables, options: ReadOptions, extent: Stretch | None, lengths: Mapping[str, int] | None
) -> list[MarkedText]:
    """In the order of their names. `lengths` are a corpus's documents'."""
    docs = _documents(tables, options)
    extents = _extents(tables, docs, extent, lengths)
    codes, annotators = read_annotators(tables, options)
    texts = encode(pa.chunked_array([docs], pa.string()))
    for warning in check_owners(tables, options, texts.codes, codes, annotators):
        notes.remark(f"Warning: {warning}")
    found: dict[str, dict[str, defaultdict[str, set[Stretch]]]] = {doc: {} for doc in docs}
    for row, (doc, code, span, label) in enumerate(
        zip(docs, codes, _spans(tables), _labels(tables, options), strict=True)
    ):
        if not annotators[code]:
            raise tables.error(row, "this span has no annotator; fill the cell in")
        marks = found[doc].setdefault(annotators[code], defaultdict(set))
        if span and label is not None:
            first, last = extents[doc]
            if span[0] < first or span[1] > last:
                cause = f"the span {span[0]}-{span[1]} lies outside its text, {first}-{last}"
                raise tables.error(row, f"{cause}; offsets run through the document, and --extent sets its ends")
            shifted = (span[0] - first, span[1] - first)
            notes.count("identical rows dropped", shifted in marks[label])
            marks[label].add(shifted)
    if not any(marks for readers in found.values() for marks in readers.values()):
        raise InputError("there are no spans", tables.name)
    if not tables.has(TEXT_LENGTH):  # an export says who read what; a table of spans does not
        for readers in found.values():
            notes.count(
                "times that an annotator has no row for a text, read as no spans", len(annotators) - len(readers)
            )
            readers.update({name: defaultdict(set) for name in annotators if name not in readers})
    names = list(found)
    return [
        MarkedText(
            doc,
            extents[doc][1] - extents[doc][0],
            {who: {label: sorted(spans) for label, spans in marks.items()} for who, marks in found[doc].items()},
        )
        for doc in (names[at] for at in natural_order(names))
    ]


def _documents(tables: JoinedTables, options: ReadOptions) -> list[str]:
    usual = ["item"] if tables.has(TEXT_LENGTH) else ["doc", "item"]
    keys = options.item or [name for name in usual if tables.has(name)][:1]
    if not keys:
        notes.remark("There is no doc column, so all spans lie in one text; --item names another column.")
        return ["text"] * len(tables.optional("start"))
    columns = [tables.column(key, "name the document's column with --item").to_pylist() for key in keys]
    docs = [" ".join(cell.strip() for cell in row).strip() for row in zip(*columns, strict=True)]
    if "" in docs:
        raise tables.error(docs.index(""), f"this span's {keys[0]} is empty; fill the cell in")
    return docs


def _extents(
    tables: JoinedTables, docs: Sequence[str], extent: Stretch | None, lengths: Mapping[str, int] | None
) -> dict[str, Stretch]:
    if extent:
        return dict.fromkeys(docs, extent)
    extents = {}
    for row, (doc, exported) in enumerate(zip(docs, tables.optional(TEXT_LENGTH).to_pylist(), strict=True)):
        if exported:
            if not exported.isdecimal() or len(exported) > 15:
                raise tables.error(row, f"the {TEXT_LENGTH} is no whole number")
            extents[doc] = (0, int(exported))
        elif lengths is None:
            cause = "agreement on spans depends on the length of the text"
            raise InputError(f"{cause}; give it with --extent START-END or --corpus", tables.name)
        elif doc not in lengths:
            raise tables.error(row, f"the corpus has no document {doc!r}")
        else:
            extents[doc] = (0, lengths[doc])
    notes.count("documents of the corpus with no row, left out", len((lengths or {}).keys() - extents.keys()))
    return extents


def _spans(tables: JoinedTables) -> list[Stretch | None]:
    """A row with neither offset says that its annotator read the text."""
    spans: list[Stretch | None] = []
    columns = [tables.column(name, "spans have doc, annotator, start, end and label") for name in ("start", "end")]
    rows = list(zip(*(column.to_pylist() for column in columns), strict=True))
    decimal_point = any(start.strip() == "0.000" for start, _ in rows)
    for row, cells in enumerate(rows):
        if not "".join(cells).strip():
            spans.append(None)
            continue
        start, end = (_offset(cell, decimal_point) for cell in cells)
        if start is None or end is None or end <= start:
            cause = f"{cells[0]}-{cells[1]} is no span: two whole numbers, the end exclusive"
            raise tables.error(row, f"{cause}, with no mark for thousands")
        spans.append((start, end))
    return spans


def _offset(text: str, decimal_point: bool) -> int | None:
    """`12.0` is how a frame with gaps writes 12, but `12.000` may be 12000, unless the file has `0.000`."""
    try:
        (number,) = parse_numbers([text.strip()], decimal_comma="." in text and not decimal_point)
    except AmbiguousNumber:
        return None
    return None if number is None or number % 1 else int(number)


def _labels(tables: JoinedTables, options: ReadOptions) -> list[str | None]:
    if not options.label and not tables.has("label"):
        return [_UNLABELLED] * len(tables.optional("start"))
    codes, scheme = read_labels(encode(tables.column(options.label or "label")), options, tables.error)
    return [None if code == MISSING else scheme.names[code] for code in codes]
