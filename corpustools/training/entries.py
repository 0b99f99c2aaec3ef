"""Taking values from `model.json`, which may have been edited or damaged, as the types that they should have."""

import reprlib
import sys
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

from ..errors import InputError, UsageError


def entry(card: Mapping[str, Any], name: str, kind: Any, path: Path, default: Any = None) -> Any:
    """`name` is a key, or several joined by dots. `kind` is a dataclass or an annotation, such as `list[str]`."""
    value: Any = card
    for key in name.split("."):
        if not isinstance(value, Mapping):
            raise damaged(f"{name} is missing", path)
        if key not in value:
            value = default
            break
        value = value[key]
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        return _built(card, name, kind, value, path)
    if not _fits(value, kind):
        raise damaged(f"{name} cannot be {reprlib.repr(value)}", path)
    return value


def damaged(cause: str, path: Path) -> InputError:
    return InputError(f"the model is damaged: {cause}", str(path))


def _built(card: Mapping[str, Any], name: str, kind: Any, given: dict[str, Any], path: Path) -> Any:
    defaults = {field.name: None if field.default is MISSING else field.default for field in fields(kind)}
    if strays := sorted(given.keys() - defaults.keys()):
        raise damaged(f"{name} has the unknown key {reprlib.repr(strays[0])}", path)
    values = {f.name: entry(card, f"{name}.{f.name}", f.type, path, defaults[f.name]) for f in fields(kind)}
    try:
        return kind(**values)
    except UsageError as error:
        raise damaged(str(error), path) from None


def _fits(value: Any, kind: Any) -> bool:
    """A model's whole numbers are all counts, and its lists name each thing once."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return any(_fits(value, part) for part in parts)
    if origin is tuple:
        return isinstance(value, list) and len(value) == len(parts) and all(map(_fits, value, parts))
    if origin is list:
        return isinstance(value, list) and all(_fits(v, *parts) for v in value) and len(set(value)) == len(value)
    if kind is float:
        return type(value) in (int, float) and abs(value) <= sys.float_info.max
    return type(value) is kind and (kind is not int or value >= 0)
