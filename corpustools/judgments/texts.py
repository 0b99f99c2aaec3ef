"""What a corpus adds to judgments: the words at their addresses, and its documents' lengths."""

import pyarrow as pa

from ..corpus import Corpus, CorpusLike, as_corpus
from ..corpus.passages import Passages, sentences_of
from ..errors import UsageError
from ..link import links
from ..model.address import parse_address
from ..model.document import Document
from .pile import InputTable


def with_texts(parts: list[InputTable], corpus: Corpus) -> list[InputTable]:
    """Links tables with their texts checked, and with `doc`, the texts and the anaphor's context filled in."""
    if not all(part.has("anaphor") for part in parts):
        raise UsageError("--corpus is for links, which have an anaphor column, and for --layout spans")
    addresses = [(links.anaphors(part.table), links.antecedents(part.table)) for part in parts]
    passages = Passages.find(
        corpus, sentences_of(cell for both in addresses for column in both for cell in column)
    )
    return [_filled(part, passages, *both) for part, both in zip(parts, addresses, strict=True)]


def _filled(part: InputTable, passages: Passages, anaphors: list[str], antecedents: list[str]) -> InputTable:
    table = part.table
    filled = {"anaphor_text": passages.checked_texts(table, "anaphor", anaphors)}
    if table.find("antecedent"):
        filled["antecedent_text"] = passages.checked_texts(table, "antecedent", antecedents)
    contexts = {anaphor: _context(anaphor, passages) for anaphor in set(anaphors)}
    for at, name in enumerate(("doc", "left", "right")):
        filled[name] = [contexts[anaphor][at] for anaphor in anaphors]
    return part.with_columns({name: pa.array(cells, pa.string()) for name, cells in filled.items()})


def _context(anaphor: str, passages: Passages) -> tuple[str, str, str]:
    pieces = parse_address(anaphor)
    first = passages.passage(pieces[0])
    last = passages.passage(pieces[-1])
    return first.doc, first.sentence.text(0, pieces[0].start), last.sentence.text(pieces[-1].end)


def document_lengths(corpus: CorpusLike) -> dict[str, int]:
    """In tokens."""
    return dict(as_corpus(corpus).map(_length))


def _length(document: Document) -> tuple[str, int]:
    return document.id, sum(len(sentence.tokens) for sentence in document.sentences)
