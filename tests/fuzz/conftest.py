"""Seeded damage to a file, for testing that a parser ends in a result or a clear error."""

import json
import os
import random
import re

import pytest

NUMBERS = [
    "0",
    "-1",
    "-0",
    "00",
    "2",
    "999999999",
    "9" * 30,
    "9" * 5000,
    "1.5",
    "1e999",
    "nan",
    "٣",
    "²",
    "１",
    "",
]
PIECES = [
    *"\t\n\r \0\x0b\x1c\x85\u2028\u3000\ufeff\"'\\/|_-*#+<>()[]{}=:;,.&%?é𠮷",
    *["\r\n", "\n\n", "..", "->", "</", "/>", "<!--", "&#0;", "&x;", "%zz", "\\ud800", "../"],
]
JSON_VALUES = [None, True, 0, -1, 1.5, 10**30, "", "x", "\ud800", [], [[]], [None], [0, 0], ["x"], {}, {"x": None}]
NUMBER = re.compile(rb"\d+")
WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
FIELD = re.compile(rb'[^\t\n ,;|"<>=]+')
LINE = re.compile(rb"[^\n]*\n|[^\n]+")


def replace_match(pattern, data, rng, replacement):
    matches = list(pattern.finditer(data))
    if not matches:
        return data
    match = rng.choice(matches)
    return data[: match.start()] + replacement(match[0], matches) + data[match.end() :]


def change_byte(data, rng):
    at = rng.randint(0, len(data))
    return data[:at] + rng.choice([b"", rng.randbytes(1)]) + data[at + 1 :]


def insert_piece(data, rng):
    at = rng.randint(0, len(data))
    return data[:at] + rng.choice(PIECES).encode() * rng.choice([1, 1, 1, 2, 3000]) + data[at:]


def truncate(data, rng):
    at = rng.randint(0, len(data))
    return rng.choice([data[:at], data[:at], data[at:], data[:at] + data[at + rng.randint(1, 40) :]])


def change_number(data, rng):
    def other(old, _):
        return rng.choice([rng.choice(NUMBERS), str(abs(int(old[:9]) + rng.randint(-3, 3)))]).encode()

    return replace_match(NUMBER, data, rng, other)


def change_part(data, rng):
    """A line, field or word is dropped, doubled, changed in case, or replaced by another of its kind."""

    def other(old, matches):
        another = rng.choice(matches)[0]
        return rng.choice(
            [b"", old * 2, old.swapcase(), another, another, old + another, rng.choice(PIECES).encode()]
        )

    return replace_match(rng.choice([LINE, FIELD, WORD]), data, rng, other)


def swap_lines(data, rng):
    lines = LINE.findall(data) or [b""]
    first, second = rng.randrange(len(lines)), rng.randrange(len(lines))
    lines[first], lines[second] = lines[second], lines[first]
    return b"".join(lines)


def with_other_value(value, rng):
    if not (isinstance(value, list | dict) and value) or rng.random() < 0.15:
        return rng.choice(JSON_VALUES)
    key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = with_other_value(value[key], rng)
    return value


def change_json(data, rng):
    """One value somewhere in a JSON text, or in a line of JSON Lines, takes another type."""
    for parts in ([data], LINE.findall(data) or [b""]):
        at = rng.randrange(len(parts))
        try:
            parts[at] = json.dumps(with_other_value(json.loads(parts[at]), rng)).encode() + b"\n"
        except (ValueError, RecursionError):
            continue
        return b"".join(parts)
    return change_part(data, rng)


MUTATORS = [change_byte, insert_piece, truncate, swap_lines, *[change_number] * 2, *[change_part] * 4]


@pytest.fixture(scope="session")
def mutations():
    """Yields `rounds` damaged copies of `data`, the same for the same seed.

    CORPUSTOOLS_FUZZ_ROUNDS multiplies `rounds`; a longer run starts with the copies of a shorter one.
    """
    factor = int(os.environ.get("CORPUSTOOLS_FUZZ_ROUNDS") or 1)

    def mutations(data, seed, rounds):
        rng = random.Random(seed)
        mutators = MUTATORS + [change_json] * len(MUTATORS) * data.lstrip().startswith((b"{", b"["))
        for _ in range(rounds * factor):
            damaged = data
            for _ in range(rng.choice([1, 1, 1, 2, 3])):
                damaged = rng.choice(mutators)(damaged, rng)
            yield damaged

    return mutations
