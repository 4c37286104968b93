"""Each contender's figures, derived from a stored run."""

from collections import Counter
from dataclasses import dataclass, replace
from statistics import median

from poc.analysis.cost import Cost, cost
from poc.analysis.statistics import ByRound, Interval, Ratio, paired_ratio, quantile_interval
from poc.errors import counted
from poc.measuring.run import Result, Run, Sample

NOISY_SHARE = 0.10  # of the machine's cores, used by others while refreshes were timed
VIEW_NOTE = "recomputed in full"


@dataclass(frozen=True)
class Standing:
    result: Result
    samples: list[Sample]
    cost: Cost | None
    baseline: Standing | None = None  # the full refresh on its engine

    @property
    def label(self) -> str:
        """Says so wherever a view was not refreshed incrementally."""
        if self.result.kind != "pipeline":
            return self.result.contender
        full = sum(str(each.said).startswith("rebuilt") for each in self.samples)
        if self.result.engine != "databricks" or 0 < full == len(self.samples):
            return f"{self.result.contender} ({VIEW_NOTE})"
        note = f" ({VIEW_NOTE} in {full} of {counted(len(self.samples), 'round')})"
        return self.result.contender + note * bool(full)

    @property
    def seconds(self) -> ByRound:
        return {each.round: each.seconds for each in self.samples if each.seconds is not None}

    @property
    def p95_interval(self) -> Interval:
        return quantile_interval(list(self.seconds.values()), 0.95)

    @property
    def eligible(self) -> bool:
        return self.result.outcome == "right" and not self.result.pitfall and bool(self.seconds)

    @property
    def right_rounds(self) -> int:
        return sum(each.outcome == "right" for each in self.samples)

    @property
    def modes(self) -> str:
        """What its refreshes said that they did."""
        said = Counter(each.said for each in self.samples if each.said)
        return ", ".join(f"{count} {mode}" for mode, count in said.most_common())

    @property
    def against_baseline(self) -> Ratio | None:
        return paired_ratio(self.seconds, self.baseline.seconds) if self.baseline else None

    def values(self, meter: str) -> list[float]:
        return [value for each in self.samples if (value := getattr(each, meter)) is not None]

    def typical(self, meter: str) -> float | None:
        return median(values) if (values := self.values(meter)) else None

    def highest(self, meter: str) -> float | None:
        return max(self.values(meter), default=None)


def standings(run: Run) -> list[Standing]:
    """By engine, Spark first, and within one in the order of the run."""
    summary = run.summary
    plain = [
        Standing(result, samples, cost(result, samples, summary))
        for result in summary.results
        for samples in [run.of(result.contender)]
    ]
    full = [each for each in plain if each.result.strategy == "full_refresh" and each.eligible]

    def baseline(standing: Standing) -> Standing | None:
        own = standing.result
        on_engine = [each for each in full if each.result.engine == own.engine]
        best = min(on_engine, key=lambda each: each.result.name != own.name, default=None)
        return None if best is standing or own.outcome != "right" else best

    order = {"databricks": 0, "spark": 1, "spark-stock": 2, "duckdb": 3}
    plain.sort(key=lambda each: order.get(each.result.engine, len(order)))
    return [replace(each, baseline=baseline(each)) for each in plain]


def by_engine(all_standings: list[Standing]) -> dict[str, list[Standing]]:
    engines: dict[str, list[Standing]] = {}
    for standing in all_standings:
        engines.setdefault(standing.result.engine, []).append(standing)
    return engines


def warnings(run: Run) -> list[str]:
    summary, found = run.summary, []
    if not summary.finished:
        found.append(
            f"The run was stopped after {summary.rounds} of {summary.planned_rounds} rounds."
        )
    metered = [
        (s.other_cpu_s, s.seconds) for s in run.samples if s.other_cpu_s is not None and s.seconds
    ]
    if metered and summary.setting.cores:
        others, seconds = map(sum, zip(*metered, strict=True))
        if (share := others / seconds / summary.setting.cores) > NOISY_SHARE:
            found.append(
                f"The machine was noisy: other programs used {share:.0%} of its cores during the"
                " refreshes. Close them, or use a machine of its own, and run again."
            )
    return found
