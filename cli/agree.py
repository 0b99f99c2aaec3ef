"""`corpustools agree`"""

from pathlib import PurePath
from typing import Any

import click

from corpustools.errors import UsageError
from corpustools.tables import SUFFIXES

from . import corpus_options, judgment_options, options
from .habits import Command, verdict, write_json

_MEASURES = "alpha, fleiss, percent, cohen, scott, bennett, brennan-prediger, ac1, ac2"
_LEVELS = ("nominal", "ordinal", "interval", "ratio", "linear", "quadratic", "jaccard", "masi")


@click.command(cls=Command)
@judgment_options.list_option(
    "--measure",
    "NAME",
    f"{_MEASURES}; for spans alpha-u, f1-exact, f1-overlap. Repeatable.  [default: the first three]",
    offered=[*_MEASURES.split(", "), "alpha-u", "f1-exact", "f1-overlap"],
)
@click.option(
    "--level",
    type=click.Choice(_LEVELS, case_sensitive=False),
    metavar="LEVEL",
    help="nominal, ordinal, interval, ratio, linear, quadratic; for sets jaccard, masi.  "
    "[default: nominal; for a scale of numbers, the first three]",
)
@click.option("--by", metavar="WHAT", help="A table by annotator, pair, label, item or any column.")
@click.option("--confusion", is_flag=True, help="The confusion matrix, as a table.")
@click.option("--report", type=click.Path(), metavar="FILE.html", help="Also write one page with all of it.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--min", "minimum", type=float, metavar="X", help="Exit with 3 if the first measure is under X.")
@click.option("--verify", is_flag=True, help="Recompute with statsmodels and krippendorff.")
@click.option("--bootstrap", type=click.IntRange(0), default=0, metavar="N", help="Intervals from N resamples.")
@click.option("--resample", metavar="COLUMN", help="Resample whole groups of items, such as each doc.")
@options.seed
@options.table_option("--gold", "The right label for some items, to measure accuracy.")
@judgment_options.reading("long", "wide", "counts", "spans")
@click.option("--extent", metavar="START-END", help="For --layout spans: where each text starts and ends.")
@corpus_options.corpus_option(
    "Checks links and fills in their texts; for spans, gives each document's length in tokens."
)
@options.table_arguments()
@options.table_output
def agree(as_json: bool, minimum: float | None, output: str | None, to: str | None, **asked: Any) -> None:
    """Measure how far annotators agree, and find who or what is the trouble.

    TABLE has the columns item, annotator and label, or is one annotator's file, named after them. ANA/ANT files
    and the exports of MTurk, Label Studio and doccano are read as they are.

    \b
    Examples:
      corpustools agree judgments.csv --min 0.667 --report agreement.html
      corpustools agree week*/*.xlsx --by annotator
      corpustools agree a.ana b.ana c.ana --candidates mined.tsv
    """
    from corpustools import agreement
    from corpustools.outputs import write_text
    from corpustools.tables.rows import write_table

    by, confusion = asked["by"], asked["confusion"]
    if by and confusion and not as_json:
        raise UsageError("--by and --confusion are a table each; ask for one, or for both with --json")
    if (to or PurePath(output or "").suffix.lower() in SUFFIXES) and not (by or confusion or (as_json and not to)):
        raise UsageError("only --by and --confusion give a table; for the figures themselves, use --json")
    result = agreement.agree(**asked)
    with verdict("; ".join(agreement.failures(result, minimum))):
        if as_json:
            write_json(result, output)
        elif by or confusion:
            table = agreement.confusion_table(result) if confusion else agreement.diagnosis_table(result)
            write_table(table, output, to)
        else:
            write_text(agreement.summary(result), output)
