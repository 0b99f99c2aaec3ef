"""WebAnno TSV's layers, escapes and offsets."""

import re
from itertools import accumulate
from typing import NamedTuple

_CORE = "de.tudarmstadt.ukp.dkpro.core.api."
POS = _CORE + "lexmorph.type.pos.POS"
LEMMA = _CORE + "segmentation.type.Lemma"
MORPHOLOGY = _CORE + "lexmorph.type.morph.MorphologicalFeatures"
DEPENDENCY = _CORE + "syntax.type.dependency.Dependency"
COREFERENCE = _CORE + "coref.type.CoreferenceLink"
MENTIONS, LINKS = "webanno.custom.Mention", "webanno.custom.Link"
OUTSIDE = "outside"
"""The feature of `MENTIONS` for relations to something outside the text: `bridge [Writer] 0.5`, joined by `; `."""
DOCUMENT_ID = "#Document.id="
"""Our own line above the first sentence, where the file's name does not tell the id. INCEpTION passes over it."""

_CONTROLS = {"\t": "t", "\n": "n", "\r": "r", "\f": "f", "\b": "b"}
_LETTERS = {letter: control for control, letter in _CONTROLS.items()}


class Layer(NamedTuple):
    """`kind` is SP (spans), CH (chains) or RL (relations). A layer without features still has one column."""

    kind: str
    name: str
    features: tuple[str, ...]

    def __str__(self) -> str:
        return f"#T_{self.kind}={self.name}|{'|'.join(self.features)}"


def escape(value: str) -> str:
    return re.sub(r"->|[\\\[\]|_;*\t\n\r]", lambda match: "\\" + _CONTROLS.get(match[0], match[0]), value)


def escape_text(text: str) -> str:
    return re.sub(r"[\\\t\r\f\x08]", lambda match: "\\" + _CONTROLS.get(match[0], match[0]), text)


def unescape(value: str) -> str:
    return re.sub(r"\\(->|[\\\[\]|_;*tnrfb])", lambda match: _LETTERS.get(match[1], match[1]), value)


def stacked(cell: str) -> list[str]:
    """A cell's values, one an annotation, still escaped."""
    return [] if cell in ("_", "") else re.findall(r"(?:\\.|[^|\\])+", cell)


def utf16_offsets(text: str) -> list[int]:
    """The offset of each character, and of the text's end, as Java counts."""
    return [0, *accumulate(2 if character > "\uffff" else 1 for character in text)]
