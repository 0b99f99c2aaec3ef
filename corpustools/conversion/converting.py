"""`convert`: from any corpus through the model to another format, saying what that cannot hold."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from .. import notes
from ..corpus import Corpus, CorpusLike, as_corpus
from ..corpus.retokenisation import originals, retokenised
from ..errors import CheckFailed, UsageError
from ..files import PathLike, Source
from ..formats import FORMAT_NAMES, get_format
from ..formats.base import Wanted, Writer
from ..guard import guarded
from ..link.extraction import checked_map, relation_names, renamed
from ..link.insertion import Additions, with_entities
from ..model.document import Document
from ..model.relations import VOCABULARY
from ..outputs import is_folder
from ..tables.reading import TableLike, read_table
from .destinations import file_stem, write_file, write_folder
from .losses import RELATIONS, losses


@guarded
def convert(
    corpus: CorpusLike,
    output: PathLike | None,
    *,
    to: str | None = None,
    links: TableLike | None = None,
    min_score: float | None = None,
    top: bool = False,
    map: Mapping[str, str] | None = None,
    tokens_from: CorpusLike | None = None,
    strict: bool = False,
    overwrite: bool = False,
) -> dict[str, int]:
    """Write a corpus in the format `to`, and return what that could not hold, by kind and count.

    `output` is a file, or a folder for a file a document. `links` are added to the corpus, chosen by `min_score`
    or `top` where they have scores. `map` gives relation names their meaning. `tokens_from` is the corpus that
    the files were made from. With `strict`, any loss raises `CheckFailed`, and nothing is written.
    """
    corpus, format = as_corpus(corpus), _target_format(to, output)
    if links is None and (top or min_score is not None):
        raise UsageError("--min-score and --top choose among the rows of --links")
    conversion = _Conversion(
        format,
        is_folder(output),
        "" if output is None else str(Path(output).absolute()),
        corpus.columns,
        checked_map(map),
        None if links is None else Additions.of(read_table(links), min_score, top),
        None if tokens_from is None else originals(corpus, as_corpus(tokens_from)),
    )
    lost: Counter[str] = Counter()
    documents = _accounted(corpus, conversion, lost, strict)
    if output is not None and conversion.is_folder:
        write_folder(documents, conversion.writer, output)
    else:
        write_file(documents, conversion.writer, output)
    return dict(lost)


def list_formats() -> dict[str, str]:
    """What each format holds when it is written; empty for one that is only read."""
    return {name: writer.holds if (writer := get_format(name).writer) else "" for name in sorted(FORMAT_NAMES)}


def _target_format(to: str | None, output: PathLike | None) -> str:
    writers = {name: writer for name in sorted(FORMAT_NAMES) if (writer := get_format(name).writer)}
    suffix = Source(os.fspath(output)).suffix if output else ""
    name = to.lower() if to else next((name for name in writers if writers[name].suffixes[0] == suffix), None)
    if name not in writers or (not to and suffix == ".tsv"):
        raise UsageError(f"--to takes a format that can be written: {', '.join(writers)}")
    return name


class _Converted(NamedTuple):
    """`linked` are the sentences that took links, and `mapped` the names of `--map` that the document has."""

    id: str
    contents: tuple[Any, ...]
    lost: Counter[str]
    linked: list[str]
    mapped: set[str]
    file_wide_ids: set[str]


@dataclass(frozen=True)
class _Conversion:
    format: str
    is_folder: bool
    output: str
    columns: tuple[str, ...]
    names: dict[str, str]
    additions: Additions | None
    originals: dict[str, Document] | None

    @property
    def writer(self) -> Writer:
        writer = get_format(self.format).writer
        assert writer
        return writer

    def _is_named_after(self, document: Document) -> bool:
        """Whether the document gets a file of its own, whose path tells its id."""
        writer, path = self.writer, Path(self.output)
        if self.is_folder:
            path /= file_stem(document.id) + writer.suffixes[0]
        elif writer.join or not self.output:
            return False
        return writer.implied_id(Source(str(path))) == document.id

    def __call__(self, document: Document) -> _Converted:
        writer = self.writer
        if self.originals is not None:
            document = retokenised(document, self.originals)
        if self.additions:
            document = self.additions.added_to(document)
        mapped = relation_names(document).keys() & self.names.keys()
        document = renamed(document, self.names)
        if writer.holds_entities and (self.names or not writer.named_relations):
            document = with_entities(document)
        if self.columns and writer.columns_key:
            document = replace(document, extra={**document.extra, writer.columns_key: ",".join(self.columns)})
        document = writer.adapt(document)
        alone = self._is_named_after(document)
        try:
            contents = writer.render(document, alone)
        except (ValueError, LookupError) as error:  # a stored corpus may have been edited
            cause = f"{document.id} has something in an extra field that {self.format} cannot use ({error})"
            raise document.error(cause) from error
        stem = file_stem(document.id) if alone else "all"
        return _Converted(
            document.id,
            contents,
            Counter() if writer.lossless else losses(document, contents, stem, get_format(self.format)),
            self.additions.sentences_in(document) if self.additions else [],
            mapped,
            writer.file_wide_ids(document) if writer.file_wide_ids and not self.is_folder else set(),
        )


def _accounted(
    corpus: Corpus, conversion: _Conversion, lost: Counter[str], strict: bool
) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """The converted documents. What can only be known after the last is raised then, before the output is kept."""
    additions, linked, unused = conversion.additions, set[str](), set(conversion.names)
    taken: set[str] = set()
    for converted in corpus.map(conversion, Wanted(any_tokens=conversion.originals is not None)):
        if shared := converted.file_wide_ids & taken:
            lost["entities kept apart, as documents of one file share their ids (write a folder)"] += len(shared)
        taken |= converted.file_wide_ids
        for sentence in converted.linked:
            if additions and sentence in linked:
                raise additions.error(sentence, f"two sentences have the id {sentence}, so the address fits both")
            linked.add(sentence)
        lost.update(converted.lost)
        unused -= converted.mapped
        yield converted.id, converted.contents
    if additions:
        additions.account_for_rest(linked, may_be_missing=corpus.left_out)
    if unused:
        notes.remark(
            f"no relation is called {' or '.join(sorted(unused))}, as --map has it; stats lists the names"
        )
    _report(lost, conversion, strict)


def _report(lost: Counter[str], conversion: _Conversion, strict: bool) -> None:
    for kind, number in sorted(lost.items()):
        notes.count(f"not held by {conversion.format}: {kind}", number)
    kinds = {kind.removeprefix(RELATIONS) for kind in lost if kind.startswith(RELATIONS)}
    if not conversion.writer.named_relations and kinds - set(VOCABULARY):
        notes.remark("--map NAME=identity says what a relation means, so that it can be kept; see convert --list")
    if strict and lost:
        listed = ", ".join(f"{kind} ({number:,})" for kind, number in lost.most_common(3))
        raise CheckFailed(
            f"{conversion.format} cannot hold {listed}{', ...' * (len(lost) > 3)}; nothing was written"
        )
