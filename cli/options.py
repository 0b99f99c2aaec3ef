"""Options that several commands share. Each decorator hands the command one ready object."""

import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from corpustools.errors import UsageError
from corpustools.tables import TABLE_FORMATS

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]

PATH = click.Path(allow_dash=True, readable=False)


def offering(*names: str) -> Callback:
    """For `shell_complete`: the names that fit what was typed, or else files."""

    def complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
        fitting = [CompletionItem(name) for name in names if name.startswith(typed)]
        return fitting or [CompletionItem(typed, type="file")]

    return complete


def formats(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from corpustools.formats import FORMAT_NAMES

    return [name for name in FORMAT_NAMES if name.startswith(typed)]


def bundle(options: list[Decorator], gather: Callable[[dict[str, Any]], None] | None = None) -> Decorator:
    """Add `options` to a command; `gather` turns their values into the arguments that it takes."""

    def decorate(command: Callback) -> Callback:
        @wraps(command)
        def gathered(**values: Any) -> Any:
            if gather:
                gather(values)
            return command(**values)

        decorated: Callback = gathered
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def claim(*paths: str | None) -> None:
    """Standard input can be read only once."""
    meta = click.get_current_context().meta
    meta["stdin"] = meta.get("stdin", 0) + paths.count("-")
    if meta["stdin"] > 1:
        raise UsageError("standard input (-) can stand for only one input; save the other to a file")


output_file = click.option("-o", "--output", type=PATH, metavar="FILE", help="Write here, not to standard output.")
encoding = click.option("--encoding", metavar="NAME", help="The input's encoding.  [default: UTF-8]")
sheet = click.option("--sheet", metavar="NAME", help="The sheet to read from a workbook.")
seed = click.option("--seed", type=int, default=0, show_default=True, help="Fixes all that is random.")

table_output = bundle(
    [
        output_file,
        click.option(
            "--to",
            type=click.Choice(TABLE_FORMATS, case_sensitive=False),
            help="The table's format.  [default: by the name after -o, else tsv]",
        ),
    ]
)
"""Gives `output` and `to`, for `write_table`."""


def _inputs(named: tuple[str, ...]) -> list[str]:
    if not named and sys.stdin.isatty():
        raise UsageError("name a file, or pipe one in")
    paths = list(named or ["-"])
    claim(*paths)
    return paths


def file_arguments(command: Callback) -> Callback:
    """Gives `files`, a list of paths, and their `encoding`. Without a name, standard input is read."""
    argument = click.argument("files", nargs=-1, type=PATH, metavar="FILE...")
    return bundle([argument, encoding], lambda values: values.update(files=_inputs(values["files"])))(command)


def table_arguments(metavar: str = "TABLE...", *, many: bool = True) -> Decorator:
    """Gives `tables`, a list of `TableFile`, or one as `table`. Without a name, standard input is read."""

    def gather(values: dict[str, Any]) -> None:
        from corpustools.tables.reading import TableFile

        named = values.pop("tables")
        paths = _inputs(named if many or not named else (named,))
        reading = values.pop("encoding"), values.pop("sheet")
        files = [TableFile(path, *reading) for path in paths]
        values.update({"tables": files} if many else {"table": files[0]})

    argument = click.argument("tables", nargs=-1 if many else 1, required=False, type=PATH, metavar=metavar)
    return bundle([argument, encoding, sheet], gather)


def table_option(flag: str, help: str, *, required: bool = False) -> Decorator:
    """A second table, such as `--pairs TABLE`, with its own encoding and sheet. Gives a `TableFile` or `None`."""
    name = flag.removeprefix("--").replace("-", "_")

    def gather(values: dict[str, Any]) -> None:
        reading = values.pop(f"{name}_encoding"), values.pop(f"{name}_sheet")
        if values[name] is not None:
            from corpustools.tables.reading import TableFile

            claim(values[name])
            values[name] = TableFile(values[name], *reading, flag)

    return bundle(
        [
            click.option(flag, type=PATH, metavar="TABLE", required=required, help=help),
            click.option(f"{flag}-encoding", metavar="NAME", help=f"The encoding of {flag}."),
            click.option(f"{flag}-sheet", metavar="NAME", help=f"The sheet of {flag}."),
        ],
        gather,
    )


corpus_reading = bundle(
    [
        click.option(
            "--from",
            "format",
            shell_complete=formats,
            metavar="FORMAT",
            help="The corpus's format.  [default: recognised]",
        ),
        click.option(
            "--columns", default="", metavar="NAMES", help="A vertical file's.  [default: form,tag,lemma]"
        ),
        click.option("--docs", type=PATH, metavar="FILE", help="Keep only the documents listed, an id a line."),
        click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: all cores]"),
        click.option("--scheduler", metavar="ADDRESS", help="Read on this dask.distributed cluster."),
        click.option("--skip-bad", is_flag=True, help="Skip and count malformed documents."),
    ]
)


def take_reading(values: dict[str, Any]) -> dict[str, Any]:
    """The values of `corpus_reading`, as arguments for `Corpus`."""
    reading = {name: values.pop(name) for name in ("format", "docs", "jobs", "scheduler", "skip_bad")}
    reading["columns"] = [name.strip() for name in values.pop("columns").split(",") if name.strip()]
    claim(reading["docs"])
    return reading


def _corpus(paths: tuple[str, ...], encoding: str | None, flag: str, reading: dict[str, Any]) -> Any:
    if not paths:
        return None
    from corpustools.corpus import Corpus
    from corpustools.files import Source

    claim(*paths)
    output = click.get_current_context().params.get("output")
    if output and Path(output).is_file() and any(Path(p).exists() and Path(p).samefile(output) for p in paths):
        raise UsageError(f"-o would overwrite the corpus {output}; name another file")
    return Corpus([Source(path, encoding, flag) for path in paths], **reading)


def corpus_arguments(command: Callback) -> Callback:
    """Gives `corpus`, a `Corpus`, from the command's arguments."""

    def gather(values: dict[str, Any]) -> None:
        values["corpus"] = _corpus(values["corpus"], values.pop("encoding"), "--encoding", take_reading(values))

    argument = click.argument("corpus", nargs=-1, required=True, type=PATH)
    return bundle([argument, corpus_reading, encoding], gather)(command)


def corpus_option(help: str, *, required: bool = False) -> Decorator:
    """Gives `corpus`, a `Corpus` or `None`, from `--corpus`."""

    def gather(values: dict[str, Any]) -> None:
        reading = take_reading(values)
        _gather_corpus(values, reading)
        _refuse_idle_docs(values, reading)

    return bundle(_corpus_flags(help, required), gather)


def _refuse_idle_docs(values: dict[str, Any], reading: dict[str, Any]) -> None:
    if reading["docs"] and not values.get("corpus"):
        raise UsageError("--docs picks the documents of a corpus, and none is named (see --corpus)")


def _corpus_flags(help: str, required: bool) -> list[Decorator]:
    return [
        click.option("--corpus", type=PATH, metavar="CORPUS", multiple=True, required=required, help=help),
        corpus_reading,
        click.option("--corpus-encoding", metavar="NAME", help="The encoding of --corpus."),
    ]


def _gather_corpus(values: dict[str, Any], reading: dict[str, Any]) -> None:
    values["corpus"] = _corpus(values["corpus"], values.pop("corpus_encoding"), "--corpus-encoding", reading)


def corpus_or_tables(corpus_help: str | None, *, gives_skip_bad: bool = False) -> Decorator:
    """Gives `inputs`, a `Corpus` or a list of `TableFile`; and the tables' `corpus`, if that has a help."""

    def gather(values: dict[str, Any]) -> None:
        from corpustools.corpus.inputs import sort_inputs

        reading = take_reading(values)
        if corpus_help:
            _gather_corpus(values, reading)
        values["inputs"] = sort_inputs(values.pop("tables"), has_corpus=bool(values.get("corpus")), **reading)
        if isinstance(values["inputs"], list):
            _refuse_idle_docs(values, reading)
        if gives_skip_bad:
            values["skip_bad"] = reading["skip_bad"]

    flags = bundle(_corpus_flags(corpus_help, False) if corpus_help else [corpus_reading], gather)
    return lambda command: table_arguments("INPUT...")(flags(command))


def _gather_annotated(values: dict[str, Any]) -> None:
    pairs = [item.rpartition("=") for listed in values["names"] for item in listed.split(",")]
    if not all(own.strip() for own, _, _ in pairs):
        raise UsageError("write --map as in Coref=identity,Part=bridge")
    values["names"] = {own.strip(): kind for own, _, kind in pairs}
    reading = {"format": values.pop("tokens_format"), "jobs": values["jobs"], "scheduler": values["scheduler"]}
    values["tokens_from"] = _corpus(
        values["tokens_from"], values.pop("tokens_encoding"), "--tokens-encoding", reading
    )


annotated_elsewhere = bundle(
    [
        click.option(
            "--map",
            "names",
            multiple=True,
            metavar="NAME=KIND,...",
            help="What relation names mean: identity, bridge, split-antecedent or sense-anaphor.",
        ),
        click.option(
            "--tokens-from",
            type=PATH,
            metavar="CORPUS",
            multiple=True,
            help="Take ids and tokens from the corpus that the files were made from.",
        ),
        click.option(
            "--tokens-format", shell_complete=formats, metavar="FORMAT", help="The format of --tokens-from."
        ),
        click.option("--tokens-encoding", metavar="NAME", help="The encoding of --tokens-from."),
    ],
    _gather_annotated,
)
"""Gives `names` and `tokens_from`. It stands above `corpus_arguments`, whose `--jobs` it shares."""

link_choice = bundle(
    [
        click.option("--min-score", type=float, metavar="X", help="Keep the antecedents that score X or more."),
        click.option("--top", is_flag=True, help="Keep each anaphor's best antecedent."),
    ]
)
