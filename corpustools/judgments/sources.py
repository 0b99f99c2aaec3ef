"""Opening each input as what it is: a table, an annotation tool's export or an ANA/ANT file."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import notes
from ..corpus import Corpus
from ..errors import InputError, UsageError
from ..link.standoff import is_standoff, read_standoff
from ..tables.sources import TableFile, TableLike, parse_table, read_table
from ..tables.table import Table
from . import doccano, exports, label_studio, mturk
from .pile import InputTable
from .settings import ReadOptions


def read_parts(
    tables: Sequence[TableLike], options: ReadOptions, corpus: Corpus | None = None
) -> list[InputTable]:
    """`corpus` is for ANA/ANT files, whose way of counting it checks."""
    inputs = _inputs(tables)
    opened = [_open(table, number, options, corpus) for number, table in enumerate(inputs, 1)]
    items = iter(exports.name_items([tasks for tasks in opened if isinstance(tasks, list)]))
    parts = []
    for number, (file, content) in enumerate(zip(inputs, opened, strict=True), 1):
        if isinstance(content, list):
            assert isinstance(file, TableFile)
            content = InputTable(
                exports.as_table(content, next(items), file.source.name, options), file.source, number
            )
        elif mturk.is_batch(content.table):
            content = replace(content, table=mturk.read_batch(content.table, options.label))
        parts.append(content)
    return parts


def _inputs(tables: Sequence[TableLike]) -> list[TableLike]:
    inputs: list[TableLike] = []
    seen = set()
    for given in tables:
        table = TableFile(given) if isinstance(given, str | os.PathLike) else given
        if isinstance(table, TableFile):
            path = Path(table.path)
            if path.name.startswith("~$"):
                notes.count("lock files of open workbooks skipped")
                continue
            if path.is_dir():
                raise InputError(f"this is a folder; name its files, as in {path / '*'}", os.fspath(path))
            if path.absolute() in seen:
                notes.count("files named twice, read once")
                continue
            seen.add(path.absolute())
        inputs.append(table)
    if not inputs:
        raise UsageError("name at least one table of judgments")
    return inputs


def _open(
    table: TableLike, number: int, options: ReadOptions, corpus: Corpus | None
) -> InputTable | list[exports.Task]:
    if not isinstance(table, TableFile):
        return InputTable(read_table(table), None, number)
    source = table.source
    data = source.read_bytes()
    if is_standoff(source, data[:2000].decode(source.codec, "ignore")):
        if not Path(table.path).is_file():
            raise InputError("ANA/ANT is read from a file that is named after its annotator", source.name)
        return InputTable(_standoff(table, options, corpus), source, number, standoff=True)
    for tool in (label_studio, doccano):
        if (tasks := tool.read_tasks(data, source, options)) is not None:
            return tasks
    return InputTable(parse_table(data, table, options.expected_columns), source, number)


def _standoff(file: TableFile, options: ReadOptions, corpus: Corpus | None) -> Table:
    rows = read_standoff(
        file.path, corpus=corpus, base=options.base, inclusive=options.inclusive, encoding=file.encoding
    )
    links = rows.to_arrow()
    return Table(links, file.source.name, np.zeros(links.num_rows, np.int64))
