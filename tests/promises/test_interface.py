"""What was released keeps working: every function, argument, default, command and flag in `interface.json`.

After adding to the interface, run this file as a script to add to that list. A line leaves it only with
an upgrade step in CHANGELOG.md.
"""

import inspect
import json
from importlib import import_module
from pathlib import Path

import click

import corpustools

RELEASED = Path(__file__).with_name("interface.json")


def plain(value):
    return value if isinstance(value, bool | int | float | str) else None


def functions():
    """A fact a line. A positional argument's place is part of the promise, and so is having a default."""
    for name in corpustools.__all__:
        yield name
        thing = getattr(corpustools, name)
        if inspect.isclass(thing) and issubclass(thing, Exception):
            yield from (f"{name} is a {base.__name__}" for base in thing.__bases__)
            continue
        for place, argument in enumerate(inspect.signature(thing).parameters.values()):
            default = "" if argument.default is argument.empty else f"={plain(argument.default)!r}"
            positional = f" at {place}" if argument.kind is argument.POSITIONAL_OR_KEYWORD else ""
            yield f"{name}({argument.name}{default}){positional}"


def flags(command, path):
    yield path
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from flags(command.get_command(None, name), f"{path} {name}")
    for option in command.params:
        if isinstance(option, click.Option):
            for flag in (*option.opts, *option.secondary_opts):
                default = "" if option.is_flag or plain(option.default) is None else f" = {option.default}"
                yield f"{path} {flag}{'' if option.is_flag else ' VALUE'}{default}"
                yield from (f"{path} {flag} {choice}" for choice in getattr(option.type, "choices", ()))


def interface():
    return {*functions(), *flags(import_module("corpustools.cli.main").main, "corpustools")}


def released():
    return set(json.loads(RELEASED.read_text(encoding="utf-8")))


def test_nothing_that_was_released_is_gone_or_changed():
    assert sorted(released() - interface()) == []


def test_all_that_is_offered_is_on_the_list():
    assert sorted(interface() - released()) == []


if __name__ == "__main__":
    known = released() if RELEASED.exists() else set()
    RELEASED.write_text(json.dumps(sorted(known | interface()), indent=0) + "\n", encoding="utf-8")
