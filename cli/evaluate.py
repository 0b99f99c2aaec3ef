"""`corpustools evaluate`"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import click

from corpustools.errors import UsageError
from corpustools.tables import SUFFIXES

from . import corpus_options, options
from .habits import Command, write_json
from .links import base, inclusive

if TYPE_CHECKING:
    from corpustools.tables.sources import TableFile


def _gather_sides(values: dict[str, Any]) -> None:
    tables = values["tables"]
    encoding, sheet = values.pop("predicted_encoding"), values.pop("predicted_sheet")
    for at, table in enumerate(tables[1:], 1):
        own = {"encoding": encoding or table.encoding, "sheet": sheet or table.sheet}
        tables[at] = replace(table, flag="--predicted", **own)


def sides(command: options.Callback) -> options.Callback:
    """Gives `tables`."""
    flags: list[options.Decorator] = [
        click.option("--predicted-encoding", metavar="NAME", help="That of PREDICTED.  [default: --encoding]"),
        click.option("--predicted-sheet", metavar="NAME", help="That of PREDICTED.  [default: --sheet]"),
    ]
    return options.table_arguments("GOLD PREDICTED")(options.bundle(flags, _gather_sides)(command))


json_flag = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, in fractions.")


@click.group()
def evaluate() -> None:
    """Score predicted links against gold.

    \b
    Example:
      corpustools evaluate bridging gold.tsv predicted.tsv
    """


@evaluate.command(cls=Command)
@sides
@click.option(
    "--threshold", type=float, default=7 / 16, metavar="X", help="A pair is positive from X.  [default: 0.4375]"
)
@click.option(
    "--predicted-threshold", type=float, metavar="X", help="The same for predictions.  [default: --threshold]"
)
@click.option("--sweep", is_flag=True, help="Use the predicted threshold with the best multi_f1. For dev data.")
@options.table_option("--against", "Other predictions, for a paired test.")
@click.option(
    "--bootstrap",
    type=click.IntRange(0),
    default=1000,
    metavar="N",
    help="Resamples of the documents; 0 for no intervals.  [default: 1000]",
)
@options.seed
@json_flag
@options.output_file
def bridging(tables: list["TableFile"], as_json: bool, output: str | None, **asked: Any) -> None:
    """Score essentiality: F1, accuracy, average precision and rank correlation.

    Both are links tables with a score. GOLD has the pairs that are no link too, as essentiality --pairs makes it.

    \b
    Examples:
      corpustools evaluate bridging expert.tsv crowd.tsv --sweep
      corpustools evaluate bridging test.tsv model.tsv --against baseline.tsv --json
    """
    from corpustools.evaluation import bridging_summary, evaluate_bridging

    _check(tables, output)
    _show(evaluate_bridging(*tables, **asked), None if as_json else bridging_summary, output)


@evaluate.command("one-anaphora", cls=Command)
@sides
@corpus_options.corpus_option(
    "Check both sides against this corpus, and also match antecedents by their head word."
)
@options.link_choice
@base
@inclusive
@options.unlisted
@json_flag
@options.output_file
def one_anaphora(tables: list["TableFile"], as_json: bool, output: str | None, **asked: Any) -> None:
    """Score the detection of one-anaphors, the selection of antecedents, and both.

    Each side is a links table or an ANA/ANT file. --min-score and --top apply to PREDICTED.

    \b
    Example:
      corpustools mine BNC | corpustools evaluate one-anaphora gold.ana - --corpus BNC
    """
    from corpustools.evaluation import evaluate_one_anaphora, one_anaphora_summary

    _check(tables, output)
    _show(evaluate_one_anaphora(*tables, **asked), None if as_json else one_anaphora_summary, output)


def _check(tables: list["TableFile"], output: str | None) -> None:
    if len(tables) != 2:
        raise UsageError("name two files, GOLD and PREDICTED; one of them may be - for standard input")
    if PurePath(output or "").suffix.lower() in SUFFIXES:
        raise UsageError("the result is text or, with --json, JSON, and no table; give -o another name")


def _show(result: dict[str, Any], summary: Callable[[dict[str, Any]], str] | None, output: str | None) -> None:
    from corpustools.outputs import write_text

    if summary:
        write_text(summary(result), output)
    else:
        write_json(result, output)
