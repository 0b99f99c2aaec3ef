"""For the steps that take either a corpus or tables: which of the two did the user name?"""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from .. import notes
from ..errors import UsageError
from ..tables import SUFFIXES
from ..tables.sources import TableFile, TableLike, as_list
from .discovery import files_in, recognise, rereadable
from .stream import Corpus

Inputs: TypeAlias = Corpus | TableLike | Sequence[TableLike]


def sort_inputs(inputs: Inputs, *, has_corpus: bool, **reading: Any) -> Corpus | list[TableLike]:
    """A `Corpus`, made with `reading`, or the tables, of which each file can be read more than once.

    A folder with both kinds of file stands for its tables if the step has been given their corpus apart.
    """
    if isinstance(inputs, Corpus):
        return inputs
    named = [_file(item) for item in as_list(inputs)]
    said_to_be_corpus = bool(reading.get("format")) and not has_corpus
    expanded = [None if said_to_be_corpus else _tables(item, has_corpus) for item in named]
    if all(tables is None for tables in expanded):
        return Corpus([file.source for file in named], **reading)
    if None in expanded:
        raise UsageError("name either a corpus or tables; the corpus that tables point into goes after --corpus")
    return [table for tables in expanded for table in tables or ()]


def _file(item: Any) -> Any:
    file = TableFile(item) if isinstance(item, str | os.PathLike) else item
    if not isinstance(file, TableFile):
        return file
    source = rereadable(file.source)
    return replace(file, path=source.path, copy_of=source.copy_of)


def _tables(item: Any, prefer_tables: bool) -> list[TableLike] | None:
    """`None` for a corpus."""
    if not isinstance(item, TableFile):
        return [item]
    if not Path(item.path).is_dir():
        return None if recognise(item.source) else [item]
    with notes.collect_notes() as skipped:
        files = list(files_in(item.source))
    if not prefer_tables and any(map(recognise, files)):
        return None
    tables = [file for file in files if file.suffix in SUFFIXES and not recognise(file)]
    if not tables:
        return None
    skipped.pass_on()
    notes.count("files skipped that are no table", len(files) - len(tables))
    return [replace(item, path=file.path) for file in tables]
