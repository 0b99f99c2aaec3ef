"""`corpustools draw`"""

from typing import Any

import click

from corpustools.tables import SUFFIXES

from . import judgment_options, options
from .habits import Command


@click.command(cls=Command)
@click.option("-n", type=click.IntRange(1), required=True, metavar="N", help="How many anaphors or items.")
@judgment_options.list_option("--annotators", "A,B,...", "Make a blank sheet for each, in the folder after -o.")
@click.option(
    "--per-item", type=click.IntRange(1), metavar="K", help="Give each item to K of them.  [default: all]"
)
@click.option(
    "--exclude",
    type=click.Path(),
    metavar="TABLE",
    multiple=True,
    help="A table, or a folder of sheets, whose items are not drawn; repeatable.",
)
@judgment_options.item
@options.seed
@options.table_arguments("TABLE", many=False)
@options.table_output
def draw(output: str | None, to: str | None, **asked: Any) -> None:
    """Draw a seeded sample of anaphors or items, or blank sheets of it.

    With --annotators and -o FOLDER, each gets FOLDER/NAME.xlsx, or the format of --to, with an empty label
    column. Without a folder, all sheets are one table, with an annotator column.

    \b
    Examples:
      corpustools draw mined.tsv -n 200 -o pilot.tsv
      corpustools draw mined.tsv -n 50 --annotators a,b,c -o week1
      corpustools draw mined.tsv -n 50 --annotators a,b,c --exclude week1 -o week2
    """
    from corpustools import sampling
    from corpustools.files import Source
    from corpustools.tables.rows import write_table

    drawn = sampling.draw(**{**asked, "exclude": asked["exclude"] or None})
    if asked["annotators"] and output and output != "-" and Source(output).suffix not in SUFFIXES:
        sampling.write_sheets(drawn, output, to=to or "xlsx")
    else:
        write_table(drawn, output, to)
