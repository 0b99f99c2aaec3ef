"""Our own JSON Lines: a document a line, as `schemas/corpus.json` defines it."""

import json
import re
from collections.abc import Iterator

from ..files import Source
from ..model.document import Document, clean_id
from ..tables.jsonl import parse_object
from . import records
from .base import Chunk, Format, Wanted, Writer, bare_lines, concatenate

_OUR_START = re.compile(rf'\{{"format": "{records.NAME}", "version": \d+, "id": "([^"\\]*)"')


def recognise(source: Source, head: str) -> bool:
    # Another program may have moved the name behind a long list of sentences.
    return bool(re.match(rf'\s*\{{[^\n]*("{records.NAME}"|"sentences"\s*:\s*\[\s*\{{[^\n]*"form"\s*:)', head))


def split(source: Source) -> Iterator[Chunk]:
    for number, line in bare_lines(source, any_length=True):
        if line.strip():
            ours = _OUR_START.match(line)
            name = ours[1] if ours else parse_object(line, source.name, number).get("id")
            yield Chunk(source, clean_id(str(name)), line, number, len(line))


def read(chunk: Chunk, wanted: Wanted) -> Document:
    record = parse_object(chunk.data, chunk.source.name, chunk.line)
    records.check_version(record, chunk.error)
    return records.from_record(record, chunk)


def render(document: Document, alone: bool) -> tuple[str]:
    return (json.dumps(records.to_record(document), ensure_ascii=False) + "\n",)


FORMAT = Format(
    recognise, split, read, writer=Writer((".jsonl",), records.HOLDS, render, concatenate, lossless=True)
)
