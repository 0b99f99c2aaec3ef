"""What a conversion lost: all that the document has, and the written file, read back, does not."""

import io
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise, zip_longest
from typing import IO

from .. import notes
from ..errors import InputError
from ..files import Source
from ..formats.base import EVERYTHING, Format
from ..model.document import MENTION, Document, Extra, Span, Token, is_layout, runs
from ..model.relations import SCORE

Fact = tuple[str, Hashable]
"""What it is a count of, and what tells it from others of that kind."""

RELATIONS = "relations of the kind "
SUBTYPES = "subtypes of relations"
_TOKEN_FIELDS = {
    "form": "token forms",
    "tag": "tags",
    "lemma": "lemmas",
    "upos": "UPOS tags",
    "features": "morphological features",
    "head": "dependency heads",
    "deprel": "dependency labels",
}


@dataclass(frozen=True)
class _Written(Source):
    """Files that are still in memory, by suffix."""

    contents: Mapping[str, str] = field(default_factory=dict)

    def _opener(self) -> IO[bytes]:
        return io.BytesIO(self.contents[self.suffix].encode())

    def sibling(self, suffix: str) -> Source:
        return replace(self, path=self.stem + suffix)


def losses(document: Document, contents: tuple[str, ...], stem: str, format: Format) -> Counter[str]:
    """Counts by kind. Something that came back changed is lost too."""
    assert format.writer
    suffixes = format.writer.suffixes
    source = _Written(stem + suffixes[0], contents=dict(zip(suffixes, contents, strict=True)))
    if not any(contents):
        return Counter({"documents without tokens": 1})
    try:
        with notes.collect_notes():
            read = [format.read(chunk, EVERYTHING) for chunk in format.split(source)]
        cause = next((fault.cause for back in read for fault in back.faults if fault.fatal), None)
    except InputError as error:
        cause = error.cause
    if cause or len(read) != 1:
        raise document.error(f"{document.id} cannot be written in this format: {cause or 'it splits'}")
    before, after = _Facts(document), _Facts(read[0])
    lost = Counter(before.about_tokens(after))
    for (kind, _), times in (Counter(before.others()) - Counter(after.others())).items():
        lost[kind] += times
    return lost


class _Facts:
    """A place is a token's number in the document."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.firsts = [0, *accumulate(len(sentence.tokens) for sentence in document.sentences)]
        self.tokens = [token for sentence in document.sentences for token in sentence.tokens]

    def place(self, span: Span) -> tuple[int, ...]:
        """Where each unbroken stretch of the span starts and ends."""
        firsts = self.firsts
        return tuple(
            number
            for a, b in runs(span.pieces, self.document.sentences)
            for number in (firsts[a.sentence] + a.start, a.cut_left, firsts[b.sentence] + b.end, b.cut_right)
        )

    def about_tokens(self, other: "_Facts") -> Iterator[str]:
        for at, (token, back) in enumerate(zip_longest(self.tokens, other.tokens[: len(self.tokens)]), 1):
            if back == token:
                continue
            if back is None:
                yield "token boundaries"
                back = Token(token.form, token.after)
            if back.after != token.after and (at < len(self.tokens) or token.after not in ("", "\n")):
                yield "spacing after tokens"
            for name, kind in _TOKEN_FIELDS.items():
                if (value := getattr(token, name)) not in ("", None) and value != getattr(back, name):
                    yield kind
            if token.form != back.form and not token.form:
                yield _TOKEN_FIELDS["form"]
            for key, value in token.extra.items():
                if value and value != back.extra.get(key) and not is_layout(key):
                    yield f"{key} of tokens"

    def others(self) -> Iterator[Fact]:
        document = self.document
        yield "document ids", document.id
        yield from _extras(document.extra, "documents", None)
        for sentence, place in zip(document.sentences, self.firsts, strict=False):
            yield "sentence boundaries" if sentence.tokens else "sentences without tokens", place
            yield "sentence ids", (place, sentence.id)
            yield from _extras(sentence.extra, "sentences", place)
        places = {span.id: self.place(span) for span in document.spans}
        yield from self._about_spans(places)
        for relation in document.relations:
            ends = places.get(relation.source), places.get(relation.target)
            dangling = ends[0] is None or (ends[1] is None and not relation.exophor)
            key = (relation.kind, *ends, relation.exophor)
            kind = "relations to something outside the text" if relation.exophor else RELATIONS + relation.kind
            yield "dangling relations" if dangling else kind, key
            if relation.subtype:
                yield SUBTYPES, (key, relation.subtype)
            yield from _extras(relation.extra, "relations", key)

    def _about_spans(self, places: dict[str, tuple[int, ...]]) -> Iterator[Fact]:
        for span in self.document.spans:
            place = places[span.id]
            yield "mentions" if span.kind == MENTION else f"{span.kind.replace('_', ' ')} spans", place
            if span.label:
                yield "labels of mentions", (place, span.label)
            yield from _extras(span.extra, "spans", place)
        for mentions in self.document.entities().values():
            chain = sorted(places[span.id] for span in mentions)
            yield from (("coreference links", pair) for pair in pairwise(chain))


def _extras(extra: Extra, owner: str, place: Hashable) -> Iterator[Fact]:
    for key, value in extra.items():
        if value and not is_layout(key):
            kind = "scores" if key == SCORE else f"{key} of {owner}"
            yield from ((kind, (place, line)) for line in value.split("\n") if line)
