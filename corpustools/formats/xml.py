"""Parsing XML within the limits. Expat opens no other file and no address, whatever a DTD or an entity names.

defusedxml would parse 2.6 times as slowly, refuse harmless entities, and limit neither depth nor default values.
"""

import math
import re
from contextlib import suppress
from xml.etree import ElementTree
from xml.parsers import expat

from .. import limits
from ..errors import InputError

_REFERENCE = re.compile(r"&([^&;\s]+);")
_ENTITY_LEVELS = 20


def parse_xml(text: str | bytes, path: str, first_line: int = 1) -> ElementTree.Element:
    """The root element. Bytes are read in the encoding that they declare."""
    check_expansion(text, path, first_line)
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        cause = "the file ends too early" if error.code in (3, 5) else expat.ErrorString(error.code)
        raise InputError(f"malformed XML: {cause}", path, first_line + error.position[0] - 1) from None
    level, depth = [root], 1
    while level := [child for element in level for child in element]:
        limits.XML_DEPTH.check(depth := depth + 1, path, first_line)
    return root


class _PrologEnded(Exception):
    pass


def check_expansion(text: str | bytes, path: str, first_line: int = 1) -> None:
    """Refuse a DTD that could blow the text up, taking each `&` for its largest entity."""
    entities: dict[str, str] = {}
    defaults: list[str] = []

    def stop(*element: object) -> None:
        raise _PrologEnded

    def declare(name: str, is_parameter: int, value: str | None, *rest: object) -> None:
        if not is_parameter:
            entities.setdefault(name, value or "")

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = declare
    parser.AttlistDeclHandler = lambda element, name, kind, default, required: defaults.append(default or "")
    parser.StartElementHandler = stop
    with suppress(_PrologEnded, expat.ExpatError, ValueError, LookupError):  # the real parse says what is wrong
        parser.Parse(text, True)
    if entities or defaults:
        data = text.encode(errors="replace") if isinstance(text, str) else text
        size = _largest(entities) * max(data.count(b"&"), 1) + sum(map(len, defaults)) * data.count(b"<")
        limits.XML_EXPANSION_MB.check(size / limits.MEGABYTE, path, first_line)


def _largest(entities: dict[str, str]) -> float:
    references = {name: _REFERENCE.findall(value) for name, value in entities.items()}
    sizes: dict[str, int] = {}
    for _ in range(_ENTITY_LEVELS):
        grown = {name: len(entities[name]) + sum(sizes.get(r, 0) for r in references[name]) for name in entities}
        if grown == sizes:
            return max(sizes.values(), default=0)
        sizes = grown
    return math.inf
