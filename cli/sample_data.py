import click

from .habits import Command


@click.command("sample-data", cls=Command, writes=True)
@click.argument("folder", metavar="DIR", type=click.Path())
def sample_data(folder: str) -> None:
    """Copy the bundled sample data into a folder.

    \b
    Example:
      corpustools sample-data demo
    """
    from corpustools.samples import copy_samples

    copy_samples(folder)
