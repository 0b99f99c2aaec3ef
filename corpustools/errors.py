"""The ways in which a step can end badly, and how a message names the place."""

from typing import Self


def place(path: str | None, line: int | None = None) -> str:
    """`data.csv, line 3`, or as much of it as is known."""
    return ", ".join(part for part in (path, line and f"line {line}") if part)


class InputError(ValueError):
    """Bad input (exit status 1). The cause names the flag that mends it, if one does."""

    def __init__(self, cause: str, path: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        where = place(self.path, self.line)
        return f"{where}: {self.cause}" if where else self.cause

    def at(self, path: str | None, line: int | None) -> Self:
        """The same error at another place."""
        return type(self)(self.cause, path, line)


class EncodingError(InputError):
    """Bytes that are no text in the given encoding."""


class LimitError(InputError):
    """Input past one of the limits."""


class UsageError(ValueError):
    """Settings that make no sense, whatever the input is (exit status 2)."""


class CheckFailed(Exception):
    """The step did its work, and the answer is no (exit status 3)."""


def missing_extra(extra: str, purpose: str) -> UsageError:
    """The error for an optional dependency that is not installed."""
    return UsageError(f'{purpose} needs the extra "{extra}": in the repository, run pip install ".[{extra}]"')
