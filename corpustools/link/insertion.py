"""Into a corpus: the links of a table as relations and entities, on the mentions that are already there."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from .. import notes
from ..corpus.passages import Passages, passages_in, sentences_of
from ..errors import InputError, shown_name
from ..formats.base import Writer
from ..model.address import is_address, parse_address
from ..model.document import BASE_PHRASE, MENTION, Document, Piece, Relation, Span
from ..model.relations import ANAPHOR, ANTECEDENT, ARC, IDENTITY, SCORE, parse_subtype, usual_kind
from ..tables.rows import LINK_COLUMNS
from ..tables.table import Table
from . import links
from .extraction import UNMARKED, RelationMap, as_link, entity_name, lone_anaphors, with_entities
from .links import Link, Pattern, split_relation


class _Row(NamedTuple):
    link: Link
    anaphor_text: str
    antecedent_text: str
    line: int


@dataclass(frozen=True)
class Insertion:
    """A table's links by the sentence in which the anaphor starts, and the kinds that they replace.

    `undecided` has the error of each anaphor with several scored rows, in case the corpus lacks one of them.
    """

    path: str
    by_sentence: dict[str, list[_Row]]
    replaced: dict[str, Pattern]
    undecided: dict[str, InputError]
    names: RelationMap

    @classmethod
    def of(
        cls, table: Table, min_score: float | None, top: bool, names: RelationMap, replaced: Collection[Pattern]
    ) -> "Insertion":
        texts = links.optional(table, "anaphor_text"), links.optional(table, "antecedent_text")
        used = {table.find(name) for name in (*LINK_COLUMNS, "relation", "subtype", "score", "label", "annotator")}
        if unused := [column for column in table.columns if column not in used]:
            notes.remark(f"these columns of --links are not written: {', '.join(map(shown_name, unused))}")
        by_sentence, undecided = defaultdict(list), dict[str, InputError]()
        for link in links.chosen_links(table, min_score, top, undecided):
            row = _Row(link, texts[0][link.row], texts[1][link.row], int(table.lines[link.row]))
            by_sentence[parse_address(link.anaphor)[0].sentence].append(row)
        return cls(table.name, dict(by_sentence), {str(kind): kind for kind in replaced}, undecided, names)

    def mapped(self) -> set[str | None]:
        """The names of `--map` that the table has."""
        return set(map(self.names.rule_for, {row.link.name for rows in self.by_sentence.values() for row in rows}))

    def sentences_in(self, document: Document) -> list[str]:
        return [sentence.id for sentence in document.sentences if sentence.id in self.by_sentence]

    def error(self, sentence: str, cause: str) -> InputError:
        return InputError(cause, self.path, self.by_sentence[sentence][0].line)

    def account_for_rest(self, found: set[str], *, may_be_missing: bool) -> None:
        """Count the links whose sentence was not `found`, or else refuse the first."""
        for sentence, rows in self.by_sentence.items():
            if sentence not in found:
                if not may_be_missing:
                    raise self.error(sentence, f"the corpus has no sentence {sentence}")
                notes.count("links left out, their document not being read", len(rows))

    def apply(self, document: Document, writer: Writer) -> Document:
        """The document with its links. They take the shape that the format of `writer` has for them."""
        rows = [row for sentence in self.sentences_in(document) for row in self.by_sentence[sentence]]
        if not rows and not self.replaced:
            return document
        passages = Passages.of(passages_in(sentences_of(a for row in rows for a in row.link[:2]), document))
        layer, own = _Layer(document), []
        for link, anaphor_text, antecedent_text, line in rows:
            try:
                text = passages.checked_text(link.anaphor, anaphor_text)
                passages.checked_text(link.antecedent, antecedent_text)
            except ValueError as error:
                raise InputError(str(error).replace("the corpus", document.id), self.path, line) from None
            kind, subtype = split_relation(self.names.name(link.name)) if link.relation else link[2:4]
            if (
                kind == link.relation != "" or link[:3] not in layer.known
            ):  # else the corpus has it under this name
                link = link._replace(relation=kind or usual_kind(text), subtype=subtype)
            if link.anaphor in self.undecided and not layer.has(link):
                raise self.undecided[link.anaphor]
            own.append(link)
        for name, pattern in self.replaced.items():
            notes.count(f"links removed by --replace {name}", layer.remove(pattern, own), even_zero=True)
        return layer.with_links(own, writer)


class _Layer:
    """A document's mentions and relations while they are edited.

    `known` has the relations by what tells one link from another, each with its place in `relations`.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.spans = dict(document.span_by_id)
        self.relations = dict(enumerate(document.relations))
        self.known: dict[tuple[str, ...], dict[int, Link]] = {}
        for at, relation in self.relations.items():
            if link := as_link(document, relation):
                self.known.setdefault(link[:3], {})[at] = link
        # Of several spans at an address, a link goes to the last in this order.
        ends = [*document.linked_spans(), *(span for span in document.spans if span.kind == BASE_PHRASE)]
        ends.sort(key=lambda s: (s.kind == BASE_PHRASE, not any(any(p[3:]) for p in s.pieces), bool(s.entity)))
        self.by_address = {document.address(span.pieces): span.id for span in ends}
        self.lone = {
            link: relation.source for relation in lone_anaphors(document) if (link := as_link(document, relation))
        }
        self.loose: set[str] = set()  # the ends of removed links
        self.used: set[str] = set()  # the table's anaphors without an antecedent
        self.serial = len(document.relations)

    def has(self, link: Link) -> bool:
        """Whether the document has this link with this score."""
        return any(there.score == link.score for there in self.known.get(link[:3], {}).values())

    def remove(self, kind: Pattern, kept: list[Link]) -> int:
        """Remove and count the links of a kind that `kept` lacks. The others lose the subtypes that it lacks."""
        subtypes: dict[tuple[str, ...], frozenset[str]] = defaultdict(frozenset)
        for link in kept:
            subtypes[link[:3]] |= parse_subtype(link.subtype)
        removed, same = 0, set[str]()
        if kind.matches(IDENTITY, ""):
            same = set().union(*(self._entities() & links.entities(kept)))
            removed += self._dissolve(same, links.entities(kept))
        for at, relation in list(self.relations.items()):
            link = as_link(self.document, relation) or Link("", "", *split_relation(relation.name))
            if not kind.matches(link.relation, link.subtype):
                continue
            if link[:3] in subtypes:
                self.relations[at] = relation._replace(subtype=relation.subtype & subtypes[link[:3]])
            elif not (link.relation == IDENTITY and {link.anaphor, link.antecedent} <= same):
                del self.relations[at]
                self.known.get(link[:3], {}).pop(at, None)
                self.loose |= {relation.source, relation.target}
                removed += 1
        anaphors = {link.anaphor for link in kept}
        for link in [
            link for link in self.lone if kind.matches(link.relation, "") and link.anaphor not in anaphors
        ]:
            self.loose.add(self.lone.pop(link))
            removed += 1
        return removed

    def with_links(self, added: list[Link], writer: Writer) -> Document:
        """The edited document. Identity with no score or subtype goes into entities, if the format has them."""
        entity_of = {mention: entity for entity in self._entities() for mention in entity}
        first = self.serial
        for link in added:
            if not (writer.named_relations or self.known.get(link[:3])):
                # CorefUD links entities, so a link to another mention of the antecedent is the same link.
                others = (link._replace(antecedent=other) for other in sorted(entity_of.get(link.antecedent, ())))
                link = next((other for other in others if self.known.get(other[:3])), link)
            if self.known.get(link[:3]):
                self._update(link)
            elif (
                link.relation == IDENTITY
                and link.antecedent in entity_of.get(link.anaphor, ())
                and not link.subtype
            ):
                notes.count("identity links that the corpus has already")
            else:
                self._add(link)
        self._drop_loose_ends()
        new = (relation for at, relation in self.relations.items() if at >= first and writer.holds_entities)
        plain = [link for link in new if link.name == IDENTITY and link.target and not link.extra]
        edited = replace(self.document, spans=tuple(self.spans.values()), relations=tuple(self.relations.values()))
        return with_entities(edited, plain)

    def _entities(self) -> frozenset[frozenset[str]]:
        """The partition of addresses that the entities and the identity relations make."""
        chains = replace(self.document, spans=tuple(self.spans.values())).entities().values()
        addresses = ([self.document.address(span.pieces) for span in members] for members in chains)
        implied = (Link(*pair, IDENTITY) for members in addresses for pair in pairwise(members))
        return links.entities([*implied, *(link for same in self.known.values() for link in same.values())])

    def _dissolve(self, same: set[str], wanted: frozenset[frozenset[str]]) -> int:
        """Give each mention outside `same` an entity of its own, and count the cuts that `wanted` leaves."""
        entity_of = {mention: entity for entity in wanted for mention in entity}
        edited = replace(self.document, spans=tuple(self.spans.values()))
        taken, cuts = {span.entity for span in edited.spans}, 0
        for first, *others in edited.entities().values():
            addresses = [edited.address(span.pieces) for span in (first, *others)]
            if others and addresses[0] not in same:
                cuts += len({entity_of.get(address, address) for address in addresses}) - 1
                for span in (first, *others):
                    name = span.entity if span is first else entity_name(edited, span, taken)
                    extra = {key: value for key, value in span.extra.items() if key != ARC}
                    self.spans[span.id] = span._replace(entity=name, extra=extra)
        return cuts

    def _update(self, link: Link) -> None:
        """A link that is there takes the row's score, and any subtype that it lacks."""
        notes.count("links that the corpus has already")
        at, *others = self.known[link[:3]]
        relation = self.relations[at]
        missing = parse_subtype(link.subtype).difference(*(self.relations[other].subtype for other in others))
        score = {} if link.score is None or self.has(link) else {SCORE: repr(link.score)}
        self.relations[at] = relation._replace(
            subtype=relation.subtype | missing, extra={**relation.extra, **score}
        )

    def _add(self, link: Link) -> None:
        source = self._span(link.anaphor, "" if link.relation == IDENTITY and link.antecedent else ANAPHOR)
        span = self.spans[source]
        is_usual = link.name == usual_kind(self.document.text(span.pieces))
        if not link.antecedent and is_usual and span.label in ("", ANAPHOR, ANTECEDENT):
            self.spans[source] = span._replace(label=ANAPHOR)
            self.used.add(source)
            return
        in_text = is_address(link.antecedent)
        target = self._span(link.antecedent, "" if link.relation == IDENTITY else ANTECEDENT) if in_text else ""
        score = {} if link.score is None else {SCORE: repr(link.score)}
        exophor = "" if in_text else link.antecedent or UNMARKED
        self.relations[self.serial] = Relation(
            link.relation, source, target, exophor, score, parse_subtype(link.subtype)
        )
        self.known.setdefault(link[:3], {})[self.serial] = link
        self.serial += 1
        notes.count("links added")

    def _span(self, address: str, role: str) -> str:
        """The id of the span at an address. A new one is labelled with its `role`."""
        name = self.by_address.setdefault(address, f"link{len(self.spans)} {address}")
        if name not in self.spans:
            index = self.document.sentence_index
            pieces = tuple(Piece(index[p.sentence], p.start, p.end) for p in parse_address(address))
            self.spans[name] = Span(name, MENTION, pieces)
            notes.count("mentions added, as the corpus has none at their address")
        if role and name not in self.document.span_by_id and self.spans[name].label != ANAPHOR:
            self.spans[name] = self.spans[name]._replace(label=role)
        return name

    def _drop_loose_ends(self) -> None:
        """A span labelled `anaphor` or `antecedent` goes with its last link, lest it read as a lone anaphor."""
        anaphors = {relation.source for relation in self.relations.values()} | self.used
        antecedents = {relation.target for relation in self.relations.values()}
        sizes = Counter(span.entity for span in self.spans.values() if span.entity)
        for span in (self.spans[name] for name in (self.loose & self.spans.keys()) - anaphors):
            if span.label not in (ANAPHOR, ANTECEDENT):
                continue
            if span.id in antecedents or sizes[span.entity] > 1 or span.kind != MENTION:
                self.spans[span.id] = span._replace(label=ANTECEDENT if span.id in antecedents else "")
            else:
                del self.spans[span.id]
