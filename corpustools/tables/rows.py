"""A table as a stream of rows, so that a result of any size is written in constant memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any

from .schema import column_type

if TYPE_CHECKING:
    import pyarrow as pa

Row = Sequence[Any]
LINK_COLUMNS = ("doc", "anaphor", "antecedent", "anaphor_text", "antecedent_text")


@dataclass(frozen=True)
class Rows:
    """`rows` may be read only once. `types` holds Arrow types that the schemas do not give or that differ.

    `ids` are columns that name the rows, beside those that the schemas know.
    """

    columns: Sequence[str]
    rows: Iterable[Row]
    types: Mapping[str, Any] = field(default_factory=dict)
    ids: Sequence[str] = ()

    @classmethod
    def from_arrow(cls, table: "pa.Table") -> "Rows":
        rows = (
            row
            for batch in table.to_batches(20_000)
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
        )
        return cls(table.column_names, rows, dict(zip(table.column_names, table.schema.types, strict=True)))

    def chunks(self, size: int) -> Iterator[list[Row]]:
        rows = iter(self.rows)
        while chunk := list(islice(rows, size)):
            yield chunk

    def arrow_schema(self) -> "pa.Schema":
        import pyarrow as pa

        declared = {"integer": pa.int64(), "number": pa.float64()}
        return pa.schema(
            (name, self.types.get(name, declared.get(column_type(name) or "", pa.string())))
            for name in self.columns
        )

    def arrow_batches(self) -> Iterator["pa.RecordBatch"]:
        import pyarrow as pa

        schema = self.arrow_schema()
        for chunk in self.chunks(50_000):
            columns = zip(zip(*chunk, strict=True), schema.types, strict=True)
            yield pa.record_batch([pa.array(values, kind) for values, kind in columns], schema=schema)

    def to_arrow(self) -> "pa.Table":
        import pyarrow as pa

        return pa.Table.from_batches(list(self.arrow_batches()), self.arrow_schema())
