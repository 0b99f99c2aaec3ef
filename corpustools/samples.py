"""Handing out the sample data that is installed with the package."""

from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from . import notes
from .files import PathLike
from .guard import refuse
from .outputs import filling


def copy_samples(folder: PathLike) -> None:
    """Copy the sample data into `folder`. If that would change a file there, nothing is copied."""
    samples = dict(_contents(files("corpustools.sample_data"), Path()))
    with filling(Path(folder)) as draft:
        for name, content in samples.items():
            if (path := folder / name).is_file() and path.read_bytes() != content:
                refuse(path, "this differs from the sample of that name")
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
    notes.count(f"files copied to {folder}", len(samples))


def _contents(source: Traversable, target: Path) -> Iterator[tuple[Path, bytes]]:
    for entry in source.iterdir():
        if entry.name.startswith("__"):
            continue
        if entry.is_dir():
            yield from _contents(entry, target / entry.name)
        else:
            yield target / entry.name, entry.read_bytes()
