"""Arguments that a caller gives as a dict, or as the flags have them: `["NAME=VALUE", ...]`."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias, TypeVar

from .errors import UsageError

Value = TypeVar("Value")
Assignments: TypeAlias = Mapping[str, Value] | Iterable[str]


def assignments(given: Assignments[Value] | None, flag: str, read: Callable[[str], Value]) -> dict[str, Value]:
    """The values by name. The last `=` of a text divides it, since a name may have one."""
    if given is None or isinstance(given, Mapping):
        return dict(given or {})
    if isinstance(given, str):
        raise UsageError(f"{flag} takes a dict, or a list of texts such as 'NAME=VALUE'")
    values = {}
    for item in (item for text in given for item in str(text).split(",")):
        name, _, value = map(str.strip, item.rpartition("="))
        try:
            if not name:
                raise ValueError
            values[name] = read(value)
        except ValueError:
            raise UsageError(f"{flag} takes a name and its value, joined by =, not {item!r}") from None
    return values
