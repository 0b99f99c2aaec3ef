"""Writing KNP. A document without base phrases gets one for each linked mention and for each other token."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ... import notes
from ...model.bridging import EXOPHORS, base_phrases
from ...model.document import BASE_PHRASE, BUNSETSU, Document, Piece, Relation, Span, Token, sentence_id
from ...model.relations import BRIDGE, IDENTITY
from .reader import DOCUMENT_KEY, SENTENCE_ID, SENTENCE_KEY, comment_of, document_id, own_sentence_id

_KINDS = {BRIDGE: "ノ", IDENTITY: "="}
_EXOPHORS = {special: name for name, special in EXOPHORS.items()}
_UNANALYSED = "未定義語 15 その他 1 * 0 * 0 NIL"


def adapt(document: Document) -> Document:
    """KNP's own names. A link that the document has under that name already is not doubled."""
    present = {link[:4] for link in document.relations}
    relations = []
    for link in document.relations:
        named = link._replace(
            kind=_KINDS.get(link.kind, link.kind), exophor=_EXOPHORS.get(link.exophor, link.exophor)
        )
        if named == link or named[:4] not in present:
            relations.append(named)
        else:
            notes.count("links that the corpus has already")
    return replace(document, relations=tuple(relations))


def render(document: Document, alone: bool) -> tuple[str]:
    ids = _sentence_ids(document, alone)
    phrases = _phrases(document)
    tags = _tags(document, phrases, ids)
    starts = defaultdict(list)
    for span in sorted(phrases, key=lambda span: span.kind != BUNSETSU):
        starts[span.pieces[0][:2]].append(
            _phrase_line(span, tags[span.pieces] if span.kind == BASE_PHRASE else [])
        )
    lines = []
    for index, (sentence, sid) in enumerate(zip(document.sentences, ids, strict=True)):
        comment = comment_of(sentence)
        if comment is None:
            comment = f"# S-ID:{sid}"
        elif sid != own_sentence_id(sentence) or not (alone or SENTENCE_ID.search(comment)):
            comment = f"# S-ID:{sid}{SENTENCE_ID.sub('', comment) if SENTENCE_ID.match(comment) else ''}"
        comment = _with_own_ids(comment, sid, document, index, alone)
        lines += [comment] if comment else []
        for at, token in enumerate(sentence.tokens):
            lines += [*starts[index, at], _morpheme_line(token)]
            lines += token.extra.get("knp:homographs", "").split("\n")[:-1]
        lines.append("EOS")
    return ("".join(line + "\n" for line in lines),)


def _with_own_ids(comment: str, sid: str, document: Document, index: int, alone: bool) -> str:
    """The comment with the ids that a reader would not get from its S-ID."""
    own, name = SENTENCE_ID.search(comment), document.sentences[index].id
    items = "" if sentence_id(own[1] if own else "", document.id, index + 1) == name else SENTENCE_KEY + name
    if not own:
        return _with_own_ids(f"# S-ID:{sid}\n{comment}".strip(), sid, document, index, alone) if items else comment
    if (document_id(own[1], document.id if index else "") or (alone and document.id)) != document.id:
        items = DOCUMENT_KEY + document.id + items
    return comment[: own.end()] + items + comment[own.end() :]


def _sentence_ids(document: Document, alone: bool) -> list[str]:
    """The sentences' own, if a reader would tell the document from them; else `DOC-N`."""
    own = [own_sentence_id(sentence) for sentence in document.sentences]
    named = (document_id(sid, document.id if at else "") or (alone and document.id) for at, sid in enumerate(own))
    unnamed = alone and all(
        (said := comment_of(s)) is not None and not SENTENCE_ID.search(said) for s in document.sentences
    )
    # rhoknp knows no S-ID with a dot or the like, so only one that came from KNP may have it.
    readable = all(comment_of(s) is not None or re.fullmatch(r"[\w-]+", s.id) for s in document.sentences)
    if unnamed or (readable and all(name == document.id for name in named)):
        return own
    return [f"{document.id}-{number}" for number in range(1, len(own) + 1)]


def _phrases(document: Document) -> list[Span]:
    if base_phrases(document) or (document.tagset == "juman" and not document.relations):
        return [span for span in document.spans if span.kind in (BUNSETSU, BASE_PHRASE)]
    ends = {end for relation in document.relations for end in (relation.source, relation.target)}
    linked = (span.pieces[0] for span in document.spans if span.id in ends and len(span.pieces) == 1)
    ends_by_start = {piece[:2]: piece.end for piece in sorted(linked, reverse=True) if piece.start < piece.end}
    phrases = []
    for index, sentence in enumerate(document.sentences):
        at = 0
        while at < len(sentence.tokens):
            piece = Piece(index, at, at := ends_by_start.get((index, at), at + 1))
            phrases += [
                Span("", kind, (piece,), extra={"knp:dependency": "-1D"}) for kind in (BUNSETSU, BASE_PHRASE)
            ]
    return phrases


def _tags(document: Document, phrases: list[Span], ids: list[str]) -> dict[tuple[Piece, ...], list[str]]:
    """The `<rel>` tags of each base phrase."""
    counts: dict[int, int] = defaultdict(int)
    places = {}
    for span in sorted((span for span in phrases if span.kind == BASE_PHRASE), key=lambda span: span.pieces):
        sentence = span.pieces[0].sentence
        places[span.pieces] = (ids[sentence], str(counts[sentence]))
        counts[sentence] += 1
    tags: dict[tuple[Piece, ...], list[str]] = defaultdict(list)
    for relation in document.relations:
        if source := document.span_by_id.get(relation.source):
            tags[source.pieces] += _tag(document, relation, places)
    return tags


def _tag(
    document: Document, relation: Relation, places: dict[tuple[Piece, ...], tuple[str, str]]
) -> Iterator[str]:
    mode = f' mode="{relation.extra["knp:mode"]}"' if "knp:mode" in relation.extra else ""
    name = relation.kind if relation.kind in _KINDS.values() else relation.name  # other readers know no ノ:part
    start = f'<rel type="{_plain(name).replace(" ", "_")}"{mode} target='
    target = document.span_by_id.get(relation.target)
    if relation.exophor:
        yield f'{start}"{relation.exophor if document.tagset == "juman" else _plain(relation.exophor)}"/>'
    elif target and target.pieces in places:
        sid, index = places[target.pieces]
        text = relation.extra.get("knp:_target") or _plain(document.text(target.pieces))
        yield f'{start}"{text}" sid="{sid}" id="{index}"/>'
    elif not target and "knp:_target" in relation.extra and "#" in relation.target:  # dangling, as it was read
        sid, _, index = relation.target.rpartition("#")
        yield f'{start}"{relation.extra["knp:_target"]}" sid="{sid}" id="{index}"/>'


def _plain(text: str) -> str:
    return re.sub(r"\s", " ", text.translate(str.maketrans('<>"', "＜＞”"))) or "_"


def _phrase_line(span: Span, tags: list[str]) -> str:
    features, at = span.extra.get("knp:features", ""), int(span.extra.get("knp:_rels_at", 0))
    parts = ("*" if span.kind == BUNSETSU else "+", span.extra.get("knp:dependency"))
    return " ".join(filter(None, (*parts, features[:at] + "".join(tags) + features[at:])))


def _morpheme_line(token: Token) -> str:
    form = _field(token.form)
    words = f"{form} {_field(token.extra.get('knp:reading', token.form))} {_field(token.lemma or token.form)}"
    parts = (token.extra.get("knp:_spelling", words), token.extra.get("knp:analysis", _UNANALYSED))
    return " ".join(filter(None, (*parts, token.extra.get("knp:features"))))


def _field(text: str) -> str:
    return {" ": r"\␣", "\t": r"\t"}.get(text) or re.sub(r"[ \t\r\n]", "_", text) or "_"
