"""`links`: a corpus's own relations as a links table."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from .. import notes
from ..corpus import CorpusLike, as_corpus
from ..corpus.addressed import addressed_rows
from ..corpus.retokenisation import originals, retokenised
from ..errors import UsageError
from ..formats.base import Wanted
from ..formats.brat import has_addresses
from ..model.address import SPECIALS
from ..model.bridging import special_antecedent
from ..model.document import Document, Relation, Span
from ..model.relations import ANAPHOR, ARC, EQUIVALENCE, IDENTITY, SCORE, VOCABULARY, usual_kind
from ..tables.cells import parse_number
from ..tables.rows import LINK_COLUMNS, Row, Rows
from .links import usual_spelling


def links(
    corpus: CorpusLike,
    *,
    relations: Collection[str] = (),
    map: Mapping[str, str] | None = None,
    tokens_from: CorpusLike | None = None,
) -> Rows:
    """A corpus's relations, each mention's `identity` with the one before it, and anaphors without an antecedent.

    `relations` picks kinds, after `map` has renamed them. `tokens_from` is the corpus that the files were made
    from, whose addresses the rows then have.
    """
    corpus = as_corpus(corpus)
    known = None if tokens_from is None else originals(corpus, as_corpus(tokens_from))
    if known is None and any(file.format == "brat" and not has_addresses(file.source) for file in corpus.files):
        notes.remark("brat has no tokens: for the addresses of the original corpus, name it with --tokens-from")
    kinds = frozenset(
        usual_spelling(kind) for kind in (relations.split(",") if isinstance(relations, str) else relations)
    )
    listing = _Listing(kinds, checked_map(map), known)
    rows = addressed_rows(corpus, listing, slice(1, 3), Wanted(any_tokens=known is not None))
    return Rows((*LINK_COLUMNS, "relation", "score"), rows)


@dataclass(frozen=True)
class _Listing:
    kinds: frozenset[str]
    names: dict[str, str]
    originals: dict[str, Document] | None

    def __call__(self, document: Document) -> list[Row]:
        if self.originals is not None:
            document = retokenised(document, self.originals)
        found = relation_names(document)
        for name, kind in self.names.items():
            notes.count(f"relations called {name}, which --map makes {kind}", found[name], even_zero=True)
        document = renamed(document, self.names)
        rows = []
        for relation in _relations(document):
            if self.kinds and relation.kind not in self.kinds:
                notes.count(f"links of the kind {relation.kind} left out by --relation")
            elif row := _row(document, relation):
                rows.append((document.span_by_id[relation.source].pieces, row))
        notes.count("links", len(rows), even_zero=True)
        return [row for _, row in sorted(rows, key=lambda item: item[0])]


def _relations(document: Document) -> Iterator[Relation]:
    yield from document.relations
    for mentions in document.entities().values():
        for earlier, later in pairwise(mentions):
            if arc := earlier.extra.get(ARC):
                notes.count(f"arcs labelled {arc} listed as identity, unless --map says otherwise")
            yield Relation(IDENTITY, later.id, earlier.id)
    linked = {relation.source for relation in document.relations}
    for span in document.spans:
        if span.label == ANAPHOR and span.id not in linked:
            yield Relation(usual_kind(document.text(span.pieces)), span.id)


def _row(document: Document, relation: Relation) -> Row | None:
    source, target = (document.span_by_id.get(end) for end in (relation.source, relation.target))
    special = relation.exophor if relation.exophor in SPECIALS else special_antecedent(relation.exophor)
    if source is None or (relation.target and target is None):
        notes.count("dangling links skipped, which validate lists")
    elif relation.exophor and not special:
        notes.count("targets skipped that are neither in the text nor a special antecedent")
    else:
        anaphor, anaphor_text = _shown(document, source)
        antecedent, text = _shown(document, target) if target else (special or "", "")
        return document.id, anaphor, antecedent, anaphor_text, text, relation.kind, _score(relation)
    return None


def _shown(document: Document, span: Span) -> tuple[str, str]:
    widened = any(piece.cut_left > 0 or piece.cut_right > 0 for piece in span.pieces)
    notes.count("spans that start or end inside a token, widened to whole tokens", int(widened))
    return document.address(span.pieces), document.text(span.pieces)


def _score(relation: Relation) -> float | None:
    text = relation.extra.get(SCORE, "")
    score = parse_number(text, decimal_comma=True)
    notes.count("scores left out that are no number", int(bool(text) and score is None))
    return score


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
