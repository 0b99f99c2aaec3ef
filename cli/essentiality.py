"""`corpustools essentiality`"""

from typing import TYPE_CHECKING

import click

from . import corpus_options, options
from .habits import Command

if TYPE_CHECKING:
    from corpustools.corpus import Corpus, Inputs
    from corpustools.tables.sources import TableFile


def _values(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    try:
        return {grade.strip().lower(): float(value) for grade, value in (text.split("=") for text in given)}
    except ValueError:
        raise click.BadParameter("write one as in ambiguous=0.6") from None


@click.command(cls=Command)
@options.table_option("--pairs", "Score exactly this table's rows, the unlabelled ones at 0.")
@click.option("--coreferent", is_flag=True, help="Extend each expert label to the antecedent's other mentions.")
@click.option(
    "--value",
    "values",
    multiple=True,
    callback=_values,
    metavar="GRADE=X",
    help="An expert label's score. Repeatable.  [default: essential=1, ambiguous=0.5, optional=0.25]",
)
@click.option("--report", type=click.Path(), metavar="FILE.html", help="Also write a page about the scores.")
@corpus_options.corpus_or_tables("The corpus that votes or judgments point into.", gives_skip_bad=True)
@options.table_output
def essentiality(
    inputs: "Inputs",
    corpus: "Corpus | None",
    pairs: "TableFile | None",
    coreferent: bool,
    values: dict[str, float],
    skip_bad: bool,
    report: str | None,
    output: str | None,
    to: str | None,
) -> None:
    """Turn expert labels or votes into scores from 0 to 1.

    INPUT is a KNP corpus with expert labels, CoNLL-U with CorefUD's Bridge links, a table of bridging
    judgments, or crowd-vote JSON Lines. Among judgments, --skip-bad leaves out the answers that break the
    task's rules.

    \b
    Example:
      corpustools pairs KWDLC --specials | corpustools essentiality KWDLC --pairs - --coreferent
    """
    from corpustools import aggregation
    from corpustools.tables.rows import write_table

    scored = aggregation.essentiality(
        inputs, corpus=corpus, pairs=pairs, coreferent=coreferent, values=values, skip_bad=skip_bad
    )
    if report:
        from corpustools.corpus import Corpus
        from corpustools.reports.essentiality import essentiality_report
        from corpustools.tables.rows import Rows

        table = scored.to_arrow()
        essentiality_report(table, report, corpus=inputs if isinstance(inputs, Corpus) else corpus)
        scored = Rows.from_arrow(table)
    write_table(scored, output, to)
