"""Reading brat. Events, attributes, normalisations and notes have no place in the model, and are kept as lines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from ...errors import InputError
from ...files import Source
from ...model.document import MENTION, Document, Fault, Piece, Relation, Span
from ...model.offsets import Layout
from ...model.relations import EQUIVALENCE, SCORE, closure
from ..base import Chunk, Wanted, bare_lines, id_from_name
from . import addresses, names
from .text import tokenised

KEPT_LINES = {
    "E": "brat:events",
    "R": "brat:event_relations",
    "*": "brat:event_relations",
    "A": "brat:attributes",
    "M": "brat:attributes",
    "N": "brat:normalizations",
    "#": "brat:notes",
}
_LINE = re.compile(r"([TREAMN#]\S*|\*)[\t ]+([^\t]+)(?:\t(.*))?")
_TEXT_BOUND = re.compile(r"(\S+) +(\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?: (.*))?")
_RELATION = re.compile(r"(\S+) +([^\s:]+):(\S+) +([^\s:]+):(\S+) *")
_SCORE = re.compile(rf"{names.SCORE_NOTE}(\S+)\s*")


def recognise(source: Source, head: str) -> bool:
    return source.suffix == ".ann" and not re.match(r"\s*(MENTION|COREF)\t", head)  # LitBank's own table


def is_companion(source: Source) -> bool:
    is_part = source.suffix in (".txt", addresses.SUFFIX)
    return source.suffix == ".conf" or (is_part and Path(_beside(source, ".ann").path).exists())


def has_addresses(source: Source) -> bool:
    return Path(_beside(source, addresses.SUFFIX).path).exists()


def _beside(source: Source, suffix: str) -> Source:
    """`A.TXT` for `A.ANN`, unless there is an `A.txt`."""
    spellings = [source.sibling(suffix), source.sibling(suffix.upper())]
    return next((file for file in spellings if Path(file.path).exists()), spellings[0])


def split(source: Source) -> Iterator[Chunk]:
    beside = _beside(source, ".txt")
    data = beside.read_bytes()
    text, lines = beside.decode(data), [line for _, line in bare_lines(source)]
    # brat counts a byte order mark as a character; an editor that adds one later does not move the offsets.
    if data.startswith(b"\xef\xbb\xbf") and _matches("\ufeff" + text, lines) >= _matches(text, lines):
        text = "\ufeff" + text
    stored = _stored(source)
    yield Chunk(source, stored.id if stored else id_from_name(source), (lines, text, stored), 1, len(text))


def _stored(source: Source) -> addresses.Addresses | None:
    file = _beside(source, addresses.SUFFIX)
    try:
        data = file.read_bytes()
    except InputError:
        if has_addresses(source):
            raise
        return None
    return addresses.parse(data, file.name) if data else None


def _matches(text: str, lines: list[str]) -> int:
    bounds = (re.match(r"T\S*\t\S+ (\d{1,9}) (\d{1,9})\t(.*)", line) for line in lines)
    return sum(text[int(bound[1]) : int(bound[2])] in (bound[3], bound[3].rstrip()) for bound in bounds if bound)


@dataclass
class _Annotations:
    layout: Layout
    pieces: addresses.Pieces
    spans: list[Span] = field(default_factory=list)
    relations: dict[str, Relation] = field(default_factory=dict)
    kept: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    faults: list[Fault] = field(default_factory=list)


def read(chunk: Chunk, wanted: Wanted) -> Document:
    lines = chunk.data[0]
    document, pieces = _text(chunk, wanted)
    found = _Annotations(Layout.of(document), pieces)
    parsed = list(_parsed(lines, found.faults))
    ids = {match[1] for _, match in parsed}
    # Notes come last, since an id may be used before it is defined.
    for number, match in sorted(parsed, key=lambda item: item[1][1][0] == "#"):
        try:
            if not _take(found, match, number):
                found.kept[KEPT_LINES[match[1][0]]].append(match[0])
                found.faults += _dangling(match, ids, number)
        except ValueError as error:
            found.faults.append(Fault(str(error), number))
    identical = {
        key: (link.source, link.target)
        for key, link in found.relations.items()
        if link.name == names.ENTITY and EQUIVALENCE in link.extra and {link.source, link.target} <= ids
    }
    groups = closure(identical.values())
    spans = (span._replace(entity=groups[span.id][0]) if span.id in groups else span for span in found.spans)
    return replace(
        document,
        spans=tuple(spans),
        relations=tuple(link for key, link in found.relations.items() if key not in identical),
        extra={**document.extra, **{key: "\n".join(kept) for key, kept in found.kept.items()}},
        path=chunk.source.name,
        faults=tuple(sorted(found.faults, key=lambda fault: fault.line)),
    )


def _text(chunk: Chunk, wanted: Wanted) -> tuple[Document, addresses.Pieces]:
    """With the tokens that we stored, if any; else with those of the rule."""
    _, text, stored = chunk.data
    if stored:
        try:
            return addresses.laid_over(stored, text, _beside(chunk.source, ".txt").name), stored.pieces
        except InputError:
            if not wanted.any_tokens:
                raise
    return tokenised(chunk.id, text), {}


def _parsed(lines: list[str], faults: list[Fault]) -> Iterator[tuple[int, re.Match[str]]]:
    seen: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if not (match := _LINE.fullmatch(line)) or not match[2].strip():
            faults.append(Fault(f"this is no brat line: {line[:60]!r}", number))
        elif match[1] not in ("*", "#") and seen.setdefault(match[1], number) != number:
            faults.append(Fault(f"the id {match[1]} is also that of line {seen[match[1]]}", number))
        else:
            yield number, match


def _take(found: _Annotations, match: re.Match[str], number: int) -> bool:
    """Put a line into the model, if it has a place there."""
    name, body, text = match[1], match[2], match[3]
    kind, *values = body.split()
    if name[0] == "T":
        if text is None and len(values) == 2:
            found.faults.append(Fault("this span has no text; is the file cut off?", number, fatal=False))
        found.spans.append(_span(found, name, body, text, number))
    elif name[0] == "R":
        if not (link := _RELATION.fullmatch(body)):
            raise ValueError("a relation is TYPE Arg1:ID Arg2:ID")
        if "E" in (link[3][0], link[5][0]):
            return False
        arguments = sorted([link.group(2, 3), link.group(4, 5)], key=lambda pair: _role_order(pair[0]))
        (first_role, source), (second_role, target) = arguments
        extra = {"brat:_id": name, "brat:_roles": f"{first_role} {second_role}", names.SPELLING: kind}
        found.relations[name] = Relation("", source, target, "", extra, line=number).named(names.from_name(kind))
    elif name == "*" and len(values) > 1 and all(value[0] == "T" for value in values):
        for at, (target, source) in enumerate(pairwise(values)):
            extra = {EQUIVALENCE: str(number), names.SPELLING: kind}
            found.relations[f"*{number} {at}"] = Relation("", source, target, "", extra, line=number).named(
                names.from_name(kind)
            )
    elif name[0] == "A" and names.OUTSIDE in kind and values:
        relation, exophor = names.parse_outside(kind)
        score = {SCORE: values[1]} if values[1:] and values[1] != "yes" else {}
        found.relations[name] = Relation(relation, values[0], "", exophor, score, line=number).named(relation)
    elif name[0] == "#" and values and values[0] in found.relations and (note := _SCORE.fullmatch(text or "")):
        scored = found.relations[values[0]]
        found.relations[values[0]] = scored._replace(extra={**scored.extra, SCORE: note[1]})
    else:
        return False
    return True


def _role_order(role: str) -> int:
    """The anaphor's role first. Two roles that say nothing stay as they are written."""
    name = role.lower()
    return -1 if name.startswith(("anaph", "arg1")) else 1 if name.startswith(("antec", "arg2")) else 0


def _span(found: _Annotations, name: str, body: str, stated: str | None, number: int) -> Span:
    layout, bound = found.layout, _TEXT_BOUND.fullmatch(body.rstrip())
    if not bound:
        raise ValueError("a span is TYPE START END, then a tab and its text")
    fragments = [(int(start), int(end)) for start, end in map(str.split, bound[2].split(";"))]
    if not layout.starts or not all(start <= end <= len(layout.text) for start, end in fragments):
        raise ValueError(f"the span {bound[2]} is out of range: the text has {len(layout.text)} characters")
    if sum(end - start for start, end in fragments) > len(layout.text):
        raise ValueError("the span's fragments overlap, and are longer than the whole text")
    there, stated = " ".join(layout.text[start:end] for start, end in fragments), stated or bound[3]
    if stated is not None and "".join(stated.split()) != "".join(there.split()):
        hint = "; were its line ends changed to CRLF?" if "\r\n" in layout.text else ""
        raise ValueError(f"the text at {bound[2]} is {there[:60]!r}, not {stated[:60]!r}{hint}")
    pieces = found.pieces.get(addresses.span_key(name, fragments), ())
    if not _covers(pieces, layout, there):
        pieces = addresses.pieces_at(layout, fragments)
    label = "" if bound[1] == names.UNLABELLED else names.from_name(bound[1])
    return Span(name, MENTION, pieces, label, "", {names.SPELLING: bound[1]}, line=number)


def _covers(pieces: tuple[Piece, ...], layout: Layout, text: str) -> bool:
    """Whether the pieces lie in the document, and hold this text but for whitespace."""
    lengths = dict(enumerate(end - first for first, end in pairwise(layout.firsts))) if pieces else {}
    if not pieces or not all(0 <= p.start <= p.end <= lengths.get(p.sentence, -1) for p in pieces):
        return False
    held = "".join(layout.text[slice(*layout.offsets(piece))] for piece in pieces)
    return "".join(held.split()) == "".join(text.split())


def _dangling(match: re.Match[str], ids: set[str], number: int) -> list[Fault]:
    words = match[2].split()
    named = words if match[1][0] == "E" else words[1:] if match[1][0] in "R*" else words[1:2]
    missing = [name for word in named if (name := word.rpartition(":")[2]) not in ids] if match[1] != "#" else []
    return [Fault(f"there is no {name}", number, fatal=False) for name in missing]
