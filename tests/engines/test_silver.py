from deltalake import DeltaTable

from poc.silver.delta import LocalSilver
from poc.tickets.generator import generate
from poc.tickets.workload import Workload


def test_every_commit_has_the_checksum_that_spark_would_have_written(tmp_path):
    dataset = generate(Workload(rows=2_000, rounds=1), tmp_path / "dataset")
    silver = LocalSilver(tmp_path / "silver", dataset.schema, "UTC")
    silver.create(dataset.initial)
    for commit in dataset.commits(1):
        silver.commit(commit)
    silver.maintain("vacuum")

    assert "VACUUM START" in {commit["operation"] for commit in DeltaTable(silver.path).history()}
    written = sorted(int(file.stem) for file in silver.path.glob("_delta_log/*.crc"))
    assert written == list(range(silver.version + 1))
