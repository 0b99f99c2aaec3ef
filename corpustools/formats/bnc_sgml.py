"""The BNC's SGML editions, whose tokens are never closed: `<w AT0>the <w NN1>cat<c PUN>.`"""

import html
import re
from collections.abc import Iterator

from .. import notes
from ..files import Source
from ..model.document import Document, Token, clean_id, make_sentence
from .base import Chunk, Format, Wanted, bare_lines

_TAG = re.compile(r"<!--.*?(-->|\Z)|<(/?[A-Za-z][\w.]*+)([^<>]*+)>", re.DOTALL)
_ROOT = re.compile(r"""<bncDoc\b(?:[^<>]*?\sid=["']?([^\s"'>]+))?""", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:\w+|#\w{1,8}\b);?")
_NUMBER = re.compile(r"""\bn=["']?([^\s"'>]+)""")
_OWN_ENTITIES = {"&bquo;": "‘", "&equo;": "’", "&ft;": "′", "&ins;": "″", "&ast;": "*"}


def recognise(source: Source, head: str) -> bool:
    return head.lstrip().startswith("<") and bool(re.search(r"<w [A-Z0-9-]{3,7}>|<bncDoc id=[^\"']", head))


def split(source: Source) -> Iterator[Chunk]:
    """Each `<bncDoc>` but the first starts a document, also inside a line."""
    parts: list[str] = []
    first, has_root = 1, False
    for number, line in bare_lines(source):
        start = 0
        for root in _ROOT.finditer(line):
            if has_root:
                yield _chunk(source, [*parts, line[start : root.start()]], first)
                parts, first, start = [], number, root.start()
            has_root = True
        parts.append(line[start:])
    yield _chunk(source, parts, first)


def _chunk(source: Source, lines: list[str], first: int) -> Chunk:
    text = "\n".join(lines)
    root = _ROOT.search(text)
    return Chunk(source, clean_id((root and root[1]) or source.stem), text, first, len(text))


def read(chunk: Chunk, wanted: Wanted) -> Document:
    text: str = chunk.data.rstrip()
    if not text or (_ROOT.search(text) and "</bncdoc>" not in text[-1000:].lower()):
        raise chunk.error("</bncDoc> is missing; is the file cut off?", chunk.line + text.count("\n"))
    sentences: list[tuple[str, int, list[list[str]]]] = []
    word: list[str] | None = None  # a token's tag, then its text, which markup such as <hi> may interrupt
    for name, attributes, following, line in _tags(chunk, text):
        if name == "s":
            number = _NUMBER.search(attributes)
            sentences.append((f"{chunk.id}.{number[1] if number else len(sentences) + 1}", line, []))
            word = None
        elif name in ("w", "c") and sentences:
            sentences[-1][2].append(word := [attributes.strip()])
        elif name in ("w", "c"):
            notes.count("tokens outside any sentence skipped")
        if word and (len(word) == 1 or not word[-1][-1:].isspace()):
            word.append(following)
    made = [make_sentence(name, map(_token, words), line=line) for name, line, words in sentences]
    return Document(chunk.id, tuple(made), tagset="c5", path=chunk.source.name)


def _tags(chunk: Chunk, text: str) -> Iterator[tuple[str, str, str, int]]:
    """Each tag's name in lower case (a comment has none), its attributes, the text after it, and its line."""
    tags, line, counted = _TAG.finditer(text), chunk.line, 0
    tag = next(tags, None)
    while tag:
        line, counted = line + text.count("\n", counted, tag.start()), tag.start()
        if tag[1] == "":
            raise chunk.error("this comment is never closed", line)
        after = next(tags, None)
        yield (tag[2] or "").lower(), tag[3] or "", text[tag.end() : after.start() if after else None], line
        tag = after


def _token(word: list[str]) -> Token:
    spelled = _ENTITY.sub(_character, "".join(word[1:]))
    return Token(" ".join(spelled.split()), " " if spelled[-1:].isspace() else "", word[0])


def _character(entity: re.Match[str]) -> str:
    return _OWN_ENTITIES.get(entity[0]) or html.unescape(entity[0])


FORMAT = Format(recognise, split, read, small_file=1 << 25)
