"""`tag`: raw English text, or a corpus's own tokens, to tagged CoNLL-U."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import cast

from .. import notes
from ..corpus import Corpus, CorpusLike
from ..corpus.discovery import HEAD_BYTES, files_in
from ..corpus.workers import run_in_order
from ..errors import InputError, UsageError
from ..files import PathLike, Source, note_inputs
from ..formats import get_format
from ..formats.base import Writer
from ..guard import guarded
from ..model.document import Document, clean_id
from ..outputs import open_output
from .documents import retagged, tagged_text
from .taggers import get_tagger

__all__ = ["tag"]

# The formats that no running text is taken for.
_UNMISTAKABLE = ("conllu", "bnc", "bnc-sgml", "conll2012", "webanno")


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
    """Tag raw English text, and write CoNLL-U with Penn tags, universal tags and character offsets.

    Args:
        texts: Files, or folders of `.txt` files. Each file is a document.
        output: The file to write; `None` for standard output.
        tagger: `nltk` or `spacy`. Its English model must be installed.
        lines: End a sentence at every line end, not only at a blank line.
        retag: Take `texts` as a corpus: keep its ids and tokens, and drop its annotations.
        encoding: That of the files, if it is not UTF-8. A `Corpus` brings its own.
        jobs: The number of processes, `None` for all cores. A `Corpus` brings its own.
        overwrite: Replace even a file that holds someone's work.

    Returns:
        Nothing.

    Example:
        >>> corpustools.tag("story.txt", "story.conllu")
        >>> corpustools.Corpus("story.conllu")["story"].sentences[0].text()
        'The Lantern Shop'
    """
    if lines and retag:
        raise UsageError("--lines is for raw text; --retag keeps the corpus's sentences")
    corpus = texts if isinstance(texts, Corpus) else Corpus(texts, encoding=encoding, jobs=jobs)
    if not retag and (corpus is texts or corpus.in_memory):
        raise UsageError("a corpus is no raw text; --retag tags its tokens afresh")
    get_tagger(tagger := tagger.lower())  # so that a missing model is reported before any input is awaited
    if retag:
        _write(corpus.map(partial(_retag, tagger)), output)
    else:
        files = _text_files(corpus.sources)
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
        return _conllu(tagged_text(name, _raw_text(source), get_tagger(tagger), lines=lines)), said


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


def _text_files(named: Iterable[Source]) -> dict[str, Source]:
    """Each file under its document's id. A folder stands for its `.txt` files."""
    files: dict[str, Source] = {}
    for source in named:
        for file in _in_folder(source) if Path(source.path).is_dir() else [source]:
            name = clean_id(file.stem) or "_"
            if name in files:
                cause = f"the document id {name!r} is also that of {files[name].name}; rename one of the files"
                raise InputError(cause, file.name)
            files[name] = file
    return files


def _in_folder(folder: Source) -> list[Source]:
    files = list(files_in(folder))
    texts = [file for file in files if file.suffix == ".txt"]
    if not texts:
        raise InputError(
            "no .txt file is in this folder; name the files, or use --retag for a corpus", folder.name
        )
    notes.count("files skipped whose names do not end in .txt", len(files) - len(texts))
    return texts


def _raw_text(source: Source) -> str:
    text = source.read_text()
    if "\0" in text:
        raise source.not_text(text.count("\n", 0, text.index("\0")) + 1)
    for name in _UNMISTAKABLE:
        if get_format(name).recognise(source, text[:HEAD_BYTES]):
            raise InputError(f"this is a {name} corpus, not raw text; --retag tags its tokens afresh", source.name)
    return text
