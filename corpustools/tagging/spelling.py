"""Typographic characters as the taggers know them. Only the taggers see this: the output has the source's own."""

import re
import unicodedata

_PLAIN = str.maketrans("‘’‚‛ʼ“”„‟«»‐‑", '\'\'\'\'\'""""""--')
_NOT_ASCII_OR_WORD = re.compile(r"[^\w\x00-\x7f]+")
_EMPHASIS = re.compile(r"(?<!\w)_++|(?<!_)_++(?!\w)")


def plain(text: str) -> str:
    """Straight quotes and hyphens, a character for a character."""
    return text.translate(_PLAIN)


def symbols_apart(text: str) -> str:
    """Spaces around the signs that tokenisers leave stuck to a word: `one…or`, `one😀`, `_that one_`."""

    def apart(match: re.Match[str]) -> str:
        signs = match[0]
        first = next((at for at, sign in enumerate(signs) if unicodedata.category(sign)[0] in "PS"), None)
        # What comes before that is an accent or a joiner, and belongs to the word.
        return signs if first is None else f"{signs[:first]} {signs[first:]} "

    return " ".join(_NOT_ASCII_OR_WORD.sub(apart, _EMPHASIS.sub(r" \g<0> ", text)).split())
