import click

from .train_bridging import bridging
from .train_one_anaphora import one_anaphora


@click.group()
def train() -> None:
    """Train a model, to see whether a data set can be learned.

    \b
    Example:
      corpustools train bridging --corpus KWDLC/knp --train train.tsv --dev dev.tsv -o model
    """


train.add_command(bridging)
train.add_command(one_anaphora)
