"""KNP, the format of the Kyoto corpora, and Juman++ output, which is KNP without phrases.

rhoknp parses the morphemes and the sentence ids. It is given one line at a time and no features: so an error has a
line, no entity enters its global state, and its pattern for features, which takes exponential time on a line that
is cut off, never runs.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from .. import notes
from ..errors import place
from ..files import Source
from ..model.bridging import EXOPHORS, base_phrases
from ..model.document import (
    BASE_PHRASE,
    BUNSETSU,
    Document,
    Fault,
    Piece,
    Relation,
    Sentence,
    Span,
    Token,
    clean_id,
    make_sentence,
    sentence_id,
)
from ..model.relations import BRIDGE, IDENTITY
from .base import Chunk, Format, Wanted, Writer, bare_lines, concatenate

_PHRASE = re.compile(r"([*+])(?: ((?:-1|\d+)[DPAI]))?(?: (<.*>))?")
_TAGS = r"[^ ]+ \d+ [^ ]+ \d+ [^ ]+ \d+ [^ ]+ \d+"
_MORPHEME = re.compile(rf'(?>(.{{5,}}? ({_TAGS}(?: NIL| "[^"]*")?))(?=$| <))(?: (<.*>))?')
# A target may hold quotation marks and angle brackets.
_REL = re.compile(
    r'<rel type="(?P<type>\S+?)"(?: mode="(?P<mode>\S+?)")? target="(?P<target>(?:(?!" sid=|<rel ).)+?)"'
    r'(?: sid="(?P<sid>(?:(?!<rel ).)*?)" id="(?P<id>\d{1,9})")?/>'
)
# rhoknp's time grows with the square of an id's length, and of the number of spaces in a form.
_LONGEST_ID, _MOST_SPACES = 500, 500
_SENTENCE_ID = re.compile(r"# ?S-ID: ?([^ \t\n]*)")
# Our own items after an S-ID, for the ids that it cannot spell.
_DOCUMENT_KEY, _SENTENCE_KEY = " DOC-ID:", " SENT-ID:"
_OWN_IDS = re.compile(rf"(?:{_DOCUMENT_KEY}(\S+))?(?:{_SENTENCE_KEY}(\S+))?")


def recognise(source: Source, head: str) -> bool:
    return source.suffix in (".knp", ".juman", ".jumanpp") or bool(re.match(r"\s*(# S-ID:|\* -?\d+[DPAI])", head))


def split(source: Source) -> Iterator[Chunk]:
    lines: list[str] = []
    first, name = 1, ""
    for number, line in bare_lines(source):
        if own := _SENTENCE_ID.match(line):
            document = _own_ids(line)[0] or _document_id(own[1], name) or source.stem
            if name and document != name:
                yield _chunk(source, name, lines, first)
                lines, first = [], number
            name = document
        lines.append(line)
    yield _chunk(source, name or source.stem, lines, first)


def _chunk(source: Source, name: str, lines: list[str], first: int) -> Chunk:
    text = "\n".join(lines)
    return Chunk(source, clean_id(name), text, first, 4 * len(text))


def _document_id(sid: str, current: str) -> str:
    from rhoknp import Sentence as Parsed

    if current and sid.startswith(current) and re.fullmatch(r"-\d+-0\d", sid[len(current) :]):
        return current  # a parenthesis split off its sentence
    for pattern in (Parsed.SID_PAT_KWDLC, Parsed.SID_PAT_WAC, Parsed.SID_PAT):
        if len(sid) <= _LONGEST_ID and (match := pattern.match(sid)):
            return match["did"]
    return sid.rpartition("-")[0]


def _own_ids(comment: str) -> tuple[str, str, str]:
    """The document's id and the sentence's, where they stand after the S-ID, and the comment without them."""
    if (sid := _SENTENCE_ID.search(comment)) and (own := _OWN_IDS.match(comment, sid.end())):
        return own[1] or "", own[2] or "", comment[: own.start()] + comment[own.end() :]
    return "", "", comment


def _comment_of(sentence: Sentence) -> str | None:
    return sentence.extra.get("knp:comment", sentence.extra.get("knp:_comment"))


def _own_sentence_id(sentence: Sentence) -> str:
    """The S-ID by which a `<rel>` names the sentence."""
    own = _SENTENCE_ID.search(_comment_of(sentence) or "")
    return own[1] if own else sentence.id


@dataclass
class _OpenSentence:
    line: int
    comments: list[str] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    phrases: list[tuple[re.Match[str], int, int]] = field(default_factory=list)  # with first token and line


def read(chunk: Chunk, wanted: Wanted) -> Document:
    sentences: list[Sentence] = []
    spans: list[Span] = []
    tags: list[tuple[re.Match[str], Span]] = []
    for index, block in enumerate(_sentences(chunk)):
        _, name, comment = _own_ids("\n".join(block.comments))
        own = _SENTENCE_ID.search(comment)
        name = name or sentence_id(own[1] if own else "", chunk.id, index + 1)
        key = "knp:comment" if _SENTENCE_ID.sub("", comment).strip() else "knp:_comment"
        sentences.append(make_sentence(name, block.tokens, {key: comment}, block.line))
        for span, rels in _phrases(chunk, block, index, len(spans)):
            spans.append(span)
            tags.extend((rel, span) for rel in rels)
    if not sentences:
        raise chunk.error("the file holds no KNP sentence")
    relations = _relations(tags, sentences, spans)
    first: dict[str, Sentence] = {}
    faults = tuple(
        Fault(f"the sentence id {s.id!r} is also that of {place(chunk.source.name, first[s.id].line)}", s.line)
        for s in sentences
        if first.setdefault(s.id, s) is not s
    )
    return Document(chunk.id, tuple(sentences), tuple(spans), relations, "juman", {}, chunk.source.name, faults)


def _sentences(chunk: Chunk) -> Iterator[_OpenSentence]:
    block, number = None, chunk.line
    for number, line in enumerate(chunk.data.split("\n"), chunk.line):
        if not (bare := line.rstrip(" \t")):
            continue
        block = block or _OpenSentence(number)
        if bare.rstrip() == "EOS":
            yield block
            block = None
        elif phrase := _PHRASE.fullmatch(bare):
            block.phrases.append((phrase, len(block.tokens), number))
        elif line.startswith("@ ") and block.tokens and _is_homograph(bare, block.tokens[-1]):
            last = block.tokens[-1]
            homographs = last.extra.get("knp:homographs", "") + line + "\n"
            block.tokens[-1] = last._replace(extra={**last.extra, "knp:homographs": homographs})
        elif token := _token(bare):
            block.tokens.append(token)
        elif line.startswith("#"):
            if block.tokens or block.phrases:
                raise chunk.error("the sentence before this line has no EOS", number)
            block.comments.append(line)
        else:
            raise chunk.error(f"this is no KNP line: {line[:60]!r}", number)
    if block:
        raise chunk.error("the last sentence has no EOS; is the file cut off?", number)


def _is_homograph(line: str, token: Token) -> bool:
    other = _token(line[2:])
    return other is not None and other.form == token.form


@lru_cache(maxsize=10_000)
def _token(line: str) -> Token | None:
    match = _MORPHEME.fullmatch(line)
    token = _morpheme(match[1], match[2]) if match else None
    if token and match and match[3]:
        return token._replace(extra={**token.extra, "knp:features": match[3]})
    return token


@lru_cache(maxsize=30_000)
def _morpheme(line: str, analysis: str) -> Token | None:
    from rhoknp import Morpheme

    if line.count(" ") - analysis.count(" ") > _MOST_SPACES:
        return None
    try:
        parsed = Morpheme.from_jumanpp(line)
    except (ValueError, AssertionError):
        return None
    extra = {"knp:reading": parsed.reading, "knp:analysis": analysis}
    if line != f"{parsed.text} {parsed.reading} {parsed.lemma} {analysis}":
        extra["knp:_spelling"] = line.removesuffix(f" {analysis}")
    tag = parsed.pos if parsed.subpos == "*" else f"{parsed.pos}-{parsed.subpos}"
    return Token(parsed.text, "", tag, parsed.lemma, extra=extra)


def _phrases(
    chunk: Chunk, block: _OpenSentence, sentence: int, before: int
) -> Iterator[tuple[Span, list[re.Match[str]]]]:
    """The bunsetsu and base phrases of a sentence, each with its `<rel>` tags."""
    if block.phrases and [(match[1], start) for match, start, _ in block.phrases[:2]] != [("*", 0), ("+", 0)]:
        raise chunk.error("a sentence must start with a * line and a + line", block.phrases[0][2])
    base_starts = {start for match, start, _ in block.phrases if match[1] == "+"}
    for at, ((match, start, line), end) in enumerate(zip(block.phrases, _ends(block), strict=True)):
        mark, dependency, features = match.groups("")
        if end == start or start not in base_starts:
            raise chunk.error("this phrase has no morpheme, or no + line", line)
        rels = list(_REL.finditer(features)) if features else []
        rest = _outside(rels, features) if rels else features
        if "<rel " in rest:
            raise chunk.error(
                'malformed <rel>: it takes type, mode, target, sid and id="NUMBER", so ordered', line
            )
        extra = {"knp:dependency": dependency} if dependency else {}
        if rest:
            extra["knp:features"] = rest
        if rels and rels[0].start():
            extra["knp:_rels_at"] = str(rels[0].start())
        kind = BASE_PHRASE if mark == "+" else BUNSETSU
        yield Span(f"p{before + at}", kind, (Piece(sentence, start, end),), "", "", extra, line=line), rels


def _ends(block: _OpenSentence) -> list[int]:
    """Where each phrase ends.

    A base phrase ends where any next phrase starts, and a bunsetsu where the next bunsetsu does.
    """
    ends, next_any, next_bunsetsu = [], len(block.tokens), len(block.tokens)
    for match, start, _ in reversed(block.phrases):
        ends.append(next_any if match[1] == "+" else next_bunsetsu)
        next_any, next_bunsetsu = start, next_bunsetsu if match[1] == "+" else start
    return ends[::-1]


def _outside(matches: list[re.Match[str]], text: str) -> str:
    rest, at = [], 0
    for match in matches:
        rest.append(text[at : match.start()])
        at = match.end()
    return "".join(rest) + text[at:]


def _relations(
    tags: list[tuple[re.Match[str], Span]], sentences: list[Sentence], spans: list[Span]
) -> tuple[Relation, ...]:
    """The relations of the `<rel>` tags. A target that does not exist stays as a dangling id, `SID#INDEX`."""
    phrases: list[list[str]] = [[] for _ in sentences]
    for span in spans:
        if span.kind == BASE_PHRASE:
            phrases[span.pieces[0].sentence].append(span.id)
    own_ids = [_own_sentence_id(sentence) for sentence in sentences]
    by_id = dict(zip(own_ids, phrases, strict=True))
    relations = []
    for tag, span in tags:
        extra = {"knp:mode": tag["mode"]} if tag["mode"] else {}
        if tag["sid"] is None:
            relations.append(Relation(tag["type"], span.id, "", tag["target"], extra, line=span.line))
            continue
        here, index = span.pieces[0].sentence, int(tag["id"])
        targets = phrases[here] if tag["sid"] in ("", own_ids[here]) else by_id.get(tag["sid"], [])
        target = targets[index] if index < len(targets) else f"{tag['sid']}#{index}"
        extra["knp:_target"] = tag["target"]
        relations.append(Relation(tag["type"], span.id, target, "", extra, line=span.line))
    return tuple(link.named(link.kind) if ":" in link.kind else link for link in relations)


_KINDS = {BRIDGE: "ノ", IDENTITY: "="}
_EXOPHORS = {special: name for name, special in EXOPHORS.items()}
_UNANALYSED = "未定義語 15 その他 1 * 0 * 0 NIL"


def with_modes_in_names(document: Document) -> Document:
    """For a format without modes: `=` with the mode OR is called `=_OR`, so that it cannot pass for identity."""
    relations = (
        link._replace(kind=f"{link.kind}_{link.extra['knp:mode']}")
        if link.is_alternative and link.kind.startswith("=")
        else link
        for link in document.relations
    )
    return replace(document, relations=tuple(relations))


def adapt(document: Document) -> Document:
    """The document with KNP's names for its links. One that it has under that name already is not doubled."""
    present = {link[:4] for link in document.relations}
    relations = []
    for link in document.relations:
        if alternative := re.fullmatch("(=.*)_(OR|？)", link.kind):
            link = link._replace(kind=alternative[1], extra={**link.extra, "knp:mode": alternative[2]})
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
    phrases = _written_phrases(document)
    tags = _tags(document, phrases, ids)
    starts = defaultdict(list)
    for span in sorted(phrases, key=lambda span: span.kind != BUNSETSU):
        starts[span.pieces[0][:2]].append(
            _phrase_line(span, tags[span.pieces] if span.kind == BASE_PHRASE else [])
        )
    lines = []
    for index, (sentence, sid) in enumerate(zip(document.sentences, ids, strict=True)):
        comment = _comment_of(sentence)
        if comment is None:
            comment = f"# S-ID:{sid}"
        elif sid != _own_sentence_id(sentence) or not (alone or _SENTENCE_ID.search(comment)):
            comment = f"# S-ID:{sid}{_SENTENCE_ID.sub('', comment) if _SENTENCE_ID.match(comment) else ''}"
        comment = _with_own_ids(comment, sid, document, index, alone)
        lines += [comment] if comment else []
        for at, token in enumerate(sentence.tokens):
            lines += [*starts[index, at], _morpheme_line(token)]
            lines += token.extra.get("knp:homographs", "").split("\n")[:-1]
        lines.append("EOS")
    return ("".join(line + "\n" for line in lines),)


def _with_own_ids(comment: str, sid: str, document: Document, index: int, alone: bool) -> str:
    """The comment with the ids that a reader would not get from its S-ID."""
    own, name = _SENTENCE_ID.search(comment), document.sentences[index].id
    items = "" if sentence_id(own[1] if own else "", document.id, index + 1) == name else _SENTENCE_KEY + name
    if not own:
        return _with_own_ids(f"# S-ID:{sid}\n{comment}".strip(), sid, document, index, alone) if items else comment
    if (_document_id(own[1], document.id if index else "") or (alone and document.id)) != document.id:
        items = _DOCUMENT_KEY + document.id + items
    return comment[: own.end()] + items + comment[own.end() :]


def _sentence_ids(document: Document, alone: bool) -> list[str]:
    """The sentences' own, if a reader would tell the document from them; else `DOC-N`."""
    own = [_own_sentence_id(sentence) for sentence in document.sentences]
    named = (_document_id(sid, document.id if at else "") or (alone and document.id) for at, sid in enumerate(own))
    unnamed = alone and all(
        (said := _comment_of(s)) is not None and not _SENTENCE_ID.search(said) for s in document.sentences
    )
    # rhoknp knows no S-ID with a dot or the like, so only one that came from KNP may have it.
    readable = all(_comment_of(s) is not None or re.fullmatch(r"[\w-]+", s.id) for s in document.sentences)
    if unnamed or (readable and all(name == document.id for name in named)):
        return own
    return [f"{document.id}-{number}" for number in range(1, len(own) + 1)]


def _written_phrases(document: Document) -> list[Span]:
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


FORMAT = Format(
    recognise,
    split,
    read,
    writer=Writer(
        (".knp",),
        "tokens with lemma and JUMAN's tags; base phrases and bunsetsu; any relation from a base phrase",
        render,
        concatenate,
        adapt,
        holds_modes=True,
        holds_entities=False,
    ),
)
