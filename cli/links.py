from typing import TYPE_CHECKING

import click

from . import corpus_options, options
from .habits import Command

if TYPE_CHECKING:
    from corpustools.corpus import Corpus


@click.command(cls=Command)
@click.option("--relation", "kinds", multiple=True, metavar="KIND", help="Only this kind. Repeatable, or A,B.")
@corpus_options.annotated_elsewhere
@corpus_options.corpus_arguments
@options.table_output
def links(
    corpus: "Corpus",
    kinds: tuple[str, ...],
    names: dict[str, str],
    tokens_from: "Corpus | None",
    output: str | None,
    to: str | None,
) -> None:
    """List a corpus's own relations as a links table.

    \b
    Example:
      corpustools links corrected/ | corpustools standoff write
    """
    from corpustools.link import extraction
    from corpustools.tables.writing import write_table

    relations = [kind.strip() for listed in kinds for kind in listed.split(",")]
    write_table(extraction.links(corpus, relations=relations, map=names, tokens_from=tokens_from), output, to)
