"""CoNLL-U, with the coreference of CorefUD."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..files import Source
from ..model.document import BEFORE, NO_EXTRA, ROOT, Document, Extra, Fault, Sentence, Token, clean_id, sentence_id
from .base import Chunk, Format, Wanted, Writer, bare_lines, concatenate
from .conll2012 import Position
from .corefud import (
    DEFAULT_FIELDS,
    Marks,
    coreference_items,
    entity_fields,
    file_wide_ids,
    position,
    read_coreference,
)

COREFERENCE_KEYS = ("Entity", "Bridge", "SplitAnte", "SenseAnte")
_COREFERENCE = re.compile(rf"(?<![^|])({'|'.join(COREFERENCE_KEYS)})(?![^=|])=?([^|]*)")
_ESCAPES = {" ": "s", "\t": "t", "\r": "r", "\n": "n", "|": "p", "\\": "\\"}
_UNESCAPES = {letter: character for character, letter in _ESCAPES.items()}


def take_coreference(text: str) -> tuple[dict[str, str], str]:
    """The coreference items' values by key, and the column without those values, which then often repeats."""
    parts = _COREFERENCE.split(text)
    if len(parts) == 1:
        return {}, text
    values = dict(zip(parts[1::3], parts[2::3], strict=True))
    del parts[2::3]
    return values, "".join(parts)


class Column(NamedTuple):
    """`rest` is all but the coreference items; `extra` is what the token's own fields cannot say of it."""

    rest: str
    after: str
    extra: Extra


@lru_cache(maxsize=4096)
def read_column(text: str, usual_space: str, in_range: bool) -> Column:
    """`in_range` is for a word of a multiword token, whose spacing the range gives."""
    items = [] if text == "_" else text.split("|")
    keys = list(map(key_of, items))
    rest = [item for key, item in zip(keys, items, strict=True) if key not in COREFERENCE_KEYS]
    after = space_after(items, usual_space)
    derived = None if in_range else spacing_item(after, usual_space)
    extra = {}
    if kept := [item for item in rest if item != derived]:
        extra["conllu:misc"] = "|".join(kept)
    if keys != usual_order(keys):
        extra["conllu:_order"] = "|".join(keys)
    return Column("|".join(rest), after, extra or NO_EXTRA)


def key_of(item: str) -> str:
    return item.partition("=")[0]


def usual_order(keys: list[str]) -> list[str]:
    return sorted(keys, key=str.lower)


def escape_spaces(spaces: str) -> str:
    return "".join("\\" + _ESCAPES.get(character, f"u{ord(character):04X}") for character in spaces)


def unescape_spaces(value: str) -> str:
    def character(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else _UNESCAPES.get(match[2], match[0])

    return re.sub(r"\\(?:u((?![dD][89a-fA-F])[0-9a-fA-F]{4})|(.))", character, value)


def space_after(items: list[str], usual: str) -> str:
    """The whitespace after a token; `usual` is a space, or a line break at the sentence's end."""
    for item in items:
        if item.startswith("SpacesAfter="):
            return unescape_spaces(item.partition("=")[2])
    return "" if "SpaceAfter=No" in items else usual


def space_before(column: str) -> str:
    """The whitespace before a token, which only a document's first needs to state."""
    stated = (item for item in column.split("|") if key_of(item) == "SpacesBefore")
    return unescape_spaces(next(stated, "").partition("=")[2])


def spacing_item(after: str, usual: str) -> str | None:
    """The inverse of `space_after`."""
    if after == usual:
        return None
    return f"SpacesAfter={escape_spaces(after)}" if after else "SpaceAfter=No"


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
    if sentences[0].tokens and (before := space_before(sentences[0].tokens[0].extra.get("conllu:misc", ""))):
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
        coreference, others = take_coreference(cells[9])
        column = read_column(others, "\n" if len(tokens) + 1 == length else " ", in_range)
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


def _token(cells: list[str], column: Column) -> Token:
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
        tokens[end - 1] = last._replace(after=space_after(cells[9].split("|"), last.after))


def render(document: Document, alone: bool) -> tuple[str]:
    items = coreference_items(document)
    blocks: list[str] = []
    for index, sentence in enumerate(document.sentences):
        if sentence.tokens or "conllu:empty_nodes" in sentence.extra:
            comments = _comments(sentence, f"{document.id}.{index + 1}")
            if not blocks:
                comments = _with_header(comments, document, alone, bool(items))
                sentence = _with_space_before(sentence, document.extra.get(BEFORE, ""))
            blocks.append("".join(line + "\n" for line in (*comments, *_lines(sentence, index, items), "")))
    return ("".join(blocks),)


def _comments(sentence: Sentence, implied_id: str) -> list[str]:
    kept = sentence.extra.get("conllu:comments", sentence.extra.get("conllu:_comments"))
    if kept is None:
        return [f"# sent_id = {sentence.id}", f"# text = {_one_line(sentence.text())}"]
    lines = kept.split("\n") if kept else []
    own = next((match[1] for line in lines if (match := SENTENCE_ID.match(line))), "")
    if sentence.id in (implied_id, clean_id(own)):
        return lines
    return [line for line in lines if not SENTENCE_ID.match(line)] + [f"# sent_id = {sentence.id}"]


def _with_header(comments: list[str], document: Document, alone: bool, has_mentions: bool) -> list[str]:
    """The first sentence's comments, naming the document and the fields of `Entity` where they do not yet."""
    named = next((clean_id(m[1] or "") for line in comments if (m := NEWDOC.match(line))), "")
    by_file_name = alone and not named and re.fullmatch(r"[\w.-]+", document.id) and _was_conllu(document)
    if named != document.id and not by_file_name:
        comments = [f"# newdoc id = {document.id}", *(line for line in comments if not NEWDOC.match(line))]
    fields = entity_fields(document)
    if has_mentions and not any((match := ENTITY_FIELDS.match(line)) and match[1] == fields for line in comments):
        comments = [line for line in comments if not ENTITY_FIELDS.match(line)]
        at = next((at + 1 for at, line in enumerate(comments) if NEWDOC.match(line)), 0)
        comments.insert(at, f"# global.Entity = {fields}")
    return comments


def _with_space_before(sentence: Sentence, before: str) -> Sentence:
    if not (before and sentence.tokens):
        return sentence
    first, *rest = sentence.tokens
    if space_before(kept := first.extra.get("conllu:misc", "")):
        return sentence
    column = f"SpacesBefore={escape_spaces(before)}" + f"|{kept}" * bool(kept)
    return sentence._replace(tokens=(first._replace(extra={**first.extra, "conllu:misc": column}), *rest))


def _was_conllu(document: Document) -> bool:
    return any(key.startswith("conllu:") for key in document.sentences[0].extra)


def _lines(sentence: Sentence, index: int, items: dict[Position, dict[str, str]]) -> Iterator[str]:
    rows: list[tuple[Position, list[str]]] = []
    in_ranges: set[int] = set()
    for cells in _kept_lines(sentence, "conllu:multiword_tokens"):
        first, last = map(int, cells[0].split("-"))
        in_ranges.update(range(first, min(last, len(sentence.tokens)) + 1))
        rows.append(((index, first, -1), cells))
    for cells in _kept_lines(sentence, "conllu:empty_nodes"):
        at = position(index, cells[0])
        rows.append((at, [*cells[:9], _misc(cells[9].removeprefix("_"), None, items.get(at, {}), "")]))
    for number, token in enumerate(sentence.tokens, 1):
        usual = "\n" if number == len(sentence.tokens) else " "
        spacing = None if number in in_ranges else spacing_item(token.after, usual)
        rows.append(((index, number, 0), _cells(number, token, spacing, items.get((index, number, 0), {}))))
    return ("\t".join(cells) for _, cells in sorted(rows))


def _kept_lines(sentence: Sentence, key: str) -> list[list[str]]:
    return [line.split("\t") for line in sentence.extra.get(key, "").split("\n") if line]


def _cells(number: int, token: Token, spacing: str | None, coreference: dict[str, str]) -> list[str]:
    head = "" if token.head is None else str(token.head + 1)
    fields = (token.form, token.lemma, token.upos, token.tag, token.features, head, token.deprel)
    rest = _misc(token.extra.get("conllu:misc", ""), spacing, coreference, token.extra.get("conllu:_order", ""))
    return [
        str(number),
        *(_one_line(field) or "_" for field in (*fields, token.extra.get("conllu:deps", ""))),
        rest,
    ]


def _misc(kept: str, spacing: str | None, coreference: dict[str, str], order: str) -> str:
    items = kept.split("|") if kept else []
    if spacing and not any(item == "SpaceAfter=No" or item.startswith("SpacesAfter=") for item in items):
        items.append(spacing)
    items += [f"{key}={value}" for key, value in coreference.items()]
    if len(items) < 2 or not (spacing or coreference):
        return "|".join(items) or "_"
    ordered = []
    for key in order.split("|") if order else usual_order([key_of(item) for item in items]):
        if (at := next((at for at, item in enumerate(items) if key_of(item) == key), None)) is not None:
            ordered.append(items.pop(at))
    return "|".join(ordered + items)


def _one_line(text: str) -> str:
    return text if text.isprintable() else re.sub(r"[\t\r\n]", " ", text)


FORMAT = Format(
    recognise,
    split,
    read,
    writer=Writer(
        (".conllu",),
        "all token fields; mentions, also in pieces; entities; bridge, split-antecedent and sense-anaphor links",
        render,
        concatenate,
        named_relations=False,
        file_wide_ids=file_wide_ids,
    ),
)
