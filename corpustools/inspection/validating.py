"""`validate`: every fault of a corpus or of a links table, each with its file and line."""

from collections.abc import Iterator
from functools import partial

from ..corpus import Corpus, CorpusLike, Inputs, as_corpus, sort_inputs
from ..corpus.passages import WINDOW
from ..errors import InputError, UsageError, place
from ..model.document import Document
from ..model.heads import in_cycle
from ..model.relations import SENSE_ANAPHOR
from ..tables.sources import read_table
from .table_faults import outside_window, table_faults


def validate(inputs: Inputs, *, corpus: CorpusLike | None = None, window: int | None = None) -> list[InputError]:
    """The faults of a corpus, or of links tables, which `corpus` lets be checked in full.

    An antecedent of *one* must lie in its sentence or the two before it; `window` sets that number for all links.
    """
    if window is not None and window < 0:
        raise UsageError("the window is a number of sentences, 0 or more")
    named = sort_inputs(inputs, has_corpus=corpus is not None)
    if isinstance(named, Corpus):
        return _corpus_faults(named, window)
    return table_faults(
        [read_table(table) for table in named], None if corpus is None else as_corpus(corpus), window
    )


def _corpus_faults(corpus: Corpus, window: int | None) -> list[InputError]:
    faults: list[InputError] = []
    seen: dict[str, tuple[str, int]] = {}
    for found, path, sentences in corpus.map(partial(_document_faults, window), on_fault=faults.append):
        faults += found
        for name, line in sentences:
            if name in seen:
                faults.append(
                    InputError(f"the sentence id {name!r} is also that of {place(*seen[name])}", path, line)
                )
            seen.setdefault(name, (path, line))
    order = {file.source.name: at for at, file in enumerate(corpus.files)}
    return sorted(
        {str(fault): fault for fault in faults}.values(),
        key=lambda fault: (order.get(fault.path or "", len(order)), fault.line or 0),
    )


def _document_faults(
    window: int | None, document: Document
) -> tuple[list[InputError], str, list[tuple[str, int]]]:
    """Also the sentence ids that could come again: one of the form `DOC.n` can do so only in this document."""
    repeats = len(document.sentence_index) < len(document.sentences)
    ids = [(s.id, s.line) for s in document.sentences if repeats or not s.id.startswith(f"{document.id}.")]
    faults = (*_link_faults(document, window), *_cycles(document))
    return [InputError(cause, document.path, line) for cause, line in faults], document.path, ids


def _cycles(document: Document) -> Iterator[tuple[str, int]]:
    for sentence in document.sentences:
        if (at := in_cycle(sentence.tokens)) is not None:
            word = f"word {at + 1} of {sentence.id} ({sentence.tokens[at].form[:40]!r})"
            yield f"the heads of {word} lead back to it, and not to the root", sentence.line


def _link_faults(document: Document, window: int | None) -> Iterator[tuple[str, int]]:
    for relation in document.relations:
        source, target = (document.span_by_id.get(end) for end in (relation.source, relation.target))
        if source is None or (target is None and not relation.exophor):
            missing = relation.source if source is None else relation.target
            yield f"a dangling {relation.kind} link: there is no {missing or 'target'}", relation.line
        elif target and (window is not None or relation.kind == SENSE_ANAPHOR):
            distance = source.pieces[0].sentence - target.pieces[0].sentence
            if cause := outside_window(distance, WINDOW if window is None else window):
                yield cause, relation.line
