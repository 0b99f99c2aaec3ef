"""MMAX2: a `.mmax` file that leads to one XML file of words and one of markables for each level."""

from ..base import Format
from .reader import is_companion, read, recognise, split

FORMAT = Format(recognise, split, read, is_companion=is_companion)
