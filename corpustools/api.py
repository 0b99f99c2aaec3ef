"""The public API: about one function a command. Tables come back as Arrow tables."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import ParamSpec, TypeVar

import pyarrow as pa

from . import (
    aggregation,
    agreement,
    annotation,
    evaluation,
    inspection,
    labels,
    notes,
    resolvers,
    tagging,
)
from .candidates import noun_pairs, one_anaphors, samples
from .conversion import converter
from .corpus import Corpus
from .errors import CheckFailed, InputError, UsageError
from .files import PathLike
from .guard import guarded
from .link import extraction, standoff
from .notes import collect_notes
from .reports import essentiality as essentiality_page
from .tables import rows, sources
from .tables.rows import Rows
from .tables.sources import TableFile, TableLike

__all__ = [
    "CheckFailed",
    "Corpus",
    "InputError",
    "UsageError",
    "aggregate",
    "agree",
    "backup_study",
    "check_standoff",
    "collect_notes",
    "convert",
    "create_study",
    "draw",
    "essentiality",
    "essentiality_report",
    "evaluate_bridging",
    "evaluate_one_anaphora",
    "exclude_annotators",
    "export_study",
    "links",
    "list_formats",
    "mentions",
    "mine",
    "pair_stats",
    "pairs",
    "predict",
    "read_standoff",
    "read_table",
    "serve_study",
    "split",
    "stats",
    "stats_report",
    "study_links",
    "study_status",
    "tag",
    "train_bridging",
    "train_one_anaphora",
    "validate",
    "verify_codes",
    "write_id_lists",
    "write_sheets",
    "write_standoff",
    "write_table",
]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _public(step: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """The step, with its counts reported once, as totals."""
    return notes.summed()(step)


def _tabular(step: Callable[_Arguments, Rows]) -> Callable[_Arguments, pa.Table]:
    """The step that a command streams, gathered into an Arrow table."""

    @wraps(step)
    def gathered(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> pa.Table:
        return step(*args, **kwargs).to_arrow()

    gathered.__signature__ = signature(step).replace(return_annotation=pa.Table)  # type: ignore[attr-defined]
    return _public(gathered)


@_public
def read_table(path: PathLike, *, encoding: str | None = None, sheet: str | None = None) -> pa.Table:
    """Read a table as the commands do. The cells of TSV, CSV and xlsx come as text."""
    table = sources.read_table(TableFile(path, encoding, sheet))
    for fault in table.unreadable.values():
        raise fault
    return table.data


@_public
@guarded
def write_table(table: TableLike, path: PathLike, *, to: str | None = None, overwrite: bool = False) -> None:
    """Write a table in the format `to`, else the one that the name gives, else TSV."""
    rows.write_table(Rows.from_arrow(sources.read_table(table).data), path, to)


tag = _public(tagging.tag)
mine = _tabular(one_anaphors.mine)
pairs = _tabular(noun_pairs.pairs)
pair_stats = _public(noun_pairs.pair_stats)
read_standoff = _tabular(standoff.read_standoff)
write_standoff = _public(standoff.write_standoff)
check_standoff = _public(standoff.check_standoff)
essentiality = _tabular(labels.essentiality)
essentiality_report = _public(essentiality_page.essentiality_report)

draw = _tabular(samples.draw)
write_sheets = _public(samples.write_sheets)
agree = _public(agreement.agree)
aggregate = _tabular(aggregation.aggregate)

create_study = _public(annotation.create_study)
serve_study = annotation.serve_study
study_links = _tabular(annotation.study_links)
study_status = _public(annotation.study_status)
export_study = _tabular(annotation.export_study)
exclude_annotators = _public(annotation.exclude_annotators)
verify_codes = _tabular(annotation.verify_codes)
backup_study = _public(annotation.backup_study)

convert = _public(converter.convert)
list_formats = converter.list_formats
links = _tabular(extraction.links)
mentions = _tabular(extraction.mentions)
validate = _public(inspection.validate)
stats = _public(inspection.stats)
stats_report = inspection.stats_report
split = _tabular(inspection.split)
write_id_lists = _public(inspection.write_id_lists)

evaluate_bridging = _public(evaluation.evaluate_bridging)
evaluate_one_anaphora = _public(evaluation.evaluate_one_anaphora)

train_bridging = _public(resolvers.train_bridging)
train_one_anaphora = _public(resolvers.train_one_anaphora)
predict = _tabular(resolvers.predict)
