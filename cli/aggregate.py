"""`corpustools aggregate`"""

from typing import Any

import click

from . import corpus_options, judgment_options, options
from .habits import Command


@click.command(cls=Command)
@click.option(
    "--method",
    type=click.Choice(["majority", "dawid-skene", "mace"], case_sensitive=False),
    default="majority",
    help="The two models weigh each annotator by their competence.  [default: majority]",
)
@click.option("--disputed", is_flag=True, help="List the disputed items, with a column for your decision.")
@options.table_option("--decisions", "Your own labels for some items, which overrule the method.")
@click.option("--by", type=click.Choice(["annotator"]), help="List each annotator's estimated competence.")
@judgment_options.list_option("--keep", "A,B,...", "List only the items whose answer is one of these labels.")
@judgment_options.reading("long", "wide", "counts")
@corpus_options.corpus_option("Checks links and fills in their texts.")
@options.table_arguments()
@options.table_output
def aggregate(output: str | None, to: str | None, **asked: Any) -> None:
    """Settle on one answer for each item.

    Reads all that agree reads, but for spans. ANA/ANT files give a links table.

    \b
    Examples:
      corpustools aggregate judgments.csv --method dawid-skene
      corpustools aggregate week*/*.xlsx --disputed -o rulings.xlsx
      corpustools aggregate week*/*.xlsx --decisions rulings.xlsx -o labels.csv
      corpustools aggregate a.ana b.ana c.ana | corpustools standoff write
    """
    from corpustools import aggregation
    from corpustools.tables.rows import write_table

    write_table(aggregation.aggregate(**asked), output, to)
