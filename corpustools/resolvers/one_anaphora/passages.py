"""A window as the text that an encoder reads."""

from collections.abc import Mapping
from typing import Any

from .occurrences import Occurrence


def passage(one: Occurrence, span: range, marked: Mapping[int, str], tokenizer: Any, room: int) -> str:
    """The words of `span`, with the `marked` ones replaced. If `room` sub-words are too few, those near a mark."""
    texts = {at: marked.get(at, one.words[at].text) for at in span}
    pieces = tokenizer([f" {text}" for text in texts.values()], add_special_tokens=False)["input_ids"]
    sizes = dict(zip(span, map(len, pieces), strict=True))
    kept = []
    for at in sorted(span, key=lambda at: min(abs(at - mark) for mark in marked)):
        room -= sizes[at]
        if room < 0 and at not in marked:
            break
        kept.append(at)
    return "".join(texts[at] + " " * bool(one.words[at].after) for at in sorted(kept)).strip()
