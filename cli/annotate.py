from typing import TYPE_CHECKING

import click

from . import corpus_options, options
from .annotate_people import exclude, links, verify
from .annotate_results import backup, export, status
from .habits import Command
from .study_options import URL_HELP, study_argument

if TYPE_CHECKING:
    from corpustools.corpus import Corpus
    from corpustools.tables.sources import TableFile


@click.group()
def annotate() -> None:
    """Collect judgments in the browser.

    \b
    Example:
      corpustools mine BNC -o mined.tsv
      corpustools annotate create study.db --task one-anaphora --corpus BNC --candidates mined.tsv
      corpustools annotate serve study.db
      corpustools annotate export study.db | corpustools agree
    """


@annotate.command(cls=Command, writes=True)
@study_argument
@click.option(
    "--task",
    type=click.Choice(["bridging", "one-anaphora"], case_sensitive=False),
    required=True,
    help="What to ask.",
)
@options.table_option("--candidates", "The table of pairs, or of mine.", required=True)
@corpus_options.corpus_option("The corpus that the candidates point into.", required=True)
@click.option(
    "--workers",
    type=int,
    metavar="N",
    help="Annotators an item.  [default: all of --annotators, else 8 or 3, as in the papers]",
)
@click.option("--annotators", multiple=True, metavar="A,B,C", help="Who gets a personal link.")
@click.option(
    "--config", type=click.Path(), metavar="FILE", help="Instructions, practice and gold checks, in TOML."
)
@options.seed
def create(
    study: str,
    task: str,
    candidates: "TableFile",
    corpus: "Corpus",
    workers: int | None,
    annotators: tuple[str, ...],
    config: str | None,
    seed: int,
) -> None:
    """Make a study: one file with its text and answers.

    \b
    Example:
      corpustools pairs KWDLC | corpustools annotate create study.db --task bridging \\
          --corpus KWDLC --candidates - --workers 8
    """
    from corpustools.annotation import create_study

    create_study(
        study,
        task=task,
        corpus=corpus,
        candidates=candidates,
        workers=workers,
        annotators=",".join(annotators),
        config=config,
        seed=seed,
    )


@annotate.command(cls=Command)
@study_argument
@click.option("--port", type=int, default=8000, show_default=True, metavar="P", help="0 takes any free port.")
@click.option("--url", metavar="URL", help=URL_HELP)
def serve(study: str, port: int, url: str | None) -> None:
    """Serve a study on loopback, and print its links.

    \b
    Example:
      corpustools annotate serve study.db --port 8000
    """
    from corpustools.annotation import serve_study, study_links
    from corpustools.tables.rows import Rows, write_table

    def print_links(address: str) -> None:
        links = study_links(study, url=address)
        write_table(Rows(links.columns, [row for row in links.rows if row[0] != "crowd"]))

    serve_study(study, port=port, url=url, on_ready=print_links)


for command in (status, export, backup, links, exclude, verify):
    annotate.add_command(command)
