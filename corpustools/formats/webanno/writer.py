"""Writing WebAnno TSV. What was read from it goes back to its layers; all else to ours and the built-in ones."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import quote

from ...model.document import ROOT, Document, Relation, Span
from ...model.offsets import Layout, runs
from ...model.relations import ARC, SCORE
from .syntax import (
    COREFERENCE,
    DEPENDENCY,
    DOCUMENT_ID,
    LEMMA,
    LINKS,
    MENTIONS,
    MORPHOLOGY,
    OUTSIDE,
    POS,
    Layer,
    escape,
    escape_text,
    utf16_offsets,
)

Unit = tuple[int, int, int]
"""A row: the token's index in the document, and the characters that the row covers."""
Values = dict[str, str]


@dataclass
class _Sheet:
    """The annotations by layer and row. Each has its escaped values, and a mark such as `[3]` to follow each."""

    layout: Layout
    entries: dict[tuple[str, str], dict[Unit, list[tuple[Values, str]]]] = field(default_factory=dict)
    features: dict[tuple[str, str], dict[str, None]] = field(default_factory=dict)
    subtokens: dict[int, dict[Unit, None]] = field(default_factory=lambda: defaultdict(dict))

    def add(self, kind: str, layer: str, units: list[Unit], values: Values, mark: str = "") -> None:
        self.features.setdefault((kind, layer), {}).update(dict.fromkeys(values))
        for unit in units:
            self.entries.setdefault((kind, layer), {}).setdefault(unit, []).append((values, mark))
            if unit != self.token(unit[0]):
                self.subtokens[unit[0]][unit] = None

    def token(self, index: int) -> Unit:
        return index, self.layout.starts[index], self.layout.ends[index]

    def row_id(self, unit: Unit) -> str:
        sentence, at = self.layout.places[unit[0]]
        within = f".{list(self.subtokens[unit[0]]).index(unit) + 1}" if unit != self.token(unit[0]) else ""
        return f"{self.numbers[sentence]}-{at + 1}{within}"

    @cached_property
    def numbers(self) -> dict[int, int]:
        """By a sentence's index. Those without tokens are not written, and so not counted."""
        filled = dict.fromkeys(sentence for sentence, _ in self.layout.places)
        return {sentence: number for number, sentence in enumerate(filled, 1)}

    def layers(self) -> list[Layer]:
        keys = sorted(self.features, key=lambda key: ("SP", "CH", "RL").index(key[0]))
        return [Layer(*key, tuple(sorted(self.features[key], key=lambda name: name[:3] == "BT_"))) for key in keys]

    def cells(self, layers: list[Layer], unit: Unit) -> Iterator[str]:
        for layer in layers:
            stack = self.entries[layer[:2]].get(unit, [])
            for feature in layer.features:
                yield "|".join((values.get(feature) or "*") + mark for values, mark in stack) or "_"


def render(document: Document, alone: bool) -> tuple[str]:
    sheet = _Sheet(Layout.of(document))
    _add_token_layers(sheet, document)
    _add_spans_and_relations(sheet, document)
    layout, layers = sheet.layout, sheet.layers()
    units = utf16_offsets(layout.text)
    lines = ["#FORMAT=WebAnno TSV 3.3", *map(str, layers), ""]
    # All sentences get their ids or none, since INCEpTION gives one without an id that of the one before.
    implied = alone and all(document.sentences[at].id == f"{document.id}.{n}" for at, n in sheet.numbers.items())
    for index, number in sheet.numbers.items():
        tokens = range(layout.firsts[index], layout.firsts[index + 1])
        name, text = document.sentences[index].id, layout.text[layout.starts[tokens[0]] : layout.ends[tokens[-1]]]
        lines += [""] if alone or number > 1 else ["", DOCUMENT_ID + escape_text(document.id)]
        lines += [] if implied else [f"#Sentence.id={escape_text(name)}"]
        lines += [f"#Text={escape_text(line)}" for line in text.split("\n")]
        for unit in (unit for at in tokens for unit in (sheet.token(at), *sheet.subtokens.get(at, ()))):
            _, start, end = unit
            head = (
                sheet.row_id(unit),
                f"{units[start]}-{units[end]}",
                escape_text(layout.text[start:end]).replace("\n", "\\n"),
            )
            lines.append("\t".join((*head, *sheet.cells(layers, unit))))
    return ("".join(line + "\n" for line in lines),)


def _add_token_layers(sheet: _Sheet, document: Document) -> None:
    parsed = any(token.head is not None for sentence in document.sentences for token in sentence.tokens)
    for index, (sentence, at) in enumerate(sheet.layout.places):
        token, unit = document.sentences[sentence].tokens[at], [sheet.token(index)]
        if token.tag or token.upos or parsed:  # a dependency joins two POS annotations
            sheet.add("SP", POS, unit, {"PosValue": escape(token.tag), "coarseValue": escape(token.upos)})
        if token.lemma:
            sheet.add("SP", LEMMA, unit, {"value": escape(token.lemma)})
        if token.features:
            sheet.add("SP", MORPHOLOGY, unit, {"value": escape(token.features)})
        if token.head is not None:
            head = sheet.row_id(sheet.token(index if token.head == ROOT else index - at + token.head))
            values = {"DependencyType": escape(token.deprel), "flavor": "basic", f"BT_{POS}": head}
            sheet.add("RL", DEPENDENCY, unit, values)


def _units(sheet: _Sheet, document: Document, span: Span) -> list[Unit]:
    """The rows that carry a span; none if it has gaps."""
    layout = sheet.layout
    (first, last), *more = runs(span.pieces, document.sentences)
    if more or first.sentence not in sheet.numbers:
        return []
    start, end = layout.offsets(first)[0], layout.offsets(last)[1]
    tokens = range(layout.firsts[first.sentence] + first.start, layout.firsts[last.sentence] + last.end)
    if not tokens:
        index = min(tokens.start, layout.firsts[first.sentence + 1] - 1)
        if start < layout.starts[index] and index > layout.firsts[first.sentence]:
            index -= 1
        at = min(max(start, layout.starts[index]), layout.ends[index])
        return [(index, at, at)]
    units = [(at, max(start, layout.starts[at]), min(end, layout.ends[at])) for at in tokens]
    return [unit for unit in units if unit[1] <= unit[2]]


def _own_values(label: str, extra: Mapping[str, str], usual_feature: str) -> Values:
    features = {
        key.removeprefix("webanno:"): value
        for key, value in extra.items()
        if re.fullmatch(r"webanno:[^\W_]\w*", key)
    }
    return {
        name: escape(value)
        for name, value in {extra.get("webanno:_label", usual_feature): label, **features}.items()
    }


def _add_spans_and_relations(sheet: _Sheet, document: Document) -> None:
    units = {span.id: found for span in document.linked_spans() if (found := _units(sheet, document, span))}
    document = replace(document, spans=tuple(span for span in document.spans if span.id in units))
    links = [link for link in document.relations if link.source in units and link.target in units]
    outside = defaultdict(list)
    for link in document.relations:
        if link.exophor and not link.target:
            words = (link.name, link.exophor, link.extra.get(SCORE, ""))
            outside[link.source].append(
                " ".join(re.sub(r"[\s;%]", lambda m: quote(m[0]), word) for word in words).strip()
            )
    linked = {end for link in links for end in (link.source, link.target)} | outside.keys()
    placed: dict[str, tuple[str, int]] = {}
    for span in document.spans:
        if not span.entity or span.id in linked:
            is_own = "webanno:_link" not in span.extra and span.id not in outside
            extra = span.extra if is_own else {}
            values = _own_values(span.label, extra, "label")
            values |= {OUTSIDE: escape("; ".join(outside[span.id]))} if span.id in outside else {}
            placed[span.id] = layer, number = extra.get("webanno:_layer", MENTIONS), len(placed) + 1
            sheet.add("SP", layer, units[span.id], values, f"[{number}]")
    for chain, mentions in enumerate(document.entities().values(), 1):
        mentions.sort(key=lambda span: int(span.extra.get("webanno:_link", 0)))
        for number, span in enumerate(mentions, 1):
            layer = mentions[0].extra["webanno:_layer"] if "webanno:_link" in mentions[0].extra else COREFERENCE
            arc = f"{escape(span.extra.get(ARC, '')) or '*'}->{chain}-{number}"
            values = {"referenceType": f"{escape(span.label) or '*'}[{chain}]", "referenceRelation": arc}
            sheet.add("CH", layer, units[span.id], values)
    bases: dict[str, str] = {}
    for link in links:
        _add_relation(sheet, link, units, placed, bases)


def _add_relation(
    sheet: _Sheet,
    link: Relation,
    units: dict[str, list[Unit]],
    placed: dict[str, tuple[str, int]],
    bases: dict[str, str],
) -> None:
    """A relation layer joins the spans of one layer, which `bases` remembers."""
    (base, source), (other, target) = placed[link.source], placed[link.target]
    layer = link.extra.get("webanno:_layer", LINKS)
    if base == other == bases.setdefault(layer, base):
        values = _own_values(link.name, link.extra, "label")
        values.pop("", None)  # a layer without features has no column for the kind
        values |= {SCORE: escape(link.extra[SCORE])} if SCORE in link.extra else {}
        values[f"BT_{base}"] = f"{sheet.row_id(units[link.source][0])}[{source}_{target}]"
        sheet.add("RL", layer, units[link.target][:1], values)
