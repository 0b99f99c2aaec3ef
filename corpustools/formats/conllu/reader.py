"""Reading CoNLL-U: documents, sentences and tokens."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...files import Source
from ...model.document import ROOT, Document, Fault, Sentence, Token, clean_id, sentence_id
from ...model.offsets import BEFORE
from ..base import Chunk, Wanted, bare_lines
from . import misc
from .mentions import DEFAULT_FIELDS, Marks, read_coreference

NEWDOC = re.compile(r"#\s*newdoc(?:[\s_]+id\b\s*=?(.*)|\s*)$")
ENTITY_FIELDS = re.compile(r"#\s*global\.Entity\s*=\s*(\S+)")
SENTENCE_ID = re.compile(r"#\s*sent_id\b\s*=?(.*)")
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_RANGE = re.compile(r"[0-9]{1,9}-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]{1,9}\.[0-9]{1,9}")


def recognise(source: Source, head: str) -> bool:
    if source.suffix == ".conllu" or re.match(r"\s*#\s*(newdoc|sent_id|global\.)", head):
        return True
    first_token = r"(?:#(?! ?begin document).*\n|\s*\n)*+1(-\d+)?(\t[^\t\n]+){9}[\t ]*\n"
    return bool(re.match(first_token, head.replace("\r", "\n")))


def split(source: Source) -> Iterator[Chunk]:
    """A document starts with the comments among which `# newdoc` stands."""
    lines: list[str] = []
    first, count, block_start, own, fields, has_tokens = 1, 0, 0, "", "", False

    def chunk(body: list[str], *, alone: bool) -> Chunk:
        text = "\n".join(body)
        name = own or (source.stem if alone else f"{source.stem}-{count + 1}")
        return Chunk(source, clean_id(name), (text, fields), first, len(text))

    for _, line in bare_lines(source):
        if line.startswith("#"):
            if newdoc := NEWDOC.match(line):
                if has_tokens:
                    yield chunk(lines[:block_start], alone=False)
                    lines, first, count = lines[block_start:], first + block_start, count + 1
                    block_start, has_tokens = 0, False
                own = (newdoc[1] or "").strip()
            elif declared := ENTITY_FIELDS.match(line):
                fields = declared[1]  # holds for the rest of the file
        else:
            block_start, has_tokens = len(lines) + 1, has_tokens or bool(line.strip())
        lines.append(line)
    yield chunk(lines, alone=not count)


class _Block(NamedTuple):
    """A sentence's comments, and its other lines as (line number, ten fields)."""

    line: int
    comments: list[str]
    rows: list[tuple[int, list[str]]]


def read(chunk: Chunk, wanted: Wanted) -> Document:
    text, fields = chunk.data
    sentences: list[Sentence] = []
    marks: list[Marks] = []
    faults: list[Fault] = []
    for index, block in enumerate(_blocks(chunk, text)):
        own = next((match[1] for line in block.comments if (match := SENTENCE_ID.match(line))), "")
        name = sentence_id(own, chunk.id, index + 1)
        length = _checked_length(chunk, block)
        faults += _stray_heads(block, length)
        faults += _other_text(block) if wanted.everything else ()
        if _is_wanted(block, name, wanted):
            sentences.append(_sentence(block, name, index, length, marks))
        else:
            sentences.append(Sentence(name, (), line=block.line))
    if not sentences:
        raise chunk.error("the file holds no CoNLL-U sentence")
    if not wanted.everything:
        return Document(chunk.id, tuple(sentences), path=chunk.source.name, faults=tuple(faults))
    spans, relations = read_coreference(chunk, marks, (fields or DEFAULT_FIELDS).split("-"), sentences, faults)
    extra = {"conllu:_entity_fields": fields or DEFAULT_FIELDS} if fields or spans else {}
    if sentences[0].tokens and (before := misc.space_before(sentences[0].tokens[0].extra.get("conllu:misc", ""))):
        extra[BEFORE] = before
    return Document(chunk.id, tuple(sentences), spans, relations, "", extra, chunk.source.name, tuple(faults))


def _blocks(chunk: Chunk, text: str) -> Iterator[_Block]:
    block, number = None, chunk.line
    for number, line in enumerate(text.split("\n"), chunk.line):
        if line.strip():
            block = block or _Block(number, [], [])
            if line[0] == "#":
                if block.rows:
                    raise chunk.error("a comment inside a sentence; is an empty line missing?", number)
                block.comments.append(line)
                continue
            cells = line.rstrip("\t ").split("\t")
            if len(cells) != 10:
                raise chunk.error(f"{len(cells)} columns where CoNLL-U has 10, separated by tabs", number)
            block.rows.append((number, cells))
        elif block and block.rows:
            yield block
            block = None
    if block:
        if _is_cut_off(block):
            raise chunk.error("the last sentence is incomplete; is the file cut off?", number)
        yield block


def _is_cut_off(block: _Block) -> bool:
    """Whether a sentence that no empty line ends stops short of its own `# text`."""
    stated = "".join("".join(match[1].split()) for line in block.comments if (match := _TEXT.match(line)))
    words = "".join("".join(cells[1].split()) for _, cells in block.rows if cells[0].isdecimal())
    return not block.rows or (stated != words and stated.startswith(words))


def _checked_length(chunk: Chunk, block: _Block) -> int:
    """The number of words, whose IDs must count from 1."""
    count, ranges = 0, []
    for number, cells in block.rows:
        if cells[0] == str(count + 1):
            count += 1
        elif words := _RANGE.fullmatch(cells[0]):
            ranges.append((number, words))
        elif not _EMPTY_NODE.fullmatch(cells[0]):
            raise chunk.error(f"the ID {cells[0]!r} stands where {count + 1} should", number)
    for number, words in ranges:
        if int(words[1]) > count:
            raise chunk.error(f"the range {words[0]} goes past the sentence's {count} words", number)
    return count


@lru_cache(maxsize=128)
def _possible_heads(length: int) -> frozenset[str]:
    return frozenset({"_", *map(str, range(length + 1))})


def _stray_heads(block: _Block, length: int) -> Iterator[Fault]:
    """Each is also blanked, so that reading can go on."""
    known = _possible_heads(length)
    for number, cells in block.rows:
        if cells[6] not in known:
            yield Fault(f"the HEAD {cells[6]!r} is not among the sentence's {length} words", number)
            cells[6] = "_"


def _other_text(block: _Block) -> Iterator[Fault]:
    stated = next((match[1] for line in block.comments if (match := _TEXT.match(line))), None)
    surface, covered = [], 0
    for _, cells in block.rows if stated is not None else ():
        if cells[0].isdecimal():
            if not covered or int(cells[0]) > covered:
                surface.append(cells[1])
        elif words := _RANGE.fullmatch(cells[0]):
            surface.append(cells[1])
            covered = int(words[1])
    if stated is not None and "".join(stated.split()) != "".join("".join(surface).split()):
        yield Fault("the sentence's # text does not match its tokens", block.line, fatal=False)


def _is_wanted(block: _Block, name: str, wanted: Wanted) -> bool:
    if wanted.words is not None:
        return not wanted.words.isdisjoint(cells[1].lower() for _, cells in block.rows)
    return wanted.sentences is None or name in wanted.sentences


def _sentence(block: _Block, name: str, index: int, length: int, marks: list[Marks]) -> Sentence:
    """Also adds the sentence's coreference items to `marks`."""
    tokens: list[Token] = []
    ranges: list[tuple[int, int, list[str]]] = []
    other_lines: dict[str, list[str]] = {}
    for number, cells in block.rows:
        if "-" in cells[0]:
            ranges.append((len(tokens), int(cells[0].partition("-")[2]), cells))
            other_lines.setdefault("conllu:multiword_tokens", []).append("\t".join(cells))
            continue
        in_range = bool(ranges) and len(tokens) < ranges[-1][1]
        coreference, others = misc.take_coreference(cells[9])
        column = misc.read_column(others, "\n" if len(tokens) + 1 == length else " ", in_range)
        if coreference:
            marks.append(Marks(index, len(tokens), cells[0], number, coreference))
        if "." in cells[0]:
            other_lines.setdefault("conllu:empty_nodes", []).append("\t".join([*cells[:9], column.rest or "_"]))
        else:
            tokens.append(_token(cells, column))
    for start, end, cells in ranges:
        _space_multiword_token(tokens, start, end, cells)
    extra = {key: "\n".join(lines) for key, lines in other_lines.items()}
    patterns = (NEWDOC, ENTITY_FIELDS, SENTENCE_ID, _TEXT)
    only_usual = all(any(pattern.match(line) for pattern in patterns) for line in block.comments)
    extra["conllu:_comments" if only_usual else "conllu:comments"] = "\n".join(block.comments)
    return Sentence(name, tuple(tokens), extra, block.line)


def _token(cells: list[str], column: misc.Column) -> Token:
    _, form, lemma, upos, tag, features, head, deprel, deps, _ = cells
    return Token(
        form,
        column.after,
        "" if tag == "_" else tag,
        "" if lemma == "_" else lemma,
        "" if upos == "_" else upos,
        "" if features == "_" else features,
        None if head == "_" else int(head) - 1 if head != "0" else ROOT,
        "" if deprel == "_" else deprel,
        column.extra if deps in ("_", "") else {"conllu:deps": deps, **column.extra},
    )


def _space_multiword_token(tokens: list[Token], start: int, end: int, cells: list[str]) -> None:
    """*do* and *n't* touch, *für* and *das* for *fürs* do not; the range says what follows the last word."""
    if "".join(token.form for token in tokens[start:end]) == cells[1]:
        tokens[start : end - 1] = [token._replace(after="") for token in tokens[start : end - 1]]
    if start < end:
        last = tokens[end - 1]
        tokens[end - 1] = last._replace(after=misc.space_after(cells[9].split("|"), last.after))
