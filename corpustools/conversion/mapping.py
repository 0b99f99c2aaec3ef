"""From a project's own relation names to the fixed vocabulary, and from identity links to entities."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, pairwise

from ..errors import UsageError
from ..model.document import Document, Relation
from ..model.relations import ARC, EQUIVALENCE, IDENTITY, VOCABULARY, closure

_SPELLINGS = {kind.replace("-", ""): kind for kind in VOCABULARY}


def usual_spelling(kind: str) -> str:
    """`split-antecedent` for `Split antecedent`; any name outside the vocabulary as it is."""
    return _SPELLINGS.get("".join(filter(str.isalpha, kind.lower())), kind)


def checked_map(names: Mapping[str, str] | None) -> dict[str, str]:
    if isinstance(names, str):
        raise UsageError('map takes a dict, such as {"Coref": "identity"}')
    checked = {own: usual_spelling(kind) for own, kind in (names or {}).items()}
    if strays := [kind for kind in checked.values() if kind not in VOCABULARY]:
        raise UsageError(f"--map turns a name into one of {', '.join(VOCABULARY)}, not into {strays[0]!r}")
    return checked


def relation_names(document: Document) -> Counter[str]:
    """The names that `--map` can take: of relations, and of the arcs of chains."""
    arcs = (span.extra[ARC] for span in document.spans if ARC in span.extra)
    return Counter(chain((link.kind for link in document.relations), arcs))


def _cut_chains(document: Document, names: Mapping[str, str]) -> Document:
    """An arc of a chain whose label means something else than identity becomes a link between two entities."""
    spans, links = dict(document.span_by_id), []
    for entity, mentions in document.entities().items():
        part = entity
        for earlier, later in pairwise(mentions):
            if (kind := names.get(earlier.extra.get(ARC, ""), IDENTITY)) != IDENTITY:
                links.append(Relation(kind, later.id, earlier.id))
                spans[earlier.id] = spans[earlier.id]._replace(extra={**earlier.extra, ARC: ""})
                part = f"{entity}_{len(links)}"
            spans[later.id] = later._replace(entity=part)
    return replace(document, spans=tuple(spans.values()), relations=(*document.relations, *links))


def renamed(document: Document, names: Mapping[str, str]) -> Document:
    """A set of equivalent spans that gets another meaning becomes plain links."""
    if not names:
        return document
    relations = tuple(
        link._replace(kind=names[link.kind], extra={k: v for k, v in link.extra.items() if k != EQUIVALENCE})
        if link.kind in names
        else link
        for link in document.relations
    )
    return _cut_chains(replace(document, relations=relations), names)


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
