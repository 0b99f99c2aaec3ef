"""`corpustools sample-data`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .habits import Command

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable


@click.command("sample-data", cls=Command, writes=True)
@click.argument("folder", metavar="DIR", type=click.Path())
def sample_data(folder: str) -> None:
    """Copy the bundled sample data into a folder.

    \b
    Example:
      corpustools sample-data demo
    """
    from importlib.resources import files

    from corpustools import guard, notes, outputs

    samples = dict(_contents(files("corpustools.sample_data"), Path()))
    with outputs.filling(Path(folder)) as draft:
        for name, content in samples.items():
            if (path := folder / name).is_file() and path.read_bytes() != content:
                guard.refuse(path, "this differs from the sample of that name")
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
    notes.count(f"files copied to {folder}", len(samples))


def _contents(source: "Traversable", target: Path) -> Iterator[tuple[Path, bytes]]:
    for entry in source.iterdir():
        if entry.name.startswith("__"):
            continue
        if entry.is_dir():
            yield from _contents(entry, target / entry.name)
        else:
            yield target / entry.name, entry.read_bytes()
