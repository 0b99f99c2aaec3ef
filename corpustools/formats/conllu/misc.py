"""The MISC column: the items that the model holds in fields of its own, and their order among the rest."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...model.document import NO_EXTRA, Extra

COREFERENCE_KEYS = ("Entity", "Bridge", "SplitAnte", "SenseAnte")
_COREFERENCE = re.compile(rf"(?<![^|])({'|'.join(COREFERENCE_KEYS)})(?![^=|])=?([^|]*)")
_ESCAPES = {" ": "s", "\t": "t", "\r": "r", "\n": "n", "|": "p", "\\": "\\"}
_UNESCAPES = {letter: character for character, letter in _ESCAPES.items()}


def take_coreference(text: str) -> tuple[dict[str, str], str]:
    """The coreference items' values by key, and the column without those values, which then often repeats."""
    parts = _COREFERENCE.split(text)
    if len(parts) == 1:
        return {}, text
    values = dict(zip(parts[1::3], parts[2::3], strict=True))
    del parts[2::3]
    return values, "".join(parts)


class Column(NamedTuple):
    """`rest` is all but the coreference items; `extra` is what the token's own fields cannot say of it."""

    rest: str
    after: str
    extra: Extra


@lru_cache(maxsize=4096)
def read_column(text: str, usual_space: str, in_range: bool) -> Column:
    """`in_range` is for a word of a multiword token, whose spacing the range gives."""
    items = [] if text == "_" else text.split("|")
    keys = list(map(key_of, items))
    rest = [item for key, item in zip(keys, items, strict=True) if key not in COREFERENCE_KEYS]
    after = space_after(items, usual_space)
    derived = None if in_range else spacing_item(after, usual_space)
    extra = {}
    if kept := [item for item in rest if item != derived]:
        extra["conllu:misc"] = "|".join(kept)
    if keys != usual_order(keys):
        extra["conllu:_order"] = "|".join(keys)
    return Column("|".join(rest), after, extra or NO_EXTRA)


def key_of(item: str) -> str:
    return item.partition("=")[0]


def usual_order(keys: list[str]) -> list[str]:
    return sorted(keys, key=str.lower)


def escape_spaces(spaces: str) -> str:
    return "".join("\\" + _ESCAPES.get(character, f"u{ord(character):04X}") for character in spaces)


def unescape_spaces(value: str) -> str:
    def character(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else _UNESCAPES.get(match[2], match[0])

    return re.sub(r"\\(?:u((?![dD][89a-fA-F])[0-9a-fA-F]{4})|(.))", character, value)


def space_after(items: list[str], usual: str) -> str:
    """The whitespace after a token; `usual` is a space, or a line break at the sentence's end."""
    for item in items:
        if item.startswith("SpacesAfter="):
            return unescape_spaces(item.partition("=")[2])
    return "" if "SpaceAfter=No" in items else usual


def space_before(column: str) -> str:
    """The whitespace before a token, which only a document's first needs to state."""
    stated = (item for item in column.split("|") if key_of(item) == "SpacesBefore")
    return unescape_spaces(next(stated, "").partition("=")[2])


def spacing_item(after: str, usual: str) -> str | None:
    """The inverse of `space_after`."""
    if after == usual:
        return None
    return f"SpacesAfter={escape_spaces(after)}" if after else "SpaceAfter=No"
