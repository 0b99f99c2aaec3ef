"""The step: files in, one CoNLL-U stream out."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import cast

from .. import notes
from ..corpus import Corpus, CorpusLike
from ..corpus.workers import run_in_order
from ..errors import InputError, UsageError
from ..files import PathLike, Source, note_inputs
from ..formats import get_format
from ..formats.base import Writer
from ..guard import guarded
from ..model.document import Document
from ..outputs import open_output
from .raw import tagged_text
from .retagging import retagged
from .taggers import get_tagger
from .texts import read_raw, text_files


@guarded
def tag(
    texts: CorpusLike,
    output: PathLike | None,
    *,
    tagger: str = "nltk",
    lines: bool = False,
    retag: bool = False,
    encoding: str | None = None,
    jobs: int | None = 1,
    overwrite: bool = False,
) -> None:
    """Write raw English text as CoNLL-U with Penn tags, universal tags and character offsets.

    `texts` are files, or folders of `.txt` files; each file is a document. `tagger` is `nltk` or `spacy`. With
    `lines`, no sentence goes on past the end of a line. With `retag`, `texts` is a corpus, whose ids and tokens
    are kept and whose annotations are dropped; a `Corpus` brings its own `encoding` and `jobs`.
    """
    if lines and retag:
        raise UsageError("--lines is for raw text; --retag keeps the corpus's sentences")
    if isinstance(texts, Corpus):
        if not retag:
            raise UsageError("a Corpus is no raw text; retag=True tags its tokens afresh")
        corpus = texts
    else:
        corpus = Corpus(texts, encoding=encoding, jobs=jobs)
    get_tagger(tagger := tagger.lower())  # so that a missing model is reported before any input is awaited
    if retag:
        _write(corpus.map(partial(_retag, tagger)), output)
    else:
        files = text_files(corpus.sources)
        note_inputs(lambda: (file.path for file in files.values()))
        _write(_tag_files(files, tagger, lines, corpus.jobs), output)


def _write(documents: Iterable[str], output: PathLike | None) -> None:
    filled = filter(None, documents)
    if (first := next(filled, None)) is None:
        raise InputError("there is no text to tag: the input is empty")
    with open_output(output) as stream:
        for document in chain([first], filled):
            stream.write(document.encode())


def _tag_files(files: dict[str, Source], tagger: str, lines: bool, jobs: int) -> Iterator[str]:
    results = run_in_order(partial(_tag_file, tagger, lines), files.items(), jobs)
    for done, (conllu, said) in enumerate(results, 1):
        said.pass_on()
        notes.progress(done, len(files))
        yield conllu


def _tag_file(tagger: str, lines: bool, file: tuple[str, Source]) -> tuple[str, notes.Notes]:
    name, source = file
    with notes.collect_notes() as said:
        return _conllu(tagged_text(name, read_raw(source), get_tagger(tagger), lines=lines)), said


def _retag(tagger: str, document: Document) -> str:
    return _conllu(retagged(document, get_tagger(tagger)))


def _conllu(document: Document) -> str:
    if not document.sentences:
        notes.count("empty documents skipped")
        return ""
    notes.count("documents tagged")
    notes.count("sentences", len(document.sentences))
    notes.count("tokens", sum(len(sentence.tokens) for sentence in document.sentences))
    return cast(Writer, get_format("conllu").writer).render(document, False)[0]
