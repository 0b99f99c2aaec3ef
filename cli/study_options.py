"""Options that the `annotate` commands share."""

import click

URL_HELP = "The address under which annotators reach the study, as behind a proxy."

study_argument = click.argument("study", type=click.Path(readable=False))
