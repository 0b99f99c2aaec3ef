"""Options that the `annotate` commands share."""

from pathlib import Path
from typing import Any

import click

from corpustools.errors import UsageError

from .options import bundle

URL_HELP = "The address under which annotators reach the study, as behind a proxy."


def _refuse_overwriting(values: dict[str, Any]) -> None:
    """One slip after -o must not cost all the answers."""
    if values.get("output") and Path(values["output"]).resolve() == Path(values["study"]).resolve():
        raise UsageError("-o names the study itself; choose another file")


study_argument = bundle([click.argument("study", type=click.Path(readable=False))], _refuse_overwriting)
