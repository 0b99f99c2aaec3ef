"""Reading judgments, in whatever shape they were collected, for `agree` and `aggregate` alike."""

from .answers import NO_ANTECEDENT, accepted, as_decisions, decision_name
from .coding import Codes, Floats, natural_order, paired
from .ids import as_number
from .judgments import Judgments, Kind
from .labels import SET_SEPARATOR, Scheme
from .mturk import unrejected_rows
from .pile import listed
from .reading import Tables, item_columns, read_judgments, read_spans
from .rulings import read_rulings
from .settings import Names, Reading, names
from .spans import MarkedText

__all__ = [
    "NO_ANTECEDENT",
    "SET_SEPARATOR",
    "Codes",
    "Floats",
    "Judgments",
    "Kind",
    "MarkedText",
    "Names",
    "Reading",
    "Scheme",
    "Tables",
    "accepted",
    "as_decisions",
    "as_number",
    "decision_name",
    "item_columns",
    "listed",
    "names",
    "natural_order",
    "paired",
    "read_judgments",
    "read_rulings",
    "read_spans",
    "unrejected_rows",
]
