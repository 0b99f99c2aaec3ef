"""Checking a workbook's zip first, since openpyxl's own care depends on which XML libraries are installed."""

import io
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from typing import IO
from xml.parsers import expat

from .. import limits
from ..errors import InputError

_XML_BLOCK = 1 << 20


@dataclass
class Formulas:
    """`stale` says that the workbook asks to be computed anew when it is opened."""

    present: bool = False
    stale: bool = False


def check_archive(data: bytes, name: str) -> Formulas:
    """Also finds what openpyxl does not tell about formulas."""
    formulas = Formulas()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacking(len(data), sum(member.file_size for member in archive.infolist()), name)
        for member in archive.infolist():
            with archive.open(member) as stream:
                _check_xml(stream, name, formulas)
    return formulas


def _check_xml(stream: IO[bytes], name: str, formulas: Formulas) -> None:
    """No spreadsheet declares entities, so there are none to expand or to follow."""
    deepest, depth = limits.XML_DEPTH.value, 0

    def refuse(*declaration: object) -> None:
        raise InputError("its XML declares entities or defaults; save it again from a spreadsheet", name)

    def enter(element: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if element == "f" or element.endswith(":f"):
            formulas.present = True
        elif element.endswith("calcPr"):
            formulas.stale = attributes.get("fullCalcOnLoad") in ("1", "true")
        if (depth := depth + 1) > deepest:
            raise InputError(limits.XML_DEPTH.cause, name)

    def leave(element: str) -> None:
        nonlocal depth
        depth -= 1

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    with suppress(expat.ExpatError):  # it may be a picture; if it matters, openpyxl says what is wrong
        while block := stream.read(_XML_BLOCK):
            parser.Parse(block)
