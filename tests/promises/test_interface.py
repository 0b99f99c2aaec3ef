"""What a release's manual shows is still there: commands, flags, functions, arguments, result keys and columns."""

import inspect
import json
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

import corpustools

SHOWN = tomllib.loads(Path(__file__).with_name("manual-0.1.0.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", SHOWN["flags"])
def test_a_command_keeps_its_flags_and_their_values(name):
    command = import_module("corpustools.cli.main").main
    for word in name.split():
        command = command.get_command(None, word)
    options = {flag: option for option in command.params for flag in (*option.opts, *option.secondary_opts)}
    for flag, _, values in (shown.partition("=") for shown in SHOWN["flags"][name].split()):
        assert flag in options
        for value in filter(None, values.split(",")):
            options[flag].type.convert(value, options[flag], None)  # raises BadParameter


@pytest.mark.parametrize("name", SHOWN["functions"])
def test_a_public_name_keeps_its_keywords(name):
    assert name in corpustools.__all__
    if keywords := SHOWN["functions"][name].split():
        assert set(keywords) - set(inspect.signature(getattr(corpustools, name)).parameters) == set()


def keys(value, prefix=""):
    """Every key within a JSON value, as a dotted path that leaves out the places in lists."""
    if isinstance(value, list):
        return {key for element in value for key in keys(element, prefix)}
    if isinstance(value, dict):
        return {key for name, inner in value.items() for key in (prefix + name, *keys(inner, f"{prefix}{name}."))}
    return set()


def test_results_keep_their_keys_and_columns(run, tmp_path, monkeypatch):
    run("sample-data", tmp_path / "samples")
    monkeypatch.chdir(tmp_path / "samples")
    gone = []
    for line, shown in SHOWN["results"].items():
        words = line.split()
        printed = run(*words).stdout or (Path(words[-1]).read_text(encoding="utf-8") if "-o" in words else "")
        found = keys(json.loads(printed)) if printed.startswith("{") else printed.partition("\n")[0].split("\t")
        for path, dot, names in (group.rpartition(".") for group in shown.split()):
            gone += [f"{line}: {key}" for name in names.split(",") if (key := path + dot + name) not in found]
    assert gone == []
