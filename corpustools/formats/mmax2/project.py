"""The XML files of an MMAX2 project: where they lie, and their elements."""

import glob
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from ... import notes
from ...errors import InputError
from ...files import Source
from ..base import Chunk
from ..xml import parse_xml


class Element(NamedTuple):
    name: str
    attributes: dict[str, str]
    text: str
    path: str
    line: int

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)


def elements_of(source: Source) -> list[Element]:
    """All elements with their lines. The file's own declaration gives its encoding, and no DTD is read."""
    content = source.read_text() if source.encoding else source.read_bytes()
    try:
        root = parse_xml(content, source.name)
    except InputError:
        raise
    except (ValueError, LookupError):
        raise source.not_text(1) from None
    lines: list[int] = []
    parser = expat.ParserCreate()  # the tree does not keep them
    parser.StartElementHandler = lambda name, attributes: lines.append(parser.CurrentLineNumber)
    parser.Parse(content, True)
    name = source.name
    return [
        Element(node.tag.rpartition("}")[2], node.attrib, (node.text or "").strip(), name, line)
        for node, line in zip(root.iter(), lines, strict=True)
    ]


def project_files(chunk: Chunk) -> tuple[Source, dict[str, Source]]:
    """The file of words, and each level's file of markables."""
    project, folder = chunk.source, Path(chunk.source.path).parent
    words = next((element for element in elements_of(project) if element.name == "words" and element.text), None)
    if not words:
        raise chunk.error("this project names no file in <words>")
    common = folder / "common_paths.xml"
    settings = elements_of(replace(project, path=str(common))) if common.is_file() else []
    paths = {element.name: [element.text] for element in settings}
    word_folders = paths.get("basedata_path", ["", "Basedata", "basedata"])
    level_folders = paths.get("markable_path", ["", "Markables", "markables"])
    levels = {
        level.attributes.get("name", ""): _find(
            project, level_folders, level.text.replace("$", project.stem), level
        )
        for level in settings
        if level.name == "level"
    }
    return _find(project, word_folders, words.text, words), levels or _unlisted_levels(project, level_folders)


def _places(project: Source, folders: list[str], name: str = "") -> list[Path]:
    """A project may name any folder of this machine, but no share on the network."""
    paths = (Path(inner.replace("\\", "/"), name.replace("\\", "/")) for inner in folders)
    return [Path(project.path).parent / path for path in paths if not path.as_posix().startswith("//")]


def _find(project: Source, folders: list[str], name: str, naming: Element) -> Source:
    places = _places(project, folders, name)
    for file in (f"{place}{packing}" for place in places for packing in ("", ".gz")):
        with suppress(OSError):
            if Path(file).is_file():
                return replace(project, path=file)
    wanted = str(Path(folders[0], name))[:200]
    raise naming.error(f"there is no file {wanted}" if places else f"{wanted} is on the network; copy it here")


def _unlisted_levels(project: Source, folders: list[str]) -> dict[str, Source]:
    """`NAME_LEVEL_level.xml`. With a further `_`, the file may be that of a document with a longer name."""
    levels: dict[str, Source] = {}
    for folder in filter(os.path.isdir, _places(project, folders)):
        for file in folder.glob(f"{glob.escape(project.stem)}_?*_level.xml"):
            level = file.name.removeprefix(f"{project.stem}_").removesuffix("_level.xml")
            if "_" not in level:
                levels.setdefault(level, replace(project, path=str(file)))
            elif not Path(project.path).with_name(f"{project.stem}_{level.rpartition('_')[0]}.mmax").exists():
                notes.count("levels skipped that have _ in their name, and that no common_paths.xml lists")
    return dict(sorted(levels.items()))
