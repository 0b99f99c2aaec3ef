"""Writing CoNLL-U."""

import re
from collections.abc import Iterator

from ...model.document import Document, Sentence, Token, clean_id
from ...model.offsets import BEFORE
from ..brackets import Position
from . import misc
from .coreference import coreference_items, entity_fields, position
from .reader import ENTITY_FIELDS, NEWDOC, SENTENCE_ID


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
    if misc.space_before(kept := first.extra.get("conllu:misc", "")):
        return sentence
    column = f"SpacesBefore={misc.escape_spaces(before)}" + f"|{kept}" * bool(kept)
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
        spacing = None if number in in_ranges else misc.spacing_item(token.after, usual)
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
    for key in order.split("|") if order else misc.usual_order([misc.key_of(item) for item in items]):
        if (at := next((at for at, item in enumerate(items) if misc.key_of(item) == key), None)) is not None:
            ordered.append(items.pop(at))
    return "|".join(ordered + items)


def _one_line(text: str) -> str:
    return text if text.isprintable() else re.sub(r"[\t\r\n]", " ", text)
