"""The `corpustools` command. A new command is one module and one name in `COMMANDS`."""

import sys
from importlib import import_module
from typing import Any

import click

from corpustools import __version__

from .habits import drop_if_unwritable

COMMANDS = [
    "sample-data",
    "tag",
    "mine",
    "pairs",
    "draw",
    "annotate",
    "agree",
    "aggregate",
    "essentiality",
    "standoff",
    "links",
    "convert",
    "validate",
    "stats",
    "split",
    "train",
    "predict",
    "evaluate",
]


class Commands(click.Group):
    """Lists the commands in the order of the work, and loads only the one that runs."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().main(*args, **kwargs)
        except OSError as error:  # in writing the help, before any command has started
            drop_if_unwritable(sys.stdout)
            sys.exit(f"Error: standard output: cannot write: {error.strerror}")

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        return getattr(import_module(f".{name}", __package__), name)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="corpustools")
def main() -> None:
    """Build anaphora corpora, one pipe-friendly command a step.

    \b
    Example:
      corpustools sample-data demo
      corpustools mine demo/english | corpustools standoff write

    Exit status: 0 done, 1 bad input, 2 wrong usage, 3 a check failed.
    """
