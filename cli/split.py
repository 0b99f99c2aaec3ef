import re
from typing import TYPE_CHECKING

import click

from . import corpus_options, options
from .habits import Command

if TYPE_CHECKING:
    from corpustools.corpus import Corpus
    from corpustools.corpus.inputs import Inputs


def _ratios(ctx: click.Context, param: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in re.split("[,/:]", text)]
    except ValueError:
        raise click.BadParameter("write it as 80,10,10") from None


@click.command(cls=Command)
@click.option("--ratios", callback=_ratios, metavar="A,B,C", help="Of train, dev and test.  [default: 80,10,10]")
@click.option("--folds", type=int, metavar="K", help="K folds instead.")
@click.option("--stratify", metavar="BY", help="A table's column, or a regular expression on the documents' ids.")
@click.option(
    "--keep", type=options.PATH, metavar="DIR", help="Earlier id lists, whose documents stay where they are."
)
@options.seed
@corpus_options.corpus_or_tables("The corpus with the texts of a table's documents.")
@options.table_output
def split(
    inputs: "Inputs",
    corpus: "Corpus | None",
    ratios: list[float] | None,
    folds: int | None,
    stratify: str | None,
    keep: str | None,
    seed: int,
    output: str | None,
    to: str | None,
) -> None:
    """Divide the documents into train, dev and test, or folds.

    Documents with the same text stay together.

    A folder after -o gets id lists for --docs, such as train.id; otherwise the result is a table.

    \b
    Example:
      corpustools split GUM --stratify 'GUM_([a-z]+)' -o splits
    """
    from corpustools import inspection
    from corpustools.outputs import is_folder
    from corpustools.tables.writing import write_table

    table = inspection.split(
        inputs, ratios=ratios, folds=folds, seed=seed, stratify=stratify, keep=keep, corpus=corpus
    )
    if output and is_folder(output) and not to:
        inspection.write_id_lists(table, output, splits=inspection.split_shares(ratios, folds))
    else:
        write_table(table, output, to)
