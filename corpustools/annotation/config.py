"""A study's config file, in TOML, laid over its task's defaults."""

import os
import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from ..errors import InputError
from ..files import PathLike, Source
from .questions import BRIDGING

CONFIG_VERSION = 1
LANGUAGES = ("en", "ja")

_NUMBERS = {"task_size": 1, "tasks_per_worker": 1, "gold_every": 2, "hold_minutes": 1}
_KEYS = ("version", "title", "language", "instructions", *_NUMBERS, "practice", "gold")
_EXAMPLE_KEYS = ("text", "anaphor", "answer", "optional", "explanation")
_FILE_NAME = re.compile(r"[\w./\\-]+\.(md|txt|html?)")
_MOST = 1_000_000


@dataclass(frozen=True)
class Example:
    """A practice question or a gold check: spelled out in `text`, or a candidate's `anaphor`."""

    name: str
    text: tuple[str, ...]
    anaphor: str
    answer: tuple[str, ...]
    optional: tuple[str, ...]
    explanation: dict[str, str]


@dataclass(frozen=True)
class Config:
    """`title` and `instructions` are by language. An empty `language` is the browser's."""

    path: str
    title: dict[str, str]
    language: str
    instructions: dict[str, str]
    numbers: dict[str, int]
    practice: list[Example]
    gold: list[Example]


def read_config(task: str, path: PathLike | None, *, japanese: bool) -> Config:
    """`japanese` says that the corpus is, and picks the default practice questions."""
    name = "the default config" if path is None else os.fspath(path)
    values = _defaults("study") | _defaults(task)
    if task == BRIDGING and japanese:
        values |= _defaults("bridging-ja")
    text = "" if path is None else Source(name, encoding_flag=None).read_text()
    try:
        return _config(name, values | _plain_keys(tomllib.loads(text)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(f"this is not TOML: {error}", name, int(line[1]) if line else None) from None
    except ValueError as error:
        raise InputError(str(error), name) from None


def _defaults(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("defaults", f"{name}.toml").read_text(encoding="utf-8"))


def _plain_keys(value: Any) -> Any:
    """`Task-Size` is `task_size`."""
    if isinstance(value, list):
        return [_plain_keys(one) for one in value]
    if not isinstance(value, dict):
        return value
    plain = {key.lower().replace("-", "_"): _plain_keys(one) for key, one in value.items()}
    if len(plain) < len(value):
        raise ValueError(f"one of the keys {', '.join(value)} is there in two spellings")
    return plain


def _config(path: str, values: dict[str, Any]) -> Config:
    if values["version"] != CONFIG_VERSION:
        raise ValueError(
            f"this config has version {values['version']!r}, and this corpustools reads {CONFIG_VERSION}"
        )
    _refuse_strays(values, _KEYS, "")
    language = str(values["language"]).lower()
    if language not in ("", *LANGUAGES):
        raise ValueError(f"language is {' or '.join(LANGUAGES)}, not {values['language']!r}")
    for name, least in _NUMBERS.items():
        if type(values[name]) is not int or not least <= values[name] <= _MOST:
            raise ValueError(f"{name} is a whole number from {least} to {_MOST:,}, not {values[name]!r}")
    return Config(
        path,
        _by_language(values["title"], "title"),
        language,
        _by_language(values["instructions"], "instructions"),
        {name: values[name] for name in _NUMBERS},
        _examples(values["practice"], "practice"),
        _examples(values["gold"], "gold"),
    )


def _refuse_strays(values: dict[str, Any], keys: tuple[str, ...], where: str) -> None:
    for key in values:
        if key not in keys:
            remedy = "move it above the first [[...]]" if key in _KEYS else f"choose among {', '.join(keys)}"
            raise ValueError(f"{where}unknown key {key!r}; {remedy}")


def _by_language(value: Any, name: str) -> dict[str, str]:
    """One text serves both languages."""
    texts = {LANGUAGES[0]: value} if isinstance(value, str) else value
    if not (
        isinstance(texts, dict) and texts and all(k in LANGUAGES and type(v) is str for k, v in texts.items())
    ):
        raise ValueError(f"{name} is a text, or texts under {' and '.join(LANGUAGES)}")
    for text in filter(_FILE_NAME.fullmatch, texts.values()):
        raise ValueError(f'{name} takes the text itself, not a file such as {text}; put it between """ and """')
    return {language: texts.get(language, next(iter(texts.values()))) for language in LANGUAGES}


def _examples(tables: Any, kind: str) -> list[Example]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError(f"start each {kind} question with [[{kind}]]")
    return [_example(table, f"{kind} question {number}") for number, table in enumerate(tables, 1)]


def _example(table: dict[str, Any], name: str) -> Example:
    _refuse_strays(table, _EXAMPLE_KEYS, f"{name}: ")
    if ("text" in table) == ("anaphor" in table) or "answer" not in table:
        raise ValueError(f"{name} needs an answer, and either a text or an anaphor's address")
    text, answer, optional = (
        _texts(table.get(key, []), f"{name}: {key}") for key in ("text", "answer", "optional")
    )
    explanation = _by_language(table.get("explanation", ""), f"{name}: explanation")
    return Example(name, text, str(table.get("anaphor", "")), answer, optional, explanation)


def _texts(value: Any, name: str) -> tuple[str, ...]:
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) and text.strip() for text in texts):
        raise ValueError(f"{name} is a text or a list of texts")
    return tuple(text.strip() for text in texts)
