"""From the paths that a user names to text files, their document ids and their text."""

import os
from collections.abc import Iterable
from pathlib import Path

from .. import notes
from ..corpus.discovery import HEAD_BYTES, files_in
from ..errors import InputError
from ..files import Source
from ..formats import get_format
from ..model.document import clean_id

# The formats that no running text is taken for.
_UNMISTAKABLE = ("conllu", "bnc", "bnc-sgml", "conll2012", "webanno")


def text_files(named: Iterable[Source]) -> dict[str, Source]:
    """Each file under its document's id. A folder stands for its `.txt` files."""
    files: dict[str, Source] = {}
    for source in named:
        for file in _in_folder(source) if Path(source.path).is_dir() else [source]:
            name = clean_id(os.fsencode(file.stem).decode(errors="replace")) or "_"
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


def read_raw(source: Source) -> str:
    text = source.read_text()
    if "\0" in text:
        raise source.not_text(text.count("\n", 0, text.index("\0")) + 1)
    for name in _UNMISTAKABLE:
        if get_format(name).recognise(source, text[:HEAD_BYTES]):
            raise InputError(f"this is a {name} corpus, not raw text; --retag tags its tokens afresh", source.name)
    return text
