"""Options that the commands around models share."""

from typing import Any

import click

from .habits import Command
from .options import PATH, Callback, Decorator, bundle, claim

device = click.option(
    "--device", default="auto", show_default=True, metavar="NAME", help="auto, cpu, cuda or cuda:N."
)

model_output = bundle(
    [
        click.option(
            "-o", "--output", type=PATH, required=True, metavar="MODEL", help="The model folder to write."
        ),
        click.option("--restart", is_flag=True, help="Give up an unfinished run, in place of going on with it."),
        device,
        click.option(
            "--precision",
            type=click.Choice(["auto", "fp32", "bf16", "fp16"], case_sensitive=False),
            default="auto",
            help="Of training.  [default: bf16 or fp16 on CUDA, else fp32]",
        ),
    ]
)
"""Gives `output`, `restart`, `device` and `precision`."""


class TrainingCommand(Command):
    """Reads `--train a b` as `--train a --train b`, and so for `--corpus`, so that a shell's `*` works there."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, writes=False, **kwargs)  # a model replaces only a model

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for word in args:
            if len(spelled) > 1 and spelled[-2] in ("--train", "--corpus") and not word.startswith("-"):
                spelled.append(spelled[-2])
            spelled.append(word)
        return super().parse_args(ctx, spelled)


def training_tables(command: Callback) -> Callback:
    """Gives `train`, a list of `TableFile`."""

    def gather(values: dict[str, Any]) -> None:
        from corpustools.tables.sources import TableFile

        reading = values.pop("train_encoding"), values.pop("train_sheet")
        claim(*values["train"])
        values["train"] = [TableFile(path, *reading, "--train") for path in values["train"]]

    options: list[Decorator] = [
        click.option(
            "--train", type=PATH, metavar="TABLE...", multiple=True, required=True, help="What to learn."
        ),
        click.option("--train-encoding", metavar="NAME", help="The encoding of --train."),
        click.option("--train-sheet", metavar="NAME", help="The sheet of --train."),
    ]
    return bundle(options, gather)(command)
