"""The `annotate` commands that take a study's answers out."""

import click

from . import options
from .habits import Command, write_json
from .study_options import study_argument


@click.command(cls=Command)
@study_argument
@click.option("--price", type=float, metavar="X", help="The price of one task, for the cost.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.output_file
def status(study: str, price: float | None, as_json: bool, output: str | None) -> None:
    """Show progress, time per item, agreement and cost.

    \b
    Example:
      corpustools annotate status study.db --price 17.7
    """
    from corpustools.annotation import status_summary, study_status
    from corpustools.outputs import write_text

    found = study_status(study, price=price)
    if as_json:
        write_json(found, output)
    else:
        write_text(status_summary(found), output)


@click.command(cls=Command)
@study_argument
@click.option("--anonymize", is_flag=True, help="Replace names and worker ids with pseudonyms.")
@click.option("--gold", is_flag=True, help="Gold links: the adjudicated answers and the unanimous ones.")
@click.option("--checks", is_flag=True, help="The answers to the gold checks, not those to the items.")
@click.option("--excluded", is_flag=True, help="Add the answers of excluded annotators.")
@options.table_output
def export(
    study: str, anonymize: bool, gold: bool, checks: bool, excluded: bool, output: str | None, to: str | None
) -> None:
    """Print the judgments so far, or the gold links.

    \b
    Example:
      corpustools annotate export study.db | corpustools essentiality
      corpustools annotate export study.db --gold | corpustools standoff write
    """
    from corpustools.annotation import export_study
    from corpustools.tables.rows import write_table

    write_table(export_study(study, gold=gold, checks=checks, excluded=excluded, anonymize=anonymize), output, to)


@click.command(cls=Command, writes=True)
@study_argument
@click.argument("copy", type=click.Path(readable=False))
def backup(study: str, copy: str) -> None:
    """Copy a study safely, even while it is served.

    \b
    Example:
      corpustools annotate backup study.db monday.db
    """
    from corpustools.annotation import backup_study

    backup_study(study, copy)
