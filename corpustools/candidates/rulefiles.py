"""Template files and tagset files: their statements, and what they compile to."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from .. import notes
from ..errors import InputError, UsageError
from ..files import Source
from ..formats.base import bare_lines
from ..model.document import Token
from .patterns import Pattern, Test, Word, atoms, one_of, parse_pattern, parse_test

_STATEMENT = re.compile(r"(not\s+)?([^\s:=]+)\s*([:=])\s*(.*)|(include|tags|column)\s+(.*)")
_DEEPEST = 100


class Statement(NamedTuple):
    """One line of a file. `kind` is `class`, `template`, `exception`, `tags` or `column`."""

    kind: str
    name: str
    body: str
    path: str
    line: int

    def error(self, cause: object) -> InputError:
        return InputError(str(cause), self.path, self.line)


Statements = tuple[Statement, ...]


def built_in(folder: str) -> list[str]:
    return sorted(path.stem for path in (Path(__file__).parent / folder).glob("*.txt"))


def locate(name: str, folder: str) -> Path:
    """The built-in file of `templates` or `tagsets` that is called `name`, or else the user's."""
    if name.lower() in built_in(folder):
        return Path(__file__).parent / folder / f"{name.lower()}.txt"
    if not Path(name).exists():
        raise UsageError(f"{name!r} is no file, nor one of the {folder} {', '.join(built_in(folder))}")
    return Path(name)


def read_statements(name: str, folder: str) -> Statements:
    return tuple(_statements(locate(name, folder), folder))


def _statements(path: Path, folder: str) -> Iterator[Statement]:
    for number, text in _logical_lines(path):
        match = _STATEMENT.fullmatch(text)
        if not match:
            raise InputError(
                "expected NAME: PATTERN for a template, or Name = TEST for a class", str(path), number
            )
        if match[5] == "include":
            if match[6] not in built_in(folder):
                raise InputError(f"include takes one of {', '.join(built_in(folder))}", str(path), number)
            yield from read_statements(match[6], folder)
        elif match[5]:
            yield Statement(match[5], "", match[6], str(path), number)
        else:
            kind = "class" if match[3] == "=" else "exception" if match[1] else "template"
            yield Statement(kind, match[2], match[4], str(path), number)


def _logical_lines(path: Path) -> list[tuple[int, str]]:
    """Numbered lines without comments. An indented line that is no statement goes on from the one before."""
    lines: list[tuple[int, str]] = []
    for number, line in bare_lines(Source(str(path), encoding_flag=None)):
        text = re.sub(r'("[^"]*"|<[^<>]*>)|(?:^|\s)#.*', r"\1", line).strip()
        if text and lines and line[0].isspace() and not re.match(r"(not\s+)?[\w-]+\s*[:=]\s", text):
            lines[-1] = (lines[-1][0], f"{lines[-1][1]} {text}")
        elif text:
            lines.append((number, text))
    return lines


@dataclass(frozen=True)
class Tagset:
    """A compiled tagset. `knows` tells whether a tag is of it, and is `None` for a file that lists no tags."""

    name: str
    statements: Statements
    column: str
    knows: Callable[[str], bool] | None

    def word(self, token: Token) -> Word:
        return _word(token.form, getattr(token, self.column), token.features)


@lru_cache(maxsize=50_000)
def _word(form: str, tag: str, features: str) -> Word:
    return Word(form.lower(), readings(tag), features)


@lru_cache(maxsize=1024)
def readings(tag: str) -> tuple[str, ...]:
    """The plain tags that a tag stands for: both halves of `AJ0-NN1`, or `II21` without its ditto digits."""
    tag = tag.upper()
    if re.fullmatch(r"[A-Z][A-Z0-9]{2}-[A-Z][A-Z0-9]{2}", tag):
        return tuple(tag.split("-"))
    ditto = re.fullmatch(r"([A-Z]{2,}\d?)(?:[2-4][1-4])?[%@]?", tag)
    return (ditto[1] if ditto else tag,)


@lru_cache(maxsize=32)
def compile_tagset(name: str, statements: Statements) -> Tagset:
    column = next((s for s in reversed(statements) if s.kind == "column"), None)
    if column and column.body not in ("tag", "upos"):
        raise column.error("column takes tag or upos")
    knows = lru_cache(1024)(one_of(" ".join(listed))) if (listed := _listed_tags(statements)) else None
    return Tagset(name, statements, column.body if column else "tag", knows)


def _listed_tags(statements: Statements) -> list[str]:
    return [tag for statement in statements if statement.kind == "tags" for tag in statement.body.upper().split()]


@cache
def _built_in_tags() -> frozenset[str]:
    return frozenset(tag for name in built_in("tagsets") for tag in _listed_tags(read_statements(name, "tagsets")))


class Template(NamedTuple):
    """A named pattern. `name` is empty for an exception, which keeps later templates from matching."""

    name: str
    pattern: Pattern


@dataclass
class Rules:
    """What statements compile to. A template sees the classes that stand before it."""

    classes: dict[str, Test] = field(default_factory=dict)
    templates: list[Template] = field(default_factory=list)
    depths: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, statements: Statements) -> "Rules":
        rules = cls()
        for statement in statements:
            try:
                if statement.kind == "class":
                    rules._add_class(statement.name, statement.body)
                elif statement.kind in ("template", "exception"):
                    name = statement.name if statement.kind == "template" else ""
                    rules.templates.append(Template(name, parse_pattern(statement.body, rules.classes)))
            except ValueError as error:
                raise statement.error(error) from None
        return rules

    def _add_class(self, name: str, test: str) -> None:
        if not name[0].isupper():
            raise ValueError("a class's name starts with a capital; a template is NAME: PATTERN")
        self.depths[name] = 1 + max((self.depths.get(atom, 0) for atom in atoms(test)), default=0)
        if self.depths[name] > _DEEPEST:
            raise ValueError(f"classes are built on one another more than {_DEEPEST} deep; list words in one line")
        self.classes[name] = lru_cache(4096)(parse_test(test, self.classes))


def compile_templates(statements: Statements) -> list[Template]:
    """The templates of a tagset's statements followed by a template file's."""
    templates = Rules.of(statements).templates
    if listed := _listed_tags(statements):  # else there is no telling which tags the user's own set has
        _remark_on_unknown_tags(statements, _built_in_tags().union(listed))
    return templates


def _remark_on_unknown_tags(statements: Statements, known: frozenset[str]) -> None:
    """Remark on each tag of a test that no tagset lists. Either side may have a `*` in it."""
    fits_known = one_of(" ".join(tag for tag in known if "*" in tag))
    for statement in statements:
        tests = (atom[1:-1] for atom in atoms(statement.body) if atom[0] == "<")
        for tag in dict.fromkeys(" ".join(tests).upper().split()):
            if not (tag in known or fits_known(tag) or any(map(one_of(tag), known))):
                notes.remark(f"{statement.error(f'no tagset lists the tag {tag}; is it misspelled?')}")
