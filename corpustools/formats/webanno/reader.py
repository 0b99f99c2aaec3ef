"""Reading WebAnno TSV: the annotations in the cells, as token fields, mentions and relations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...files import Source
from ...model.document import MENTION, ROOT, Document, Fault, Relation, Span, Token, clean_id
from ...model.offsets import Layout
from ...model.relations import ARC, SCORE
from ..base import Chunk, Wanted, id_from_name, whole_file
from .grid import Row, read_grid
from .syntax import (
    DEPENDENCY,
    DOCUMENT_ID,
    LEMMA,
    LINKS,
    MENTIONS,
    MORPHOLOGY,
    OUTSIDE,
    POS,
    Layer,
    stacked,
    unescape,
)

_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_ARC = re.compile(r"((?:\\.|[^\\])*?)->(\d{1,9})-(\d{1,9})")
_GOVERNOR = re.compile(r"(\d+-\d+(?:\.\d+)?)(?:\[(\d{1,9})_(\d{1,9})\])?")
_TOKEN_FIELDS = {
    (POS, "PosValue"): "tag",
    (POS, "coarseValue"): "upos",
    (LEMMA, "value"): "lemma",
    (MORPHOLOGY, "value"): "features",
}


def recognise(source: Source, head: str) -> bool:
    return head.lstrip().startswith("#FORMAT=WebAnno TSV")


def split(source: Source) -> Iterator[Chunk]:
    for chunk in whole_file(source):
        own = (line.removeprefix(DOCUMENT_ID) for line in chunk.data if line.startswith(DOCUMENT_ID))
        yield chunk._replace(id=clean_id(unescape(next(own, ""))) or implied_id(source))


def implied_id(source: Source) -> str:
    """An exported project has `curation/DOC.tsv/USER.tsv`, so there the folder names the document."""
    folder = Path(source.path).parent
    if folder.parent.name in ("annotation", "curation"):
        return clean_id(unquote(re.sub(r"\.(tsv|txt|conllu?|xmi)$", "", folder.name)))
    return id_from_name(source)


@dataclass
class _Annotation:
    """`rows` are the tokens and sub-tokens that carry it. A chain's link has `place`: the chain and its number."""

    layer: Layer
    values: dict[str, str]
    rows: list[Row] = field(default_factory=list)
    place: tuple[str, str] | None = None


def read(chunk: Chunk, wanted: Wanted) -> Document:
    layers, document, rows = read_grid(chunk)
    layout = Layout.of(document)
    annotations: dict[str, _Annotation] = {}
    arcs: list[tuple[Layer, Row, dict[str, str]]] = []
    for layer, row, number, values in _entries(chunk, layers, rows):
        if layer.kind == "RL":
            arcs.append((layer, row, values))
        else:
            name, annotation = _annotation(chunk, layer, row, number, values)
            annotations.setdefault(name, annotation).rows.append(row)
    on_tokens = [
        annotations.pop(name)
        for name in list(annotations)
        if annotations[name].layer.name in (POS, LEMMA, MORPHOLOGY)
    ]
    numbers = {row.id: number for number, row in enumerate(row for row in rows if row.is_token)}
    spans = {name: _span(name, annotation, layout, numbers) for name, annotation in annotations.items()}
    merged = _merged(spans, annotations)
    relations = [link for name, found in annotations.items() for link in _outside(merged.get(name, name), found)]
    on_rows = {(a.layer.name, row.id): name for name, a in reversed(annotations.items()) for row in a.rows}
    # A relation has no place of its own; the spans' numbers keep an anaphor's antecedents in their order.
    for layer, row, values in sorted(arcs, key=lambda arc: _target_number(arc[0], arc[2])):
        if layer.name != DEPENDENCY:
            relations.append(_relation(chunk, layer, row, values, on_rows, merged))
    tokens, faults = _tokens(document, [row for row in rows if row.is_token], on_tokens, arcs)
    remaining = iter(tokens)
    return replace(
        document,
        sentences=tuple(s._replace(tokens=tuple(next(remaining) for _ in s.tokens)) for s in document.sentences),
        spans=tuple(span for name, span in spans.items() if name not in merged),
        relations=tuple(relations),
        faults=(*document.faults, *faults),
    )


def _entries(
    chunk: Chunk, layers: list[Layer], rows: list[Row]
) -> Iterator[tuple[Layer, Row, int, dict[str, str]]]:
    """Each annotation on each row, with its number in the stack and its features' values, still escaped."""
    for row in rows:
        cells = iter(row.cells)
        for layer in layers:
            columns = {feature: stacked(next(cells)) for feature in layer.features}
            height = max(map(len, columns.values()))
            if any(0 < len(values) < height for name, values in columns.items() if not _is_slot(layer, name)):
                raise chunk.error(f"the columns of {layer.name} stack unequal numbers of annotations", row.line)
            for number in range(height):
                entry = {name: values[number] for name, values in columns.items() if number < len(values)}
                yield layer, row, number, entry


def _is_slot(layer: Layer, feature: str) -> bool:
    """A slot feature takes two columns: `ROLE_…`, and the targets after it."""
    at = layer.features.index(feature)
    return any(name.startswith("ROLE_") for name in layer.features[max(at - 1, 0) : at + 1])


def _value(escaped: str) -> str:
    return "" if escaped == "*" else unescape(escaped)


def _annotation(chunk: Chunk, layer: Layer, row: Row, number: int, raw: dict[str, str]) -> tuple[str, _Annotation]:
    values, mark, place = {}, None, None
    for feature, escaped in raw.items():
        if layer.kind == "CH" and (arc := _ARC.fullmatch(escaped)):
            values[feature], place = _value(arc[1]), (arc[2], arc[3])
        elif _is_slot(layer, feature):
            values[f"slot {feature}"] = escaped
        elif numbered := _NUMBERED.fullmatch(escaped):
            values[feature], mark = _value(numbered[1]), mark or numbered[2]
    if layer.kind == "CH" and not place:
        raise chunk.error("a chain's link needs its place, as in *->1-2", row.line)
    name = "-".join(place) if place else mark or f"{row.id} {number}"
    return f"{layer.name} {name}", _Annotation(layer, values, [], place)


def _label_feature(features: list[str]) -> str:
    return next((name for name in ("label", "value", "referenceType") if name in features), "".join(features[:1]))


def _span(name: str, annotation: _Annotation, layout: Layout, numbers: dict[str, int]) -> Span:
    layer, rows = annotation.layer, annotation.rows
    feature = _label_feature([name for name in layer.features if not _is_slot(layer, name)])
    own = (feature, OUTSIDE) if layer.name == MENTIONS else (feature,)
    extra = {f"webanno:{key}": value for key, value in annotation.values.items() if value and key not in own}
    extra |= {"webanno:_layer": layer.name, "webanno:_label": feature}
    if "webanno:referenceRelation" in extra:
        extra[ARC] = extra.pop("webanno:referenceRelation")
    entity = ""
    if annotation.place:
        entity = f"{layer.name.rpartition('.')[2]}{annotation.place[0]}"
        extra["webanno:_link"] = annotation.place[1]
    # Offsets do not tell whether an empty token at a span's edge belongs to it, but the rows do.
    tokens = [numbers[row.id] for row in rows if row.is_token]
    pieces = layout.pieces(min(row.start for row in rows), max(row.end for row in rows), including=tokens)
    return Span(name, MENTION, pieces, annotation.values.get(feature, ""), entity, extra, line=rows[0].line)


def _merged(spans: dict[str, Span], annotations: dict[str, _Annotation]) -> dict[str, str]:
    """A chain's link cannot take a relation, so our writer doubles it in its own layer. This finds the doubles."""
    links: dict[object, list[str]] = {}
    for span in spans.values():
        if span.entity:
            links.setdefault((span.pieces, span.label), []).append(span.id)
    doubles = (span for span in spans.values() if annotations[span.id].layer.name == MENTIONS)
    return {span.id: same.pop(0) for span in doubles if (same := links.get((span.pieces, span.label)))}


def _outside(source: str, annotation: _Annotation) -> Iterator[Relation]:
    listed = annotation.values.get(OUTSIDE, "") if annotation.layer.name == MENTIONS else ""
    for kind, *rest in filter(None, (list(map(unquote, item.split())) for item in listed.split(";"))):
        score = {SCORE: rest[1]} if rest[1:] else {}
        yield Relation(kind, source, "", "".join(rest[:1]), score, line=annotation.rows[0].line).named(kind)


def _governor(layer: Layer, values: dict[str, str]) -> tuple[str, re.Match[str] | None]:
    base = layer.features[-1]
    return base.removeprefix("BT_"), _GOVERNOR.fullmatch(values.get(base, ""))


def _target_number(layer: Layer, values: dict[str, str]) -> int:
    governor = _governor(layer, values)[1]
    return int(governor[3] or 0) if governor else 0


def _relation(
    chunk: Chunk,
    layer: Layer,
    row: Row,
    raw: dict[str, str],
    on_rows: dict[tuple[str, str], str],
    merged: dict[str, str],
) -> Relation:
    """On its target's row, it names its source's: `1-1[SOURCE_TARGET]`, with 0 for a span without a number."""
    base, governor = _governor(layer, raw)
    if not governor:
        raise chunk.error(f"a relation of {layer.name} needs its source, as in 1-3 or 1-3[1_2]", row.line)
    source, target = (
        f"{base} {mark}" if mark not in (None, "0") else on_rows.get((base, at), f"{base} {at}")
        for at, mark in ((governor[1], governor[2]), (row.id, governor[3]))
    )
    values = {name: _value(re.sub(r"(?<!\\)\[\d+\]$", "", raw.get(name, ""))) for name in layer.features[:-1]}
    feature = _label_feature(list(values))
    kind = values.pop(feature, "") or layer.name.rpartition(".")[2]
    extra = {name if name == SCORE else f"webanno:{name}": value for name, value in values.items() if value}
    if layer.name != LINKS:
        extra |= {"webanno:_layer": layer.name, "webanno:_label": feature}
    return Relation(kind, merged.get(source, source), merged.get(target, target), "", extra, line=row.line).named(
        kind
    )


def _tokens(
    document: Document,
    rows: list[Row],
    annotations: list[_Annotation],
    arcs: list[tuple[Layer, Row, dict[str, str]]],
) -> tuple[list[Token], list[Fault]]:
    """All tokens, with the tags, lemmas and dependencies that the built-in layers give them."""
    bare = [token for sentence in document.sentences for token in sentence.tokens]
    numbers = (at for sentence in document.sentences for at in range(len(sentence.tokens)))
    places = dict(zip((row.id for row in rows), numbers, strict=True))
    fields: dict[str, dict[str, Any]] = {row.id: {} for row in rows}
    faults = [] if len(fields) == len(rows) else [Fault("two tokens have one id", rows[0].line)]
    for annotation in annotations:
        for row in annotation.rows:
            for feature, value in annotation.values.items():
                if name := _TOKEN_FIELDS.get((annotation.layer.name, feature)):
                    fields.get(row.id, {}).setdefault(name, value)
    for layer, row, values in arcs:
        if layer.name == DEPENDENCY and values.get("flavor") != "enhanced" and row.id in fields:
            head = governor[1] if (governor := _governor(layer, values)[1]) else ""
            if head in places and head.partition("-")[0] == row.id.partition("-")[0]:
                deprel = _value(values.get("DependencyType", ""))
                fields[row.id] |= {"head": ROOT if head == row.id else places[head], "deprel": deprel}
            else:
                faults.append(Fault(f"the head {head!r} is no token of this sentence", row.line))
        elif layer.name == DEPENDENCY and row.id in fields:
            fields[row.id]["extra"] = {"webanno:enhanced_dependency": " ".join(values.values())}
    return [token._replace(**fields[row.id]) for token, row in zip(bare, rows, strict=True)], faults
