"""What every command does alike: notes on standard error, short errors, exit statuses, a quiet closed pipe."""

import gc
import io
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NoReturn, TextIO

import click

from corpustools.errors import CheckFailed, InputError, UsageError
from corpustools.interrupts import STOPPING


class WrongUsage(click.ClickException):
    exit_code = 2


class Command(click.Command):
    """Every command is one of these: `@click.command(cls=Command)`. It adds `-q`.

    One that `writes` files runs under the overwrite guard, and has `--overwrite`. Any with `-o` does.
    """

    def __init__(self, *args: Any, writes: bool | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.writes = any(param.name == "output" for param in self.params) if writes is None else writes
        if self.writes:
            help = "Replace even a study, a filled-in sheet or an edited project."
            self.params.append(click.Option(["--overwrite"], is_flag=True, help=help))
        self.params.append(click.Option(["-q", "--quiet"], is_flag=True, help="No counts, notes or progress."))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise WrongUsage(f"{error.format_message()}\nSee '{ctx.command_path} --help'.") from None

    def invoke(self, ctx: click.Context) -> Any:
        from corpustools.guard import guarding
        from corpustools.notes import collect_notes

        quiet = ctx.params.pop("quiet")
        guard = guarding(ctx.params.pop("overwrite")) if self.writes else nullcontext()
        _prepare_process()
        bar = ProgressBar(shown=not quiet and sys.stderr.isatty())
        try:
            with collect_notes(bar.draw) as notes, guard:
                try:
                    super().invoke(ctx)
                finally:
                    bar.clear()
                sys.stdout.flush()
        except BrokenPipeError:
            return
        except CheckFailed as failure:
            _say([*([] if quiet else notes.lines()), f"Failed: {failure}"])
            ctx.exit(3)
        except UsageError as error:
            raise WrongUsage(str(error)) from None
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("memory ran out; give less input at a time, or lower --jobs") from None
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        finally:
            drop_if_unwritable(sys.stdout)
        _say([] if quiet else notes.lines())


def drop_if_unwritable(stream: TextIO) -> None:
    """Python flushes the standard streams once more as it exits, and would complain then."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _say(lines: list[str]) -> None:
    """Notes that nobody can read do not change the exit status."""
    if lines:
        with suppress(OSError):
            click.echo("\n".join(lines), err=True)
        drop_if_unwritable(sys.stderr)


def _prepare_process() -> None:
    """UTF-8 whatever the locale; and a polite kill unwinds, so that no draft or worker is left behind."""
    gc.set_threshold(100_000)  # a corpus is millions of small tuples without cycles, which are no use to scan
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if threading.current_thread() is threading.main_thread():
        for number in STOPPING:
            if signal.getsignal(number) == signal.SIG_DFL:  # not one that nohup ignores
                signal.signal(number, signal.default_int_handler if number == signal.SIGINT else _exit_on_signal)


def _exit_on_signal(number: int, frame: object) -> NoReturn:
    sys.exit(128 + number)


class ProgressBar:
    """Appears once a run has taken half a second."""

    WIDTH = 30

    def __init__(self, *, shown: bool) -> None:
        self.shown = shown
        self.drawn = False
        self.next_time = time.monotonic() + 0.5

    def draw(self, done: int, total: int) -> None:
        if self.shown and total and time.monotonic() >= self.next_time:
            share = min(done / total, 1)
            # The cursor goes back to the start, so that rows on the same terminal overwrite the bar.
            click.echo(f"[{'#' * int(share * self.WIDTH):{self.WIDTH}}] {share:4.0%}\r", err=True, nl=False)
            self.drawn, self.next_time = True, time.monotonic() + 0.1

    def clear(self) -> None:
        if self.drawn:
            click.echo(" " * (self.WIDTH + 7) + "\r", err=True, nl=False)


def write_json(value: object, output: str | None) -> None:
    from corpustools.outputs import write_text

    write_text(json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False) + "\n", output)


@contextmanager
def verdict(failure: str) -> Iterator[None]:
    """Around the writing of a check's result. A `failure` gives exit status 3, even if the reader has left."""
    with suppress(BrokenPipeError):
        yield
    if failure:
        raise CheckFailed(failure)


def report_faults(faults: Sequence[Exception], output: str | None) -> None:
    """A check's result: a line a fault, and exit status 3 if there is one."""
    from corpustools.notes import remark
    from corpustools.outputs import write_text

    with verdict(f"{len(faults):,} fault{'s' * (len(faults) > 1)}" if faults else ""):
        write_text("".join(f"{fault}\n" for fault in faults), output)
    remark("no faults")
