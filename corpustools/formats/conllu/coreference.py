"""Writing CorefUD: the `Entity`, `Bridge`, `SplitAnte` and `SenseAnte` items of each node."""

import hashlib
import re
from collections import defaultdict
from itertools import count

from ...model.document import Document, Span
from ...model.offsets import runs
from ..brackets import Position, Run, Written, brackets
from .mentions import DEFAULT_FIELDS, LINK_KINDS

_KEYS = {kind: key for key, kind in LINK_KINDS.items()}


def position(sentence: int, node: str) -> Position:
    """Word 5 is (sentence, 5, 0), and the empty node 5.1 after it (sentence, 5, 1)."""
    word, _, empty = node.partition(".")
    return sentence, int(word), int(empty or 0)


def entity_fields(document: Document) -> str:
    fields = document.extra.get("conllu:_entity_fields", DEFAULT_FIELDS)
    needs_type = "etype" not in fields.split("-") and any(span.label for span in document.spans)
    return fields + "-etype" * needs_type


def coreference_items(document: Document) -> dict[Position, dict[str, str]]:
    fields, names = entity_fields(document).split("-"), _entity_names(document)
    written = Written()
    firsts: dict[str, Position] = {}
    for span in document.linked_spans(_KEYS):
        bounds, name = _bounds(document, span), names[span.id]
        parts = [f"{name}[{n}/{len(bounds)}]" if len(bounds) > 1 else name for n in range(1, len(bounds) + 1)]
        own = [Run(*ends, part, _opening(span, part, fields)) for ends, part in zip(bounds, parts, strict=True)]
        if own and written.add(own):
            firsts[span.id] = own[0].first
    items: dict[Position, dict[str, str]] = defaultdict(dict)
    for at, value in brackets(written.runs).items():
        items[at]["Entity"] = value
    for link in document.relations:
        if link.kind in _KEYS and link.source in firsts and link.target in firsts:
            if names[link.source] == names[link.target]:
                continue  # CorefUD cannot link an entity to itself
            here, key, kind = items[firsts[link.source]], _KEYS[link.kind], link.name.partition(":")[2]
            value = f"{names[link.target]}<{names[link.source]}" + (
                f":{kind}" if re.fullmatch(r"[^,|\s]+", kind) else ""
            )
            here[key] = f"{here[key]},{value}" if key in here else value
    return items


def _entity_names(document: Document) -> dict[str, str]:
    """By span id. CorefUD's ids hold across a corpus, so a new one is made from the document's id."""
    native = "conllu:_entity_fields" in document.extra
    taken = {span.entity for span in document.spans} if native else set()
    prefix = "e" + hashlib.sha256(document.id.encode()).hexdigest()[:10]
    fresh = (name for number in count(1) if (name := f"{prefix}n{number}") not in taken)
    by_entity: dict[str, str] = defaultdict(fresh.__next__)
    if native:
        by_entity.update((span.entity, _escaped(span.entity)) for span in document.spans if span.entity)
    return {
        span.id: by_entity[span.entity] if span.entity else next(fresh) for span in document.linked_spans(_KEYS)
    }


def _bounds(document: Document, span: Span) -> list[tuple[Position, Position]]:
    """The first and last node of each part; none for a mention that brackets cannot mark."""
    if nodes := span.extra.get("conllu:_nodes"):
        places = [position(int(sentence), node) for sentence, node in (item.split(":") for item in nodes.split())]
        if not all(0 <= place[0] < len(document.sentences) for place in places):
            raise ValueError(f"there are no such nodes as {nodes[:40]}")
        return list(zip(places[::2], places[1::2], strict=True))
    pieces = sorted(piece for piece in span.pieces if piece.start < piece.end)
    was_read_so = "conllu:_entity_fields" in document.extra and span.line
    if len({piece.sentence for piece in pieces}) > 1 and not was_read_so:
        return []  # other readers of CorefUD refuse a mention over a sentence's end
    bounds = [((a.sentence, a.start + 1, 0), (b.sentence, b.end, 0)) for a, b in runs(pieces, document.sentences)]
    in_order = all(bounds[at][1] < bounds[at + 1][0] for at in range(len(bounds) - 1))
    return list(bounds) if in_order else []


def _opening(span: Span, name: str, fields: list[str]) -> str:
    own = {"eid": name, "GRP": name, "etype": _escaped(span.label) or None}
    values = [own[field] if field in own else span.extra.get(f"conllu:{field}") for field in fields]
    while values[-1] is None:
        values.pop()
    return "-".join(value or "" for value in values)


def _escaped(text: str) -> str:
    return re.sub(r"[-%()|=<:,\[\]\s]", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), text)


def file_wide_ids(document: Document) -> set[str]:
    """The entity ids that came with the document and, unlike GUM's `GRP`, hold across a whole file."""
    is_eid = "eid" in document.extra.get("conllu:_entity_fields", "").split("-")
    return {span.entity for span in document.spans if span.entity} if is_eid else set()
