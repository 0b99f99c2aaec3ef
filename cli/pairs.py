from typing import TYPE_CHECKING, Any

import click

from . import corpus_options, options
from .habits import Command, write_json

if TYPE_CHECKING:
    from corpustools.corpus import Corpus

_RULES = ("nominal-predicate", "compound", "numeral", "formal-noun", "later-sentence")


@click.command(cls=Command)
@click.option("--specials", is_flag=True, help="Add the five special antecedents to each anaphor.")
@click.option(
    "--without",
    multiple=True,
    metavar="RULE",
    shell_complete=options.offering(*_RULES),
    help=f"Switch a rule off: {', '.join(_RULES[:-1])} or {_RULES[-1]}. Repeatable.",
)
@click.option(
    "--max-distance",
    type=click.IntRange(0),
    metavar="N",
    help="Keep antecedents at most N sentences from their anaphor.  [default: any]",
)
@click.option("--no-features", is_flag=True, help="Ignore the analyser's features where the corpus has them.")
@click.option("--stats", is_flag=True, help="Print counts as JSON, in place of rows.")
@corpus_options.corpus_arguments
@options.table_output
def pairs(
    corpus: "Corpus",
    specials: bool,
    without: tuple[str, ...],
    max_distance: int | None,
    no_features: bool,
    stats: bool,
    output: str | None,
    to: str | None,
) -> None:
    """List the noun pairs that could be bridging.

    CORPUS is Japanese in KNP, or English in CoNLL-U with UPOS and dependencies.

    \b
    Examples:
      corpustools pairs KWDLC/knp --specials -o pairs.tsv
      corpustools pairs GUM/dep --max-distance 2 --stats
    """
    from corpustools.candidates import pairing
    from corpustools.tables.rows import write_table

    rules: dict[str, Any] = {"without": without, "features": not no_features, "max_distance": max_distance}
    if stats:
        write_json(pairing.pair_stats(corpus, **rules), output)
    else:
        write_table(pairing.pairs(corpus, specials=specials, **rules), output, to)
