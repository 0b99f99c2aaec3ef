from typing import TYPE_CHECKING

import click

from . import corpus_options, options
from .habits import Command

if TYPE_CHECKING:
    from corpustools.corpus import Corpus


@click.command(cls=Command)
@click.option(
    "--templates",
    shell_complete=options.offering("paper", "extended"),
    default="paper",
    show_default=True,
    metavar="SET",
    help="paper, extended or a file.",
)
@click.option(
    "--tagset",
    shell_complete=options.offering("c5", "c7", "penn", "upos"),
    metavar="NAME",
    help="c5, c7, penn, upos or a file.  [default: recognised]",
)
@click.option("--all", "keep_all", is_flag=True, help="Also list each 'one' that matches nothing.")
@corpus_options.corpus_arguments
@options.table_output
def mine(
    corpus: "Corpus", templates: str, tagset: str | None, keep_all: bool, output: str | None, to: str | None
) -> None:
    """Find one-anaphora candidates in a tagged corpus.

    \b
    Example:
      corpustools mine BNC/Texts --templates extended -o candidates.xlsx
    """
    from corpustools.candidates import mining
    from corpustools.tables.rows import write_table

    write_table(mining.mine(corpus, templates=templates, tagset=tagset, all=keep_all), output, to)
