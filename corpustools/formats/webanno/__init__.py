"""WebAnno TSV 3, which INCEpTION reads and writes."""

from ..base import Format, Writer
from .reader import implied_id, read, recognise, split
from .writer import render

FORMAT = Format(
    recognise,
    split,
    read,
    writer=Writer(
        (".tsv",),
        "all token fields; labelled unbroken mentions; entities; any relation, with its score",
        render,
        None,
        implied_id=implied_id,
    ),
)
