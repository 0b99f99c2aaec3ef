"""Bridging labels: the experts' of the Kyoto corpora between base phrases, and CorefUD's between mentions."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from .. import notes
from .address import OTHER_OBJECT, OTHER_PERSON, READER, WRITER
from .document import BASE_PHRASE, Document, Piece, Span
from .heads import head_of
from .relations import BRIDGE, closure

FUNCTION_WORDS = ("特殊", "助詞", "判定詞", "助動詞")
"""How the tags of signs, particles, the copula and auxiliaries start."""
GRADES = {"ノ": "essential", "ノ？": "ambiguous", "修飾": "optional"}
EXOPHORS = {"著者": WRITER, "読者": READER, "不特定:人": OTHER_PERSON, "不特定:物": OTHER_OBJECT}
_DIGITS = "0123456789０１２３４５６７８９"


class Label(NamedTuple):
    """`anaphor` is a span's id. `antecedent` is one too, or a special antecedent, first spelled `exophor`."""

    anaphor: str
    antecedent: str
    relation: str
    exophor: str = ""

    @property
    def grade(self) -> str:
        return "essential" if self.relation == BRIDGE else GRADES[self.relation.removesuffix("≒")]


def base_phrases(document: Document) -> list[Span]:
    return [span for span in document.spans if span.kind == BASE_PHRASE]


def noun_of(document: Document, name: str) -> tuple[Piece, ...]:
    """Where the noun of the span with this id lies: a base phrase is one as a whole, a mention in its head."""
    span = document.span_by_id[name]
    return span.pieces if span.kind == BASE_PHRASE else (head_of(document, span.pieces),)


def bridging_labels(document: Document, *, coreferent: bool = False) -> list[Label]:
    """The document's own labels. `coreferent` extends each to the other mentions of its antecedent."""
    if base_phrases(document):
        labels = list(_expert_labels(document))
        return list(_with_coreferents(document, labels)) if coreferent else labels
    labels = list(_bridge_links(document))
    return list(_with_other_mentions(document, labels)) if coreferent else labels


def special_antecedent(exophor: str) -> str | None:
    """`[Other:Person]` for `不特定:人` and `不特定:人１`; `None` for `不特定:状況`."""
    return EXOPHORS.get(exophor.rstrip(_DIGITS))


def _expert_labels(document: Document) -> Iterator[Label]:
    """Each bridging label in the order of the file. Those that link to nothing usable are counted."""
    for relation in document.relations:
        if relation.kind.removesuffix("≒") not in GRADES:
            continue
        if not relation.target:
            if special := special_antecedent(relation.exophor):
                yield Label(relation.source, special, relation.kind, relation.exophor)
            else:
                notes.count("targets skipped that are neither in the text nor a special antecedent")
        elif relation.target == relation.source:
            notes.count("links from a phrase to itself skipped")
        elif relation.target not in document.span_by_id:
            notes.count("links skipped whose target is not in the document")
        else:
            yield Label(relation.source, relation.target, relation.kind)


def _with_coreferents(document: Document, labels: list[Label]) -> Iterator[Label]:
    """Each label, then the same for every mention of its antecedent's entity: with 私 = 著者, for both.

    Only sure identity counts: no `≒`, and no alternative marked OR or `？`.
    """
    identical = [
        (relation.source, relation.target or _entity(relation.exophor, str(number)))
        for number, relation in enumerate(document.relations)
        if relation.kind.startswith("=")
        and not relation.kind.endswith("≒")
        and relation.extra.get("knp:mode") not in ("OR", "？")
    ]
    entities = closure(identical)
    for label in labels:
        yield label
        for node in entities.get(_entity(label.exophor, "") if label.exophor else label.antecedent, ()):
            mention = node if node in document.span_by_id else special_antecedent(node.partition(" ")[0])
            if mention and mention not in (label.anaphor, label.antecedent):
                yield label._replace(antecedent=mention)


def _entity(exophor: str, occurrence: str) -> str:
    """The writer, the reader and a numbered referent are one entity a document; any other is new each time."""
    name = exophor.rstrip(_DIGITS)
    if number := exophor[len(name) :]:
        return f"{name} {unicodedata.normalize('NFKC', number).lstrip('0')}"
    return name if name in ("著者", "読者") else f"{name} at {occurrence}"


def _bridge_links(document: Document) -> Iterator[Label]:
    """The reader has pointed each at the nearest earlier mention of the antecedent's entity."""
    for relation in (relation for relation in document.relations if relation.kind == BRIDGE):
        label = Label(relation.source, relation.target, BRIDGE)
        if not all(name in document.span_by_id for name in label[:2]):
            notes.count("links skipped with an end that is not in the document")
        elif not _joins_two_words(document, label):
            notes.count("links skipped whose mentions share their head, or have no word")
        else:
            yield label


def _with_other_mentions(document: Document, labels: list[Label]) -> Iterator[Label]:
    entities = document.entities()
    for label in labels:
        yield label
        for mention in entities.get(document.span_by_id[label.antecedent].entity, ()):
            if _joins_two_words(document, other := label._replace(antecedent=mention.id)):
                yield other


def _joins_two_words(document: Document, label: Label) -> bool:
    heads = {noun_of(document, name)[0] for name in label[:2]}
    return len(heads) == 2 and all(head.start < head.end for head in heads)
