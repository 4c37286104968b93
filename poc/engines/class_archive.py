"""A class-data archive of Spark and Delta, built once. It halves the CPU of a JVM's start."""

import os
import subprocess
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

import psutil
from platformdirs import user_cache_path

from poc.engines.java import delta_jars, java, spark_jars
lazy from poc.engines.spark import start_spark

REHEARSAL = """
    CREATE TABLE t USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true)
        AS SELECT id, now() AS time, CAST(id AS DECIMAL(18, 4)) AS amount FROM range(9);
    DESCRIBE HISTORY t;
    MERGE INTO t USING (SELECT id, sum(amount) AS total FROM table_changes('t', 0) GROUP BY id) s
        ON t.id = s.id WHEN MATCHED THEN UPDATE SET amount = total
        WHEN NOT MATCHED BY SOURCE THEN DELETE
"""
# An archive fits one layout of objects, and one set of modules.
LAYOUT_OPTIONS: list[str] = ["-XX:+UseCompactObjectHeaders"]
MODULE_OPTIONS = ("--add-modules=", "--add-opens=", "--enable-native-access=")


def archive() -> Path:
    """Java checks that an archive fits its jars, and does without one that does not."""
    jars = [Path(java()).resolve(), *delta_jars(), *sorted(spark_jars().glob("*.jar"))]
    key = sha256(repr([(jar, jar.stat().st_mtime) for jar in jars]).encode()).hexdigest()[:12]
    return user_cache_path("kpi-refresh-poc") / f"classes-{key}.jsa"


def build_archive() -> None:
    if (path := archive()).exists():
        return
    print("Preparing Spark for a quicker start. This is done once.", file=sys.stderr)
    others = sorted(path.parent.glob("classes-*.jsa"), key=lambda other: other.stat().st_mtime)
    for outdated in others[:-2]:  # each installation has one, of some 240 MB
        outdated.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as draft:
        command = [sys.executable, "-P", "-m", __name__]
        subprocess.run(command, cwd=draft, capture_output=True, check=False)
        made = Path(draft, "classes.jsa")
        made.touch()  # an empty one, which Java ignores, keeps a failure from being repeated
        made.replace(path)


def _rehearse(folder: Path) -> None:
    listing = [*LAYOUT_OPTIONS, "-XX:TieredStopAtLevel=1", "-XX:DumpLoadedClassList=classes.txt"]
    options = {"spark.driver.extraJavaOptions": " ".join([*listing, "-Djava.io.tmpdir=."])}
    spark = start_spark(folder / "warehouse", folder, more=options)
    for statement in REHEARSAL.split(";"):
        spark.sql(statement).toArrow()
    [jvm] = psutil.Process().children()
    words = jvm.cmdline()
    jvm.terminate()
    jvm.wait()
    dump = [
        "-Xshare:dump",
        "-XX:SharedClassListFile=classes.txt",
        "-XX:SharedArchiveFile=classes.jsa",
    ]
    alike = [*LAYOUT_OPTIONS, *(word for word in words if word.startswith(MODULE_OPTIONS))]
    os.execv(java(), [java(), *alike, *dump, "-cp", words[words.index("-cp") + 1]])


if __name__ == "__main__":
    _rehearse(Path.cwd())
