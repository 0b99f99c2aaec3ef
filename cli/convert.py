from typing import TYPE_CHECKING

import click

from . import corpus_options, options
from .habits import Command

if TYPE_CHECKING:
    from corpustools.corpus import Corpus
    from corpustools.tables.sources import TableFile


def _writable_formats(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from corpustools.conversion.converter import list_formats

    return [name for name, holds in list_formats().items() if holds and name.startswith(typed)]


def _list_formats(ctx: click.Context, param: click.Parameter, wanted: bool) -> None:
    if wanted:
        from corpustools.conversion.converter import list_formats

        for name, holds in list_formats().items():
            click.echo(f"{name:10} {f'read, write  {holds}' if holds else 'read'}")
        ctx.exit()


@click.command(cls=Command)
@click.option(
    "--to",
    shell_complete=_writable_formats,
    metavar="FORMAT",
    help="The format to write.  [default: by the name after -o]",
)
@click.option("-o", "--output", type=options.PATH, help="A file; or a folder, for a file a document.")
@click.option("--strict", is_flag=True, help="If anything would be lost, write nothing and exit with 3.")
@options.table_option("--links", "Write this table's links into the corpus.")
@click.option(
    "--replace", multiple=True, metavar="KIND", help="Keep only --links' links of this kind. Repeatable."
)
@options.link_choice
@corpus_options.annotated_elsewhere
@click.option(
    "--list",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_list_formats,
    help="Show what each format holds.",
)
@corpus_options.corpus_arguments
def convert(
    corpus: "Corpus",
    to: str | None,
    output: str | None,
    strict: bool,
    links: "TableFile | None",
    replace: tuple[str, ...],
    min_score: float | None,
    top: bool,
    names: dict[str, str],
    tokens_from: "Corpus | None",
) -> None:
    """Write a corpus in another format, saying what that cannot hold.

    \b
    Example:
      corpustools convert project/ --map Coref=identity,Part=bridge --to conllu -o corpus.conllu
    """
    from corpustools.conversion import converter

    converter.convert(
        corpus,
        output,
        to=to,
        links=links,
        replace=replace,
        min_score=min_score,
        top=top,
        map=names,
        tokens_from=tokens_from,
        strict=strict,
    )
