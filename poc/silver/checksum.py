"""The version checksum that Spark and Databricks write with each commit, and delta-rs does not.

With it, a reader learns the table's id and size from one small file. Without it, Spark replays
the log in a job, which would add a cost to every Spark contender that production does not have.
"""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable


def write_checksums(path: Path) -> None:
    """For each commit that has none yet: one operation, such as a vacuum, may make two."""
    latest = DeltaTable(path)
    for version in range(latest.version(), -1, -1):
        if (file := path / "_delta_log" / f"{version:020}.crc").exists():
            return
        table = latest if version == latest.version() else DeltaTable(path, version)
        file.write_text(json.dumps(_checksum(table)) + "\n")


def _checksum(table: DeltaTable) -> dict[str, object]:
    metadata, protocol = table.metadata(), table.protocol()
    sizes = pa.table(table.get_add_actions())["size_bytes"]
    return {
        "tableSizeBytes": pc.sum(sizes).as_py() or 0,
        "numFiles": len(sizes),
        "numMetadata": 1,
        "numProtocol": 1,
        "metadata": {
            "id": metadata.id,
            "format": {"provider": "parquet", "options": {}},
            "schemaString": table.schema().to_json(),
            "partitionColumns": metadata.partition_columns,
            "configuration": metadata.configuration,
            "createdTime": metadata.created_time,
        },
        "protocol": {
            "minReaderVersion": protocol.min_reader_version,
            "minWriterVersion": protocol.min_writer_version,
        },
    }
