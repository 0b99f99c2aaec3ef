"""The columns that `schemas/` defines, and the names under which people type them."""

import json
import re
from functools import cache
from importlib.resources import files
from typing import Any


def load_schema(name: str) -> dict[str, Any]:
    return json.loads(files("corpustools.schemas").joinpath(f"{name}.json").read_text(encoding="utf-8"))


@cache
def _fields() -> dict[str, dict[str, Any]]:
    return {field["name"]: field for name in ("links", "judgments") for field in load_schema(name)["fields"]}


def column_key(name: str) -> str:
    """What is left of a column's name without case and separators: `Worker ID` is `workerid`."""
    return re.sub(r"[\s_\-\ufeff]+", "", name).casefold()


def aliases(name: str) -> list[str]:
    return _fields().get(name, {}).get("aliases", [])


def column_type(name: str) -> str | None:
    """`string`, `integer` or `number`; `None` for a user's own column."""
    return _fields().get(name, {}).get("type")


@cache
def known_keys() -> frozenset[str]:
    return frozenset(column_key(spelling) for name in _fields() for spelling in (name, *aliases(name)))


@cache
def id_keys() -> frozenset[str]:
    """Of the columns that name an item, an annotator or a document."""
    names = ("item", "id", "annotator", "doc")
    return frozenset(column_key(spelling) for name in names for spelling in (name, *aliases(name)))
