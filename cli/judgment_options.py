"""The options with which `agree` and `aggregate` read judgments. Each is the library's keyword of that name."""

import csv
from collections.abc import Sequence

import click

from . import options


def _listed(ctx: click.Context, param: click.Parameter, given: Sequence[str]) -> list[str]:
    """`a,b` is two names, and `"a,b"` one, as in CSV."""
    rows = (
        next(csv.reader([text.replace("\n", " ").replace("\r", " ")], skipinitialspace=True)) for text in given
    )
    return [name.strip() for row in rows for name in row or [""]]


def list_option(flag: str, metavar: str, help: str, offered: Sequence[str] = ()) -> options.Decorator:
    """An option that takes a list with commas, and may be repeated."""
    complete = options.offering(*offered) if offered else None
    return click.option(flag, metavar=metavar, multiple=True, callback=_listed, shell_complete=complete, help=help)


item = click.option("--item", metavar="COLUMN", multiple=True, help="A column that names the item; repeatable.")


def reading(*layouts: str) -> options.Decorator:
    listed = [
        click.option(
            "--layout",
            type=click.Choice(layouts, case_sensitive=False),
            default="long",
            help="long: a row a judgment; wide: a column an annotator; counts: a column a label.  [default: long]",
        ),
        item,
        click.option("--annotator", metavar="COLUMN", help="The annotator's column, or file, or folder."),
        click.option("--annotator-from", metavar="REGEX", help="Find the annotator in each file's name or path."),
        click.option("--label", metavar="COLUMN", help="The label's column, or the question of an export."),
        list_option("--labels", "A,B,...", "All labels that could be given; any other is refused."),
        list_option("--order", "A,B,...", "The labels from low to high."),
        list_option("--missing", "A,B,...", "What stands for no judgment; '' says that only an empty cell does."),
        click.option("--case-sensitive", is_flag=True, help="Keep Yes and yes apart."),
        click.option(
            "--duplicates",
            type=click.Choice(["error", "first", "last"], case_sensitive=False),
            default="error",
            help="What to do when an annotator gave one item two labels.  [default: error]",
        ),
        list_option("--annotators", "A,B,...", "Who counts; any other column, file or row is left out."),
        click.option(
            "--totals",
            type=click.Choice(["skip", "keep"], case_sensitive=False),
            help="For last rows that could be totals or items.  [default: refused]",
        ),
        click.option(
            "--ids",
            type=click.Choice(["text", "numbers"], case_sensitive=False),
            help="Whether 090 in one file is 90 in another.  [default: refused]",
        ),
        options.unlisted,
        options.table_option("--candidates", "All one-anaphora candidates, the rejected included."),
        click.option("--base", type=click.IntRange(0, 1), default=0, metavar="0|1", help="ANA/ANT's first token."),
        click.option("--inclusive", is_flag=True, help="ANA/ANT's end is the span's last token."),
    ]

    def decorate(command: options.Callback) -> options.Callback:
        for option in reversed(listed):
            command = option(command)
        return command

    return decorate
