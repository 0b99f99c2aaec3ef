"""Handing out the sample data that is installed with the package."""

from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from . import notes
from .errors import InputError
from .files import PathLike
from .outputs import open_output


def copy_samples(folder: PathLike) -> None:
    """Copy the sample data into `folder`. If that would change a file there, nothing is copied."""
    samples = dict(_contents(files("corpustools.sample_data"), Path(folder)))
    for path, content in samples.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError("this differs from the sample of that name; name another folder", str(path))
    new = {part for path in samples for part in (path, *path.parents) if not part.exists()}
    try:
        for path, content in samples.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with open_output(path) as stream:
                stream.write(content)
    except BaseException:
        for path in sorted(filter(Path.exists, new), reverse=True):
            (path.unlink if path in samples else path.rmdir)()
        raise
    notes.count(f"files copied to {folder}", len(samples))


def _contents(source: Traversable, target: Path) -> Iterator[tuple[Path, bytes]]:
    for entry in source.iterdir():
        if entry.name.startswith("__"):
            continue
        if entry.is_dir():
            yield from _contents(entry, target / entry.name)
        else:
            yield target / entry.name, entry.read_bytes()
