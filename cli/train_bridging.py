from typing import Any

import click

from . import corpus_options, options, training_options
from .habits import write_json


@click.command(cls=training_options.TrainingCommand)
@corpus_options.corpus_option("The corpus that the tables point into.", required=True)
@training_options.training_tables
@options.table_option("--dev", "Picks the best epoch, and calibrates the scores.", required=True)
@training_options.model_output
@click.option(
    "--encoder",
    metavar="NAME",
    help="A Hugging Face name or a folder.  [default: nlp-waseda/roberta-base-japanese for KNP, "
    "else FacebookAI/roberta-base]",
)
@click.option(
    "--preset",
    type=click.Choice(["expert", "crowd", "both-ranking", "both-mse"], case_sensitive=False),
    default="expert",
    show_default=True,
    help="The paper's values for the next four.",
)
@click.option(
    "--loss",
    type=click.Choice(["ranking", "mse", "logistic"], case_sensitive=False),
    help="The first two are the paper's.",
)
@click.option("--epochs", type=int, metavar="N", help="Passes over the data.")
@click.option("--learning-rate", type=float, metavar="X", help="At its peak.")
@click.option("--warmup", type=int, metavar="N", help="Steps up to the peak.")
@click.option("--batch-size", default=32, show_default=True, metavar="N", help="Documents a step.")
@click.option("--weight-decay", default=0.01, show_default=True, metavar="X", help="AdamW's.")
@click.option("--eps", default=1e-8, show_default=True, metavar="X", help="AdamW's.")
@click.option("--features", is_flag=True, help="Add distance, dependency and particle features.")
@click.option("--hidden", default=1024, show_default=True, metavar="N", help="The pair scorer's size.")
@click.option("--scorer-rate", type=float, metavar="X", help="The new weights' rate.  [default: --learning-rate]")
@click.option(
    "--scorer-epochs",
    default=0,
    show_default=True,
    metavar="N",
    help="First train the scorer alone, which is quick and gives a short run a head start.",
)
@click.option("--scorer-dropout", default=0.0, show_default=True, metavar="X", help="On the scorer's input.")
@click.option("--layers", type=int, metavar="N", help="Keep only the encoder's lowest N layers.")
@click.option("--dropout", type=float, metavar="X", help="In the encoder.  [default: its own]")
@click.option("--freeze-embeddings", is_flag=True, help="Leave the word embeddings as they are; quicker on a CPU.")
@click.option(
    "--max-length", type=int, metavar="N", help="A window's sub-words.  [default: the encoder's, to 512]"
)
@click.option(
    "--spaced/--as-written",
    default=None,
    help="Whether the encoder gets a space between words.  [default: only the paper's encoder]",
)
@options.seed
@click.option("--seeds", default=1, show_default=True, metavar="N", help="Train N times, from --seed up.")
def bridging(**arguments: Any) -> None:
    """Train the bridging model of Ueda and Kurohashi (2022), and print its dev figures as JSON.

    After a kill, the same command goes on from its last checkpoint.

    \b
    Example:
      corpustools train bridging --corpus KWDLC/knp --train train.tsv --dev dev.tsv -o model
    """
    from corpustools.resolvers.bridging.training import train_bridging

    write_json(train_bridging(**arguments), None)
