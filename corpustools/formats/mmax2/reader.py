"""Reading MMAX2: words as tokens, markables as spans, and pointers as relations."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from ...files import Source
from ...model.document import MARKABLE, MENTION, Document, Piece, Relation, Span, Token, clean_id, make_sentence
from ..base import Chunk, Wanted
from ..segmenting import sentence_ends
from .project import Element, elements_of, project_files

_POINTER = re.compile(r"(?:([^:;]+):)?(markable_[^:;]+)")


def recognise(source: Source, head: str) -> bool:
    return source.suffix == ".mmax"


def is_companion(source: Source) -> bool:
    return source.suffix in (".xml", ".dtd", ".xsl")


def split(source: Source) -> Iterator[Chunk]:
    yield Chunk(source, clean_id(source.stem), None)


def read(chunk: Chunk, wanted: Wanted) -> Document:
    word_file, level_files = project_files(chunk)
    words = [element for element in elements_of(word_file) if element.name == "word"]
    index = _word_index(words)
    levels = {name: [e for e in elements_of(file) if e.name == "markable"] for name, file in level_files.items()}
    marked = [e for name in list(levels) if name.lower() in ("sentence", "sentences") for e in levels.pop(name)]
    bounds = {edge for element in marked for run in _ranges(element, index) for edge in (run.start, run.stop)}
    ends = sorted((bounds | {len(words)}) - {0}) if marked else sentence_ends([word.text for word in words])
    extents = [range(start, end) for start, end in pairwise([0, *ends])]
    sentences = tuple(
        make_sentence(f"{chunk.id}.{number}", (_token(words[at]) for at in extent))
        for number, extent in enumerate(extents, 1)
    )
    places = [(number, at - extent.start) for number, extent in enumerate(extents) for at in extent]
    spans, relations = _annotations(levels, index, places)
    return Document(
        chunk.id, sentences, _typed(spans, relations, levels), tuple(relations), path=chunk.source.name
    )


def _word_index(words: list[Element]) -> dict[str, int]:
    index: dict[str, int] = {}
    for at, word in enumerate(words):
        if index.setdefault(word.attributes.get("id", ""), at) != at:
            raise word.error(f"two words have the id {word.attributes.get('id')!r}")
    return index


def _annotations(
    levels: dict[str, list[Element]], index: dict[str, int], places: list[tuple[int, int]]
) -> tuple[list[Span], list[Relation]]:
    """`places` has each word's sentence, and its number there."""
    spans: dict[str, Span] = {}
    relations: list[Relation] = []
    for level, elements in levels.items():
        set_key = _set_attribute(elements)
        for element in elements:
            span, pointers = _markable(level, element, _pieces(_ranges(element, index), places), set_key)
            if spans.setdefault(span.id, span) is not span:
                raise element.error(f"two markables have the id {span.id!r}")
            relations += pointers
    return list(spans.values()), relations


def _typed(spans: list[Span], relations: list[Relation], levels: Iterable[str]) -> tuple[Span, ...]:
    """The levels that are about anaphora hold the mentions; where none is, all do. A span's label is its level."""
    linked = {end for link in relations for end in (link.source, link.target)}
    anaphoric = {span.label for span in spans if span.entity or span.id in linked}
    anaphoric |= {level for level in levels if "coref" in level.lower()}
    return tuple(
        span if span.label in anaphoric or not anaphoric else span._replace(kind=MARKABLE) for span in spans
    )


def _set_attribute(markables: list[Element]) -> str:
    """Of a level's attributes with values `set_N`, the one that is named for coreference, else the most used."""
    used = Counter(
        key for e in markables for key, value in e.attributes.items() if re.fullmatch(r"set_\d+", value)
    )
    return max(sorted(used), key=lambda key: ("coref" in key.lower(), used[key]), default="")


def _token(word: Element) -> Token:
    extra = {f"mmax2:{key}": value for key, value in word.attributes.items() if key not in ("id", "pos", "lemma")}
    return Token(word.text, " ", word.attributes.get("pos", ""), word.attributes.get("lemma", ""), extra=extra)


def _ranges(markable: Element, index: dict[str, int]) -> list[range]:
    """`word_1..word_4,word_7`: a range includes its end."""
    ranges = []
    for part in markable.attributes.get("span", "").split(","):
        first, _, last = part.strip().partition("..")
        if first not in index or (last or first) not in index or index[last or first] < index[first]:
            raise markable.error(f"the span {part[:60]!r} is no range of the file's words")
        ranges.append(range(index[first], index[last or first] + 1))
    return ranges


def _pieces(ranges: list[range], places: list[tuple[int, int]]) -> tuple[Piece, ...]:
    covered = [places[at] for at in sorted({at for run in ranges for at in run})]
    groups = (
        list(group) for _, group in groupby(enumerate(covered), lambda item: (item[1][0], item[1][1] - item[0]))
    )
    return tuple(Piece(*group[0][1], group[-1][1][1] + 1) for group in groups)


def _markable(
    level: str, element: Element, pieces: tuple[Piece, ...], set_key: str
) -> tuple[Span, list[Relation]]:
    """An attribute whose values are markables is a relation."""
    name, entity, extra, relations = f"{level}:{element.attributes.get('id')}", "", {}, []
    for key, value in element.attributes.items():
        if key in ("id", "span", "mmax_level") or value in ("", "empty"):
            continue
        pointers = [match for part in value.split(";") if (match := _POINTER.fullmatch(part.strip()))]
        if len(pointers) == value.count(";") + 1:
            relations += [Relation(key, name, f"{pointer[1] or level}:{pointer[2]}") for pointer in pointers]
        elif key == set_key:
            entity = f"{level}:{value}"
        else:
            extra[f"mmax2:{key}"] = value
    return Span(name, MENTION, pieces, level, entity, extra), relations
