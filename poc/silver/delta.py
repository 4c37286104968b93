"""Silver as a local Delta table, written with delta-rs."""

import shutil
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Literal, assert_never

import pyarrow as pa
from deltalake import DeltaTable, Field, write_deltalake
from deltalake.schema import PrimitiveType

from poc.folders import file_sizes
from poc.silver.checksum import write_checksums
from poc.tickets.history import DELETED, Commit, Maintenance
from poc.tickets.schema import connect, parquet_files

type Layout = Literal["monthly", "flat"]

FEED = "delta.enableChangeDataFeed"
FILE_BYTES = 32 * 2**20
SPARE_BYTES = 2**30
WITH_MONTH = "select *, date_trunc('month', event_time)::date as event_month from {}"
TOUCHED_MONTHS = """
    select date_trunc('month', event_time)::date from {files} semi join changes using (ticket_id)
    union
    select event_month from changes where not _deleted
"""


class LocalSilver:
    """Keeps nothing about the table in memory, so its folder can be copied and restored."""

    def __init__(
        self, path: Path, schema: pa.Schema, time_zone: str, layout: Layout = "monthly"
    ) -> None:
        self.path = path
        self._schema = schema.append(pa.field("event_month", pa.date32()))
        self._partitions = ["event_month"] if layout == "monthly" else None
        self._connection = connect(time_zone)

    @property
    def version(self) -> int:
        return DeltaTable(self.path).version()

    def create(self, initial: tuple[Path, ...] = ()) -> None:
        if self.path.exists():
            shutil.rmtree(self.path)
        properties = {FEED: "true", "delta.checkpointInterval": "10"}  # as Spark would write it
        table = DeltaTable.create(
            self.path, self._schema, partition_by=self._partitions, configuration=properties
        )
        if initial:
            rows = self._connection.sql(WITH_MONTH.format(parquet_files(initial)))
            batches = rows.to_arrow_reader(100_000).cast(self._schema)
            write_deltalake(table, batches, mode="append", target_file_size=FILE_BYTES)
        write_checksums(self.path)

    def commit(self, commit: Commit) -> set[date | None]:
        """Applies one commit, and returns the months of its rows before and after."""
        table = DeltaTable(self.path)
        self._connection.register("commit_rows", commit.rows)
        changes = self._connection.sql(WITH_MONTH.format("commit_rows")).to_arrow_table()
        changes = changes.select([*self._schema.names, DELETED])
        changes = changes.cast(self._schema.append(pa.field(DELETED, pa.bool_())))
        months = self._touched_months(table, changes)
        columns = {f"`{name}`": f"source.`{name}`" for name in self._schema.names}
        on = f"target.ticket_id = source.ticket_id and ({_within(months)})"
        (
            table.merge(changes, on, "source", "target", streamed_exec=False)
            .when_matched_delete(f"source.{DELETED}")
            .when_matched_update(columns)
            .when_not_matched_insert(columns, f"not source.{DELETED}")
            .execute()
        )
        write_checksums(self.path)
        return months

    def tidy(self) -> None:
        """Vacuums once the replaced files outweigh the table. Small tables never need it."""
        live = sum(Path(uri).stat().st_size for uri in DeltaTable(self.path).file_uris())
        if sum(file_sizes(self.path).values()) > 2 * live + SPARE_BYTES:
            self.maintain("vacuum")

    def restore(self, version: int) -> None:
        if version != self.version:
            DeltaTable(self.path).restore(version)
            write_checksums(self.path)

    def maintain(self, step: Maintenance) -> None:
        table = DeltaTable(self.path)
        match step:
            case "optimize":
                table.optimize.compact()
            case "rewrite":
                rows = pa.RecordBatchReader.from_stream(table.scan()).read_all()
                write_deltalake(table, rows.to_reader(), mode="overwrite")
            case "vacuum":
                table.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)
            case "recreate":
                self.create()
            case "add_column":
                name = f"note_{len(table.schema().fields)}"
                table.alter.add_columns(Field(name, PrimitiveType("string")))
            case "feed_off" | "feed_on":
                table.alter.set_table_properties({FEED: str(step == "feed_on").lower()})
            case _:
                assert_never(step)
        write_checksums(self.path)

    def _touched_months(self, table: DeltaTable, changes: pa.Table) -> set[date | None]:
        files = tuple(Path(uri) for uri in table.file_uris())
        self._connection.register("changes", changes)
        source = parquet_files(files) if files else "(from changes limit 0)"
        rows = self._connection.sql(TOUCHED_MONTHS.format(files=source)).fetchall()
        return {month for (month,) in rows}


def _within(months: Iterable[date | None]) -> str:
    """Lets the merge skip the other months' files. `IN` alone would miss the NULL month."""
    tests = [f"= '{month}'" if month else "is null" for month in months]
    return " or ".join(f"target.event_month {test}" for test in tests) or "false"
