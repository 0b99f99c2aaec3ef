from typing import TYPE_CHECKING

import click

from . import corpus_options, options
from .habits import Command, report_faults

if TYPE_CHECKING:
    from corpustools.corpus import Corpus
    from corpustools.corpus.inputs import Inputs


@click.command(cls=Command)
@click.option(
    "--window",
    type=click.IntRange(0),
    metavar="N",
    help="How many sentences before its anaphor any antecedent may lie.  [default: 2, for one-anaphora only]",
)
@corpus_options.corpus_or_tables("The corpus that a table points into.")
@options.output_file
def validate(inputs: "Inputs", corpus: "Corpus | None", window: int | None, output: str | None) -> None:
    """List every fault of a corpus or a links table.

    \b
    Example:
      corpustools validate links.xlsx --corpus BNC
    """
    from corpustools import inspection

    report_faults(inspection.validate(inputs, corpus=corpus, window=window), output)
