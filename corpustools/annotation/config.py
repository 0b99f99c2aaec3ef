"""A study's config file, in TOML: its settings, practice questions and gold checks."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

from ..errors import InputError
from ..files import PathLike, Source
from ..model.address import SPECIALS, format_address, normal_antecedent, parse_address
from ..model.document import Piece, Sentence, Token
from .annotators import folded
from .answers import Key, checked_answer
from .questions import BRIDGING, ONE_ANAPHORA, Question, local_address, words_at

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


_MARKED = re.compile(r"(\[[^][{}]+\]|\{[^][{}]+\})")
_WORD = re.compile(r"(\w+(?:['’-]\w+)*|\S)|\s+")
_NOT_FOUND = {
    BRIDGING: f"a candidate, nor one of {', '.join(SPECIALS)}",
    ONE_ANAPHORA: 'in the passage; "[NULL]" says that this is no anaphor, and [] that its antecedent is not there',
}


def keyed_question(task: str, example: Example, by_anaphor: Mapping[str, Question]) -> tuple[Question, Key]:
    """Raises `ValueError`. In bridging, the first of an answer is the most essential."""
    question = _spelled_out(example) if not example.anaphor else _candidate(example.anaphor, by_anaphor)
    answer, optional = (
        [_target(task, question, name) for name in names] for names in (example.answer, example.optional)
    )
    best = answer[0] if task == BRIDGING and answer else ""
    key = Key(checked_answer(task, question, answer, best), tuple(optional), example.explanation)
    checked_answer(task, question, answer + optional, best)
    return (question if task == BRIDGING else replace(question, candidates=())), key


def _candidate(anaphor: str, by_anaphor: Mapping[str, Question]) -> Question:
    question = by_anaphor.get(format_address(parse_address(anaphor)))
    if question is None:
        raise ValueError(f"{anaphor} is no anaphor of --candidates")
    return question


def _spelled_out(example: Example) -> Question:
    """`We bought a {house}. The [roof] leaks.`: the anaphor in square brackets, the candidates in braces."""
    marked: dict[str, list[str]] = {"[": [], "{": []}
    sentences = []
    for number, text in enumerate(example.text):
        tokens: list[Token] = []
        for part in _MARKED.split(text):
            start, is_marked = len(tokens), _MARKED.fullmatch(part)
            _add_tokens(tokens, part[1:-1] if is_marked else part)
            if is_marked and len(tokens) > start:
                marked[part[0]].append(local_address([Piece(number, start, len(tokens))]))
        tokens[-1:] = [token._replace(after="\n") for token in tokens[-1:]]
        sentences.append(Sentence(f"{example.name.replace(' question ', '-')}.{number + 1}", tuple(tokens)))
    if len(marked["["]) != 1:
        raise ValueError("put the anaphor, and nothing else, in square brackets: the [roof]")
    return Question("", tuple(sentences), marked["["][0], tuple(marked["{"]))


def _add_tokens(tokens: list[Token], text: str) -> None:
    for match in _WORD.finditer(text):
        if match[1]:
            tokens.append(Token(match[1], ""))
        elif tokens:
            tokens[-1] = tokens[-1]._replace(after=" ")


def _target(task: str, question: Question, name: str) -> str:
    """What a config names: a special target, an address in the corpus, or words that are there only once."""
    try:
        spelled = normal_antecedent(name)
    except ValueError:
        spelled = ""
    if spelled in SPECIALS:
        return spelled
    found = _matching(question, question.candidates, name, spelled)
    if not found and task != BRIDGING:
        found = _matching(question, tuple(_runs(question)), name, spelled)
    if len(found) > 1:
        remedy = "give its address" if question.doc else "put only the one that you mean in braces"
        raise ValueError(f"{name!r} is there {len(found)} times; {remedy}")
    if not found:
        raise ValueError(f"{name!r} is not {_NOT_FOUND[task]}")
    return found[0]


def _matching(question: Question, targets: tuple[str, ...], name: str, address: str) -> list[str]:
    """Letter case and spacing count only where they tell two targets apart."""
    texts = {target: (question.text(target), question.text(question.frame(target))) for target in targets}
    exact = [target for target in targets if question.address(target) == address or name in texts[target]]
    return exact or [target for target in targets if folded(name) in map(folded, texts[target])]


def _runs(question: Question) -> Iterator[str]:
    """Every run of words that does not start with the anaphor."""
    anaphor = words_at(question.anaphor)
    for number, sentence in enumerate(question.sentences):
        size = len(sentence.tokens)
        for start in (start for start in range(size) if (number, start) not in anaphor):
            yield from (local_address([Piece(number, start, end)]) for end in range(start + 1, size + 1))
