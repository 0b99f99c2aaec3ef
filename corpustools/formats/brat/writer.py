"""Writing brat. An entity is an equivalence line of the type `Equiv`, and a score is a note."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from ...model.document import Document, Relation, Span
from ...model.offsets import Layout
from ...model.relations import EQUIVALENCE, SCORE
from . import addresses, names
from .reader import KEPT_LINES


def render(document: Document, alone: bool) -> tuple[str, str, str]:
    layout = Layout.of(document, sentence_lines=True)
    spans = document.linked_spans() if layout.text.strip() else []
    kept = [
        line
        for key in dict.fromkeys(KEPT_LINES.values())
        for line in document.extra.get(key, "").split("\n")
        if line
    ]
    # Ids that brat gave stay, since the kept lines refer to them.
    ids = {span.id: span.id for span in spans if re.fullmatch(r"T\d\S*", span.id)}
    taken = {*ids, *(line.split()[0] for line in kept), *(r.extra.get("brat:_id") for r in document.relations)}
    fresh = {letter: _fresh_ids(letter, taken) for letter in "TRA#"}
    ids |= {span.id: next(fresh["T"]) for span in spans if span.id not in ids}
    lines, untold = [], {}
    for span in spans:
        fragments = _fragments(span, layout)
        lines.append(_span_line(span, ids[span.id], fragments, layout.text))
        if addresses.pieces_at(layout, fragments) != span.pieces:
            untold[addresses.span_key(ids[span.id], fragments)] = span.pieces
    sets: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for relation in document.relations:
        if relation.source not in ids or not (relation.target in ids or relation.exophor):
            continue
        if EQUIVALENCE in relation.extra:
            members = sets[names.spelled(relation.name, relation.extra), relation.extra[EQUIVALENCE]]
            members.update(dict.fromkeys([ids[relation.target], ids[relation.source]]))
        else:
            lines += _relation_lines(relation, ids, fresh)
    for entity, mentions in document.entities().items() if spans else ():
        sets[names.ENTITY, f"entity {entity}"] = dict.fromkeys(ids[span.id] for span in mentions)
    lines += [f"*\t{kind} {' '.join(members)}" for (kind, _), members in sets.items() if len(members) > 1]
    return "".join(line + "\n" for line in lines + kept), layout.text, addresses.render(document, layout, untold)


def _fresh_ids(letter: str, taken: set[str | None]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{letter}{number}") not in taken)


def _fragments(span: Span, layout: Layout) -> addresses.Fragments:
    """A fragment may not hold a line break, so one that does is written as several."""
    fragments = []
    for start, end in map(layout.offsets, span.pieces):
        on_lines = [
            (start + run.start(), start + run.end()) for run in re.finditer(r"[^\r\n]+", layout.text[start:end])
        ]
        fragments += on_lines or [(start, start)]
    return fragments


def _span_line(span: Span, name: str, fragments: addresses.Fragments, whole: str) -> str:
    offsets = ";".join(f"{start} {end}" for start, end in fragments)
    text = " ".join(whole[start:end] for start, end in fragments)
    return f"{name}\t{names.spelled(span.label, span.extra) or names.UNLABELLED} {offsets}\t{text}"


def _relation_lines(relation: Relation, ids: dict[str, str], fresh: dict[str, Iterator[str]]) -> Iterator[str]:
    source, score, kind = ids[relation.source], relation.extra.get(SCORE), relation.name or "link"
    if relation.target not in ids:
        yield f"{next(fresh['A'])}\t{names.outside_name(kind, relation.exophor)} {source} {score or 'yes'}"
        return
    name = relation.extra.get("brat:_id") or next(fresh["R"])
    first, _, second = relation.extra.get("brat:_roles", "Arg1 Arg2").partition(" ")
    yield f"{name}\t{names.spelled(kind, relation.extra)} {first}:{source} {second}:{ids[relation.target]}"
    if score:
        yield f"{next(fresh['#'])}\tAnnotatorNotes {name}\t{names.SCORE_NOTE}{score}"
