"""One file for each annotator."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from .. import notes
from ..errors import InputError, UsageError
from ..files import PathLike
from ..guard import guarded, refuse
from ..outputs import filling
from ..tables.rows import Row, Rows, write_table
from ..tables.sources import TableFile, TableLike, parse_table, read_table

_NOT_IN_A_FILE_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.|^~\$|^$')


@guarded
def write_sheets(table: TableLike, folder: PathLike, *, to: str = "xlsx", overwrite: bool = False) -> list[Path]:
    """Write each annotator's rows of what `draw` gave to `folder/ANNOTATOR.xlsx`, and return the paths.

    A sheet that has been filled in is replaced only with `overwrite`.
    """
    source = read_table(table)
    rest = Rows.from_arrow(source.data.drop_columns([source.require("annotator")]))
    by_annotator: defaultdict[str, list[Row]] = defaultdict(list)
    for name, row in zip(source.strings("annotator"), rest.rows, strict=True):
        by_annotator[name].append(row)
    for name in filter(_NOT_IN_A_FILE_NAME.search, by_annotator):
        raise UsageError(f"a sheet is named after its annotator, and {name!r} cannot be a file's name")
    paths = [Path(folder, f"{name}.{to}") for name in by_annotator]
    for path in paths:
        if path.is_file() and not _is_sheet(path):
            refuse(path, "this exists, and is no sheet with a label column")
    with filling(Path(folder)) as draft:
        for path, rows in zip(paths, by_annotator.values(), strict=True):
            write_table(
                Rows(rest.columns, rows, rest.types, table.ids if isinstance(table, Rows) else ()),
                draft / path.name,
                to,
            )
    others = {*Path(folder).glob(f"[!.~]*.{to}")} - {*paths}
    notes.count(f"other sheets that stay in {os.fspath(folder)}", len(others))
    notes.count(f"sheets written to {os.fspath(folder)}", len(paths))
    return paths


def _is_sheet(path: Path) -> bool:
    with suppress(InputError), notes.collect_notes():
        return bool(parse_table(path.read_bytes(), TableFile(path)).find("label"))
    return False
