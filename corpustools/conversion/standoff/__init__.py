"""ANA/ANT standoff files (Khullar et al. 2020, section 4.1): `ANA sid start end`, then its `ANT` lines."""

from .reading import ParsedStandoff, check_standoff, read_standoff
from .syntax import is_standoff
from .writing import write_standoff

__all__ = ["ParsedStandoff", "check_standoff", "is_standoff", "read_standoff", "write_standoff"]
