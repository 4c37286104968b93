"""`make perf`: each speed target as a ratio within one run, or two back to back.

Finished runs are kept under --out and not repeated, so it can be stopped and started again.
"""

import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from benchmarks.generating import generator_speed_up
from poc.analysis.figures import significant
from poc.measuring.run import RUN_FILE, Run
from poc.reporting.terminal import note, print_table

SEED = "2027"  # with these sizes, not what anything was tuned on
SMALL, LARGE, HUGE = "1.05M", "10.5M", "105M"
SPREADS = ("recent", "long-tail")

MERGE = "delta_merge:signed_delta@spark"
DBT = {engine: f"dbt_incremental:signed_delta@{engine}" for engine in ("spark", "duckdb")}
EXAMPLE, POLARS = "examples/signed_sums.py@python", "benchmarks/polars_recompute.py@python"
TEXTBOOK_MERGE, TEXTBOOK_DBT = "benchmarks/textbook_merge.py", "benchmarks/textbook_dbt"
INCREMENTAL = [
    *(f"delta_merge:{strategy}@spark" for strategy in ("affected_months", "signed_delta")),
    *(f"dbt_incremental:{s}@{e}" for s in ("affected_months", "signed_delta") for e in DBT),
    "dbt_incremental:insert_overwrite@spark",
]


@dataclass(frozen=True)
class Line:
    what: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "x"
    behind_it: str = ""

    def cells(self) -> list[str]:
        if self.at_least is not None:
            target, met = f"at least {self.at_least:g}{self.unit}", self.value >= self.at_least
        elif self.at_most is not None:
            target, met = f"at most {self.at_most:g}{self.unit}", self.value <= self.at_most
        else:
            target, met = "", True
        verdict = target and ("met" if met else "MISSED")
        return [self.what, f"{self.value:.2f}{self.unit}", target, verdict, self.behind_it]


@dataclass(frozen=True)
class Bench:
    out: Path
    rounds: int

    def __call__(self, name: str, *arguments: str) -> Run:
        folder = self.out / name
        if not ((folder / RUN_FILE).exists() and Run.open(folder).summary.finished):
            note(f"Running {name}")
            shutil.rmtree(folder, ignore_errors=True)
            options = ["--rounds", str(self.rounds), *arguments, "--seed", SEED, "--out", folder]
            subprocess.run([sys.executable, "-m", "poc", "bench", *options], stdout=sys.stderr)
        if not (run := Run.open(folder)).all_right:
            sys.exit(f"A contender was wrong or failed: see {folder}/report.html")
        return run


def seconds(run: Run, contender: str, figure: str = "p95_s") -> float:
    [result] = [each for each in run.summary.results if each.contender == contender]
    return getattr(result, figure)


def fraction(above: float, below: float) -> str:
    return f"{significant(above)} / {significant(below)} s"


def speed_up(what: str, run: Run, ours: str, theirs: str, target: float | None = None) -> Line:
    """With the medians' ratio too, since a few slow rounds decide a p95."""
    slow, fast = seconds(run, theirs), seconds(run, ours)
    typical = seconds(run, theirs, "p50_s") / seconds(run, ours, "p50_s")
    behind_it = f"{fraction(slow, fast)}; {typical:.2f}x on the median"
    return Line(what, slow / fast, at_least=target, behind_it=behind_it)


def growth(what: str, after_s: float, before_s: float, limit: float) -> Line:
    return Line(what, after_s / before_s, at_most=limit, behind_it=fraction(after_s, before_s))


def against_the_textbook(bench: Bench) -> Iterator[Line]:
    stock, tuned = f"{TEXTBOOK_MERGE}@spark-stock", f"{TEXTBOOK_MERGE}@spark"
    ours, theirs = DBT["spark"], f"{TEXTBOOK_DBT}@spark"
    for spread in SPREADS:
        field = MERGE, stock, tuned, ours, theirs
        run = bench(f"textbook-{spread}", *field, "--rows", LARGE, "--spread", spread)
        at = f"10M, {spread}"
        yield speed_up(f"delta_merge / textbook on stock settings, {at}", run, MERGE, stock, 6)
        yield speed_up("  of which the implementation (same settings)", run, MERGE, tuned, 2)
        yield speed_up("  of which the engine's settings", run, tuned, stock)
        yield speed_up(f"dbt_incremental / textbook model on Spark, {at}", run, ours, theirs, 2)


def without_spark(bench: Bench) -> Iterator[Line]:
    ours, theirs = DBT["duckdb"], f"{TEXTBOOK_DBT}@duckdb"
    for spread in SPREADS:
        field = ours, theirs, EXAMPLE, POLARS
        run = bench(f"duckdb-{spread}", *field, "--rows", LARGE, "--spread", spread)
        at = f"10M, {spread}"
        yield speed_up(f"dbt_incremental / textbook model on DuckDB, {at}", run, ours, theirs, 2)
        yield speed_up(f"the example / Polars, {at}", run, EXAMPLE, POLARS, 2)


def the_view(bench: Bench) -> Iterator[Line]:
    field = "lakeflow_mv@spark", "lakeflow_mv@spark-stock"
    for spread in SPREADS:
        run = bench(f"view-{spread}", *field, "--rows", SMALL, "--spread", spread)
        yield speed_up(f"lakeflow_mv / stock settings, 1M, {spread}", run, *field, 4)


def at_scale(bench: Bench) -> Iterator[Line]:
    signed = [MERGE, *DBT.values()]
    small, huge = (
        bench(f"scale-{rows}", *signed, EXAMPLE, POLARS, "--rows", rows, "--spread", "recent")
        for rows in (SMALL, HUGE)
    )
    yield speed_up("the example / Polars, 100M", huge, EXAMPLE, POLARS, 20)
    for each in signed:
        after, before = seconds(huge, each, "p50_s"), seconds(small, each, "p50_s")
        yield growth(f"{each}: median at 100M / at 1M", after, before, 1.5)
    peak = huge.summary.harness_peak_memory_bytes / 1e9
    yield Line("the harness's peak memory, 100M", peak, at_most=4, unit=" GB")


def over_time(bench: Bench) -> Iterator[Line]:
    run = bench(
        "300-rounds", *INCREMENTAL, "--rows", "105k", "--changes", "2000", "--rounds", "300"
    )
    for each in INCREMENTAL:
        durations = [sample.seconds for sample in run.of(each)]
        after, before = median(durations[-50:]), median(durations[:50])
        yield growth(f"{each}: last 50 of 300 rounds / first 50", after, before, 1.25)


def the_harness(bench: Bench) -> Iterator[Line]:
    summary = bench("default", "--rounds", "20").summary
    own = 100 * (1 - summary.contenders_s / summary.wall_s)
    yield Line("the harness's own time in make bench", own, at_most=10, unit="%")


def the_generator(_: Bench) -> Iterator[Line]:
    yield Line("poc generate / dbldatagen, 10M", generator_speed_up(10_500_000, int(SEED)), 2)


PARTS: dict[str, Callable[[Bench], Iterator[Line]]] = {
    "textbook": against_the_textbook,
    "duckdb": without_spark,
    "view": the_view,
    "scale": at_scale,
    "ageing": over_time,
    "harness": the_harness,
    "generator": the_generator,
}


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=f"Of: {', '.join(PARTS)}.")] = None,
    rounds: int = 20,
    out: Path = Path("reports/perf"),
) -> None:
    if strange := set(parts or ()) - PARTS.keys():
        raise typer.BadParameter(f"{strange.pop()} is not one of {', '.join(PARTS)}")
    lines = [*PARTS[part](Bench(out, rounds)) for part in parts or PARTS]
    headings = ["Speed-up on p95, unless said", "Measured", "Target", "", "Behind it"]
    print_table(headings, map(Line.cells, lines))


if __name__ == "__main__":
    typer.run(main)
