"""Tables in TSV, CSV, JSON Lines, Parquet and xlsx, and the columns that `schemas/` defines for them.

`sources.read_table` gives a `Table`, which is held in memory and knows each row's line. A step's result is
`Rows`, a stream that `rows.write_table` stores. Writing text needs no pyarrow, so it is imported late.
"""

import json
import re
from functools import cache
from typing import Any

TABLE_FORMATS = ("tsv", "csv", "jsonl", "parquet", "xlsx")

SUFFIXES = {
    ".tsv": "tsv",
    ".tab": "tsv",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
}


def load_schema(name: str) -> dict[str, Any]:
    """One of the JSON schemas, such as `links`."""
    from importlib.resources import files  # late, since every command starts by importing this module

    return json.loads(files("corpustools.schemas").joinpath(f"{name}.json").read_text(encoding="utf-8"))


@cache
def _fields() -> dict[str, dict[str, Any]]:
    return {field["name"]: field for name in ("links", "judgments") for field in load_schema(name)["fields"]}


def column_key(name: str) -> str:
    """What is left of a column's name without case and separators: `Worker ID` is `workerid`."""
    return re.sub(r"[\s_\-\ufeff]+", "", name).casefold()


def aliases(name: str) -> list[str]:
    """The other names under which people type a column."""
    return _fields().get(name, {}).get("aliases", [])


def column_type(name: str) -> str | None:
    """`string`, `integer` or `number`; `None` for a user's own column."""
    return _fields().get(name, {}).get("type")


@cache
def known_keys() -> frozenset[str]:
    """The keys of all the schemas' columns and their aliases."""
    return frozenset(column_key(spelling) for name in _fields() for spelling in (name, *aliases(name)))


@cache
def id_keys() -> frozenset[str]:
    """The keys of the columns that name an item, an annotator or a document."""
    names = ("item", "id", "annotator", "doc")
    return frozenset(column_key(spelling) for name in names for spelling in (name, *aliases(name)))
