"""`convert --links`: the rows of a links table as mentions and relations in a document."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from .. import notes
from ..corpus.passages import Passages, passages_in, sentences_of
from ..errors import InputError
from ..model.address import is_address, parse_address
from ..model.bridging import special_antecedent
from ..model.document import BASE_PHRASE, MENTION, Document, Piece, Relation, Span
from ..model.relations import ANAPHOR, ANTECEDENT, IDENTITY, SCORE, closure, usual_kind
from ..tables.rows import LINK_COLUMNS
from ..tables.table import Table
from . import links
from .links import Link, chosen_links


class _Row(NamedTuple):
    link: Link
    anaphor_text: str
    antecedent_text: str
    line: int


@dataclass(frozen=True)
class Additions:
    """A table's links, by the sentence in which the anaphor starts."""

    path: str
    by_sentence: dict[str, list[_Row]]

    @classmethod
    def of(cls, table: Table, min_score: float | None, top: bool) -> "Additions":
        texts = links.optional(table, "anaphor_text"), links.optional(table, "antecedent_text")
        used = {table.find(name) for name in (*LINK_COLUMNS, "relation", "score", "label", "annotator")}
        if unused := [column for column in table.columns if column not in used]:
            notes.remark(f"these columns of --links are not written: {', '.join(unused)}")
        by_sentence = defaultdict(list)
        for link in chosen_links(table, min_score, top):
            row = _Row(link, texts[0][link.row], texts[1][link.row], int(table.lines[link.row]))
            by_sentence[parse_address(link.anaphor)[0].sentence].append(row)
        return cls(table.name, dict(by_sentence))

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

    def added_to(self, document: Document) -> Document:
        rows = [row for sentence in self.sentences_in(document) for row in self.by_sentence[sentence]]
        if not rows:
            return document
        passages = Passages.of(passages_in(sentences_of(a for row in rows for a in row.link[:2]), document))
        editing = _Editing(document)
        for link, anaphor_text, antecedent_text, line in rows:
            try:
                text = passages.checked_text(link.anaphor, anaphor_text)
                passages.checked_text(link.antecedent, antecedent_text)
            except ValueError as error:
                raise InputError(str(error).replace("the corpus", document.id), self.path, line) from None
            editing.add(link, link.relation or usual_kind(text))
        return replace(document, spans=tuple(editing.spans.values()), relations=tuple(editing.relations))


class _Editing:
    """Base phrases are used as they are. So are mentions, but only for identity: CorefUD would take any other link
    to a mention for a link to its whole entity."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.spans = dict(document.span_by_id)
        self.relations = list(document.relations)
        self.addresses = {span.id: document.address(span.pieces) for span in document.spans}
        self.own = {
            kind: {self.addresses[s.id]: s.id for s in document.spans if s.kind == kind}
            for kind in (BASE_PHRASE, MENTION)
        }
        self.entities: dict[str, set[str]] = defaultdict(set)
        for span in filter(lambda span: span.entity, document.spans):
            self.entities[self.addresses[span.id]].add(span.entity)
        self.added: dict[str, str] = {}
        self.known = {self._as_in_a_table(link): at for at, link in enumerate(document.relations)}

    def _as_in_a_table(self, link: Relation) -> tuple[str, str | None, str]:
        antecedent = self.addresses.get(link.target) or special_antecedent(link.exophor) or link.exophor
        return link.kind, self.addresses.get(link.source), antecedent

    def add(self, link: Link, kind: str) -> None:
        score = {} if link.score is None else {SCORE: repr(link.score)}
        if (at := self.known.get((kind, link.anaphor, link.antecedent))) is not None:
            self.relations[at] = self.relations[at]._replace(extra={**self.relations[at].extra, **score})
            return
        if kind == IDENTITY and self.entities.get(link.anaphor, set()) & self.entities.get(link.antecedent, set()):
            notes.count("identity links that the corpus has already")
            return
        kind = kind if link.antecedent else ""  # an anaphor alone must not relabel a mention of the corpus
        source = self._span(link.anaphor, kind, ANAPHOR)
        if not link.antecedent:
            self.spans[source] = self.spans[source]._replace(label=ANAPHOR)
        elif is_address(link.antecedent):
            self.relations.append(Relation(kind, source, self._span(link.antecedent, kind, ANTECEDENT), "", score))
        else:
            self.relations.append(Relation(kind, source, "", link.antecedent, score))

    def _span(self, address: str, kind: str, role: str) -> str:
        if name := self.own[BASE_PHRASE].get(address) or (kind == IDENTITY and self.own[MENTION].get(address)):
            return name
        name = self.added.setdefault(address, f"link{len(self.spans)} {address}")
        if name not in self.spans:
            index = self.document.sentence_index
            pieces = tuple(
                Piece(index[piece.sentence], piece.start, piece.end) for piece in parse_address(address)
            )
            self.spans[name] = Span(name, MENTION, pieces)
        if kind != IDENTITY and self.spans[name].label != ANAPHOR:
            self.spans[name] = self.spans[name]._replace(label=role)
        return name


def with_entities(document: Document) -> Document:
    """Identity links within the text give way to entities, which join those that were there."""
    spans = document.span_by_id

    def closes(link: Relation) -> bool:
        return link.kind == IDENTITY and link.source in spans and link.target in spans

    closed = list(filter(closes, document.relations))
    if not closed:
        return document
    known = (pair for mentions in document.entities().values() for pair in pairwise(span.id for span in mentions))
    groups = closure([*known, *((link.source, link.target) for link in closed)])
    names: dict[str, str] = {}
    for group in {members[0]: members for members in groups.values()}.values():
        name = next((spans[member].entity for member in group if spans[member].entity), f"of_{group[0]}")
        names.update(dict.fromkeys(group, name))
    return replace(
        document,
        spans=tuple(span._replace(entity=names.get(span.id, span.entity)) for span in document.spans),
        relations=tuple(link for link in document.relations if not closes(link)),
    )
