from typing import TYPE_CHECKING

import click

from . import corpus_options, options
from .habits import Command, write_json

if TYPE_CHECKING:
    from corpustools.corpus import Corpus
    from corpustools.corpus.inputs import Inputs


@click.command(cls=Command)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--report", type=options.PATH, metavar="FILE.html", help="Also write a page with charts.")
@options.link_choice
@corpus_options.corpus_or_tables("The corpus that a table points into, for distances.")
@options.output_file
def stats(
    inputs: "Inputs",
    corpus: "Corpus | None",
    as_json: bool,
    report: str | None,
    min_score: float | None,
    top: bool,
    output: str | None,
) -> None:
    """Count what is in a corpus, or summarise a links table.

    \b
    Example:
      corpustools standoff read gold.ana | corpustools stats --corpus BNC --report summary.html
    """
    from corpustools import inspection
    from corpustools.outputs import write_text

    result = inspection.stats(inputs, corpus=corpus, min_score=min_score, top=top)
    if report:
        write_text(inspection.stats_report(result), report)
    if as_json:
        write_json(result, output)
    else:
        write_text(inspection.stats_text(result), output)
