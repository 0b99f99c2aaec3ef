"""brat standoff: an `.ann` file whose offsets count the characters of the `.txt` beside it.

We write a third file, `.addresses`, so that ids and tokens come back.
"""

from ..base import Format, Writer
from .addresses import SUFFIX
from .configuration import declarations, project_files
from .reader import is_companion, read, recognise, split
from .writer import render

FORMAT = Format(
    recognise,
    split,
    read,
    is_companion=is_companion,
    writer=Writer(
        (".ann", ".txt", SUFFIX),
        "tokens without their fields; labelled mentions of any shape; entities; any relation, with its score",
        render,
        None,
        declare=declarations,
        project=project_files,
    ),
)
