from typing import Any

import click

from . import corpus_options, options, training_options
from .habits import write_json
from .links import base, inclusive


@click.command("one-anaphora", cls=training_options.TrainingCommand)
@corpus_options.corpus_option("The corpus that the links point into.", required=True)
@training_options.training_tables
@base
@inclusive
@options.unlisted
@training_options.model_output
@click.option(
    "--model",
    type=click.Choice(["cloze", "linear", "mlp", "bilstm", "bert"], case_sensitive=False),
    default="cloze",
    show_default=True,
    help="cloze is the best; linear needs no download; the last three are the paper's.",
)
@click.option("--folds", type=int, metavar="N", help="First cross-validate by document; the paper has 5.")
@click.option("--augment", default=0, metavar="N", help="Add up to N examples made from repeated nouns.")
@click.option(
    "--negatives",
    type=click.Choice(["balanced", "all"], case_sensitive=False),
    help="How many to train on.  [default: balanced for the paper's models, else all]",
)
@click.option(
    "--vectors",
    type=options.PATH,
    metavar="FILE",
    help="fastText's .bin or .vec, or its .gz.  [default: trained here]",
)
@click.option("--hidden", type=int, metavar="N", help="Units.  [default: mlp 768, bilstm 64]")
@click.option(
    "--encoder",
    metavar="NAME",
    help="A Hugging Face name or a folder.  [default: cloze FacebookAI/roberta-base, "
    "bert google-bert/bert-base-uncased]",
)
@click.option("--layers", type=int, metavar="N", help="Keep only bert's lowest N layers.")
@click.option("--max-length", type=int, metavar="N", help="Sub-words that the encoder reads.  [default: 300]")
@click.option("--epochs", type=int, metavar="N", help="At most.  [default: 100; cloze and linear 40]")
@click.option("--patience", type=int, metavar="N", help="Stop after N epochs without a gain.  [default: 10]")
@click.option("--batch-size", type=int, metavar="N", help="Examples a step.  [default: 16; cloze and linear 128]")
@click.option(
    "--learning-rate", type=float, metavar="X", help="Adam's.  [default: 0.001; bert 2e-5; cloze and linear 0.1]"
)
@options.seed
def one_anaphora(**arguments: Any) -> None:
    """Train detection and selection, after Khullar et al. (2020), and print counts and figures as JSON.

    --train takes links tables or ANA/ANT files. A 'one' that they do not list counts as no anaphor.

    \b
    Example:
      corpustools train one-anaphora --corpus ewt --train ewt.ana --folds 5 -o model
    """
    from corpustools.resolvers.one_anaphora.training import train_one_anaphora

    write_json(train_one_anaphora(**arguments), None)
