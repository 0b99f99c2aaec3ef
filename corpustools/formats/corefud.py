"""CorefUD: mentions, entities and links as the MISC items `Entity`, `Bridge` and `SplitAnte` of CoNLL-U."""

import hashlib
import re
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import unquote

from ..model.document import MENTION, Document, Fault, Relation, Sentence, Span, runs
from ..model.relations import BRIDGE, SENSE_ANAPHOR, SPLIT_ANTECEDENT
from .base import Chunk
from .conll2012 import Position, Run, Written, brackets, pieces_between

DEFAULT_FIELDS = "eid-etype-head-other"
LINK_KINDS = {"Bridge": BRIDGE, "SplitAnte": SPLIT_ANTECEDENT, "SenseAnte": SENSE_ANAPHOR}  # the last is our own
_BRACKET = re.compile(r"(\(?)([^()]+)(\)?)")
_PART = re.compile(r"(.+)\[(\d{1,6})/(\d{1,6})\]")
_LINK = re.compile(r"([^<]+)<([^<:]+)(?::(.*))?")


class Marks(NamedTuple):
    """The coreference items on one node. `before` is the number of tokens before it in its sentence."""

    sentence: int
    before: int
    node: str
    line: int
    items: dict[str, str]

    @property
    def end(self) -> int:
        return self.before + ("." not in self.node)


@dataclass
class _Mention:
    entity: str
    values: dict[str, str]
    parts: int
    runs: list[list[Marks]] = field(default_factory=list)  # each part's first and last node


def read_coreference(
    chunk: Chunk, marks: list[Marks], fields: list[str], sentences: list[Sentence], faults: list[Fault]
) -> tuple[tuple[Span, ...], tuple[Relation, ...]]:
    mentions = _mentions(chunk, marks, fields, faults)
    spans = tuple(_span(f"m{number}", mention, sentences) for number, mention in enumerate(mentions, 1))
    by_entity: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        by_entity[span.entity].append(span)
    return spans, tuple(relation for mark in marks for relation in _links(chunk, mark, by_entity))


def _mentions(chunk: Chunk, marks: list[Marks], fields: list[str], faults: list[Fault]) -> list[_Mention]:
    mentions: list[_Mention] = []
    open_runs: dict[str, list[list[Marks]]] = defaultdict(list)
    # The indices of discontinuous mentions, by entity, next part and number of parts. The latest goes on first.
    awaiting: dict[tuple[str, int, int], list[int]] = defaultdict(list)
    for mark in marks:
        value = mark.items.get("Entity", "")
        brackets = _BRACKET.findall(value)
        if "".join(map("".join, brackets)) != value or not all(left or right for left, _, right in brackets):
            faults.append(Fault(f"malformed brackets in Entity={value[:60]}", mark.line))
            continue
        for opens, body, closes in brackets:
            if opens:
                values = dict(zip(fields, body.split("-", len(fields) - 1), strict=False))
                body = values.pop("eid", None) or values.pop("GRP", "")
                part = _PART.fullmatch(body)
                entity, number, parts = (part[1], int(part[2]), int(part[3])) if part else (body, 1, 1)
                if number == 1:
                    index = len(mentions)
                    mentions.append(_Mention(entity, values, parts))
                elif awaiting[entity, number, parts]:
                    index = awaiting[entity, number, parts].pop()
                else:
                    raise chunk.error(f"{body} has no part before it", mark.line)
                if number < parts:
                    insort(awaiting[entity, number + 1, parts], index)
                mentions[index].runs.append(run := [mark])
                open_runs[body].append(run)
            if closes and open_runs[body]:
                open_runs[body].pop().append(mark)
            elif closes:
                faults.append(Fault(f"the mention of {body} closes here, but none is open", mark.line))
    return _closed(mentions, faults)


def _closed(mentions: list[_Mention], faults: list[Fault]) -> list[_Mention]:
    whole = []
    for mention in mentions:
        if len(mention.runs) == mention.parts and all(len(run) == 2 for run in mention.runs):
            whole.append(mention)
        else:
            cause = f"the mention of {mention.entity} that opens here never closes"
            faults.append(Fault(cause, mention.runs[0][0].line))
    return whole


def _span(name: str, mention: _Mention, sentences: list[Sentence]) -> Span:
    pieces = tuple(
        piece
        for first, last in mention.runs
        for piece in pieces_between((first.sentence, first.before), (last.sentence, last.end), sentences)
    )
    extra = {f"conllu:{key}": value for key, value in mention.values.items() if key != "etype"}
    if any("." in mark.node for run in mention.runs for mark in run):
        extra["conllu:_nodes"] = " ".join(f"{mark.sentence}:{mark.node}" for run in mention.runs for mark in run)
    label = unquote(mention.values.get("etype", ""))
    return Span(name, MENTION, pieces, label, unquote(mention.entity), extra, line=mention.runs[0][0].line)


def _links(chunk: Chunk, mark: Marks, by_entity: dict[str, list[Span]]) -> Iterator[Relation]:
    """The file links entities; the model links the mention here to the antecedent's nearest earlier one."""
    for key, kind in LINK_KINDS.items():
        for link in mark.items[key].split(",") if key in mark.items else ():
            match = _LINK.fullmatch(link)
            if not match:
                raise chunk.error(f"{key}={link} is not of the form ANTECEDENT<ANAPHOR", mark.line)
            source, target = (_nearest(by_entity, unquote(match[at]), mark.line) for at in (2, 1))
            yield Relation(kind, source, target, line=mark.line).named(f"{kind}:{match[3]}" if match[3] else kind)


def _nearest(by_entity: dict[str, list[Span]], entity: str, line: int) -> str:
    """The entity's last mention that opens by `line`, else its first; a dangling id if it has none."""
    mentions = by_entity.get(entity)
    if not mentions:
        return f"entity {entity}"
    opening = attrgetter("line")
    latest = mentions[max(bisect_right(mentions, line, key=opening) - 1, 0)]
    return mentions[bisect_left(mentions, latest.line, key=opening)].id  # of several on that line, the outermost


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
