"""The `annotate` commands about a study's annotators."""

import click

from . import options
from .habits import Command, verdict
from .study_options import URL_HELP, study_argument


@click.command(cls=Command)
@study_argument
@click.option("--add", multiple=True, metavar="A,B,C", help="Give these annotators a link too.")
@click.option(
    "--renew", multiple=True, metavar="NAME", help="Replace a leaked link: an annotator's, owner, entry or all."
)
@click.option("--url", default="http://127.0.0.1:8000", show_default=True, metavar="URL", help=URL_HELP)
@options.table_output
def links(
    study: str, add: tuple[str, ...], renew: tuple[str, ...], url: str, output: str | None, to: str | None
) -> None:
    """List a study's links, add annotators and renew links.

    \b
    Example:
      corpustools annotate links study.db --add d --url https://example.org/study
    """
    from corpustools.annotation import study_links
    from corpustools.outputs import private
    from corpustools.tables.rows import write_table

    with private():
        write_table(study_links(study, add=",".join(add), renew=renew, url=url), output, to)


@click.command(cls=Command)
@study_argument
@click.argument("annotators", nargs=-1, required=True, metavar="ANNOTATOR...")
@click.option("--undo", is_flag=True, help="Take them back, with the answers whose items still have room.")
def exclude(study: str, annotators: tuple[str, ...], undo: bool) -> None:
    """Exclude annotators, and reopen their items.

    \b
    Example:
      corpustools annotate exclude study.db sim07
    """
    from corpustools.annotation import exclude_annotators

    exclude_annotators(study, annotators, undo=undo)


@click.command(cls=Command)
@study_argument
@click.argument("codes", nargs=-1, metavar="[CODE...]")
@click.option("--annotator", metavar="ID", help="The worker who handed the codes in.")
@options.table_output
def verify(study: str, codes: tuple[str, ...], annotator: str | None, output: str | None, to: str | None) -> None:
    """Check completion codes, or list all that were issued.

    The exit status is 3 if a code that you name is not valid.

    \b
    Example:
      corpustools annotate verify study.db KW7HT4XMAC --annotator sim07
    """
    from corpustools.annotation import verify_codes
    from corpustools.tables.rows import Rows, write_table

    checked = verify_codes(study, codes or None, annotator=annotator)
    rows = list(checked.rows)
    invalid = sum(row[1] != "valid" for row in rows)
    with verdict(f"not valid: {invalid:,} of {len(rows):,}" if codes and invalid else ""):
        write_table(Rows(checked.columns, rows, checked.types), output, to)
