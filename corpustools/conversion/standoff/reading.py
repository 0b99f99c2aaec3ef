"""`standoff read` and `standoff check`."""

import os
from collections.abc import Iterable, Iterator

from ... import notes
from ...corpus import CorpusLike, as_corpus
from ...corpus.passages import Passages
from ...errors import InputError
from ...files import PathLike, Source
from ...tables.rows import LINK_COLUMNS, Row, Rows
from .faults import doubts, errors
from .syntax import Convention, StandoffFile, parse

_NAMED_DOUBTS = 3


def read_standoff(
    files: PathLike | Iterable[PathLike],
    *,
    corpus: CorpusLike | None = None,
    base: int = 0,
    inclusive: bool = False,
    encoding: str | None = None,
) -> Rows:
    """ANA/ANT files as a links table. With `corpus`, each span is checked, and `doc` and the texts are filled in.

    Offsets count from `base`; with `inclusive`, the end is the span's last token.
    """
    convention = Convention(base, inclusive)
    parsed, passages = _load(files, corpus, encoding)
    for file in parsed:
        _check(file, convention, passages)
        notes.count("anaphors read", len(file.entries), even_zero=True)
    anaphors = [{entry.anaphor[:3] for entry in file.entries} for file in parsed]
    if sum(map(len, anaphors)) > len(set().union(*anaphors)):
        notes.remark("these files share anaphors; if each is one annotator's, give them to agree or aggregate")
    return Rows(LINK_COLUMNS, [row for file in parsed for row in _rows(file, convention, passages)])


def check_standoff(
    files: PathLike | Iterable[PathLike],
    corpus: CorpusLike,
    *,
    base: int = 0,
    inclusive: bool = False,
    encoding: str | None = None,
) -> list[InputError]:
    """Every fault of ANA/ANT files, each with its `path`, `line` and `cause`."""
    convention = Convention(base, inclusive)
    parsed, passages = _load(files, corpus, encoding)
    faults = []
    for file in parsed:
        notes.count("anaphors checked", len(file.entries), even_zero=True)
        found = [*errors(file, convention, passages), *doubts(file, convention, passages)]
        faults += sorted(found, key=lambda fault: fault.line or 0)
    return faults


class ParsedStandoff:
    """One file, for a step that reads the corpus for itself."""

    def __init__(self, source: Source, base: int, inclusive: bool) -> None:
        self.convention = Convention(base, inclusive)
        self.file = parse(source)

    def addresses(self) -> list[str]:
        """Not checked yet. One that cannot be stands as the start of its sentence."""
        spans = map(self.convention.address, self.file.lines())
        return [str(span if 0 <= span.start <= span.end else span._replace(start=0, end=0)) for span in spans]

    def links(self, passages: Passages | None) -> Rows:
        if passages:
            _keep_read(self.file, passages)
        _check(self.file, self.convention, passages)
        return Rows(LINK_COLUMNS, list(_rows(self.file, self.convention, passages)))


def _load(
    files: PathLike | Iterable[PathLike], corpus: CorpusLike | None, encoding: str | None
) -> tuple[list[StandoffFile], Passages | None]:
    paths = [files] if isinstance(files, str | os.PathLike) else files
    parsed = [parse(Source(os.fspath(path), encoding)) for path in paths]
    if corpus is None:
        return parsed, None
    passages = Passages.find(as_corpus(corpus), (line.sentence for file in parsed for line in file.lines()))
    for file in parsed:
        _keep_read(file, passages)
    return parsed, passages


def _keep_read(file: StandoffFile, passages: Passages) -> None:
    read = [entry for entry in file.entries if passages.was_read(entry.anaphor.sentence)]
    notes.count("anaphors left out, their document not being read", len(file.entries) - len(read))
    file.entries[:] = read


def _check(file: StandoffFile, convention: Convention, passages: Passages | None) -> None:
    if found := errors(file, convention, passages):
        more = f" (standoff check lists all {len(found)} faults)" if len(found) > 1 else ""
        raise InputError(found[0].cause + more, file.name, found[0].line)
    doubtful = list(doubts(file, convention, passages))
    for doubt in doubtful[:_NAMED_DOUBTS]:
        notes.remark(f"doubtful: {doubt}")
    notes.count("doubtful lines, which standoff check lists", len(doubtful))


def _rows(file: StandoffFile, convention: Convention, passages: Passages | None) -> Iterator[Row]:
    for entry in file.entries:
        anaphor = convention.address(entry.anaphor)
        doc, anaphor_text = (passages.passage(anaphor).doc, passages.text([anaphor])) if passages else ("", "")
        for antecedent in map(convention.address, entry.antecedents):
            yield doc, str(anaphor), str(antecedent), anaphor_text, passages.text([antecedent]) if passages else ""
        if not entry.antecedents:
            yield doc, str(anaphor), "", anaphor_text, ""
