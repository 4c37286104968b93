"""`make profile`: where each contender's refresh spends its time, statement by statement."""

import os
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from benchmarks import timeline
from poc.engines.spark_settings import require_spark
from poc.folders import scratch
from poc.reporting.terminal import note, print_table
from poc.runners.contender import resolve_all
from poc.runners.worker import Worker
from poc.silver.delta import LocalSilver
from poc.tickets.dataset import Dataset
from poc.tickets.generator import generate
from poc.tickets.workload import DEFAULT_CHANGES, Workload

WARM_UP_ROUNDS = 4
SMALLEST_SHARE = 0.02

type Seconds = dict[str, float]


def main(
    contenders: list[str],
    rows: str = "1M",
    spread: str = "recent",
    rounds: int = 8,
    after: Annotated[int, typer.Option(help="Rounds that age silver before the start.")] = 0,
) -> None:
    field = resolve_all(contenders)
    if any(contender.on_spark for contender in field):
        require_spark()
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])  # so that workers find `timeline`
    played = range(after + 1, after + WARM_UP_ROUNDS + rounds + 1)
    workload = {"rows": rows, "spread": spread, "changes": DEFAULT_CHANGES, "rounds": played[-1]}
    with scratch() as folder, ExitStack() as stack:
        dataset = generate(Workload.model_validate(workload), folder / "dataset")
        silver = LocalSilver(folder / "silver", dataset.schema, "UTC")
        silver.create(dataset.initial)
        for commit in [*dataset.commits(number) for number in range(1, after + 1)]:
            silver.commit(commit)
        workers = {}
        for number, contender in enumerate(field):
            worker = Worker(folder / f"state-{number}", folder / f"scratch-{number}")
            workers[contender.label] = stack.enter_context(worker)
            worker.attach(contender, silver.path, "UTC")
            worker.refresh()
            worker.pause()
        for label, timelines in _play(dataset, silver, workers, played).items():
            _print(label, timelines[WARM_UP_ROUNDS:])


def _play(
    dataset: Dataset, silver: LocalSilver, workers: dict[str, Worker], rounds: range
) -> dict[str, list[Seconds]]:
    timelines = defaultdict(list)
    for number in rounds:
        note(f"Round {number}")
        for commit in dataset.commits(number):
            silver.commit(commit)
        for label, worker in workers.items():
            worker.resume()
            worker.call(timeline.start)
            worker.refresh()
            timelines[label].append(worker.call(timeline.stop))
            worker.gold()  # as a benchmark does, which leaves Delta's snapshot in the cache
            worker.pause()
    return timelines


def _print(label: str, timelines: list[Seconds]) -> None:
    whole = median(sum(seconds.values()) for seconds in timelines)
    statements = dict.fromkeys(statement for seconds in timelines for statement in seconds)
    typical = {s: median(seconds.get(s, 0) for seconds in timelines) for s in statements}
    shown = {s: taken for s, taken in typical.items() if taken >= SMALLEST_SHARE * whole}
    shown["(smaller statements)"] = sum(typical.values()) - sum(shown.values())
    shown["(the whole refresh)"] = whole
    print_table([label, "Median, s"], ([s, f"{taken:.3f}"] for s, taken in shown.items()))


if __name__ == "__main__":
    typer.run(main)
