"""The recommendation, in plain sentences. It is made within one engine."""

from dataclasses import dataclass

from poc.analysis.figures import compact, money, seconds
from poc.analysis.standings import Standing, by_engine, standings
from poc.analysis.statistics import SAMPLES_TO_BOUND_P95, paired_ratio
from poc.errors import counted
from poc.measuring.run import Run, Summary

ENGINE_NAMES = {
    "spark": "Spark",
    "spark-stock": "Spark with stock settings",
    "duckdb": "DuckDB",
    "python": "plain Python",
    "databricks": "Databricks",
}


@dataclass(frozen=True)
class Verdict:
    winner: Standing | None
    provisional: bool
    headline: str
    reasons: list[str]
    would_change: list[str]
    cannot_tell: list[str]


@dataclass(frozen=True)
class _Choice:
    winner: Standing
    leader: Standing  # the best figure; the winner is another only in a tie
    tied: list[Standing]
    behind: list[Standing]
    within_limit: bool


def verdict(run: Run) -> Verdict:
    summary, everyone = run.summary, standings(run)
    local = summary.setting.site != "databricks"
    fields = by_engine([each for each in everyone if each.eligible])
    ruled_out = [
        f"{each.label} is ruled out: {problem.outcome} in {problem.when}."
        for each in everyone
        if (problem := each.result.problem)
    ]
    if not fields:
        headline = "Nothing can be recommended: no sound contender was right in every round."
        return Verdict(None, local, headline, ruled_out, [], [])

    limit = summary.question.max_p95_s
    (engine, field), *other_fields = fields.items()
    choice, where = _choose(field, limit), _where(engine, summary)
    if not choice.within_limit:
        headline = f"{where}, no contender has a p95 of {seconds(limit)} or less."
    elif len(field) == 1:
        headline = f"{where}, {choice.winner.label} was right, and had no rival."
    elif _lines(choice.winner) == _lines(choice.leader):
        headline = f"{where}, choose {choice.winner.label}."
    else:
        headline = (
            f"{where}, choose {choice.winner.label} for its smaller code:"
            f" {counted(summary.rounds, 'round')} cannot prove the lead of {choice.leader.label}."
        )
    elsewhere = [
        f"On {ENGINE_NAMES[name]}, which is judged apart,"
        f" {'the choice' if len(others) > 1 else 'the one entry'} is"
        f" {best.label} (p95 {seconds(best.result.p95_s)})."
        for name, others in other_fields
        for best in [_choose(others, limit).winner]
    ]
    return Verdict(
        choice.winner if choice.within_limit else None,
        local,
        headline,
        [*_reasons(choice, summary), *elsewhere, *ruled_out],
        _would_change(choice, summary),
        _cannot_tell(summary, len(fields)),
    )


def _where(engine: str, summary: Summary) -> str:
    setting = summary.setting
    start = "cold" if setting.cold else "warm"
    how = "" if setting.site == "databricks" else f", {start}"
    return f"On {ENGINE_NAMES[engine]}{how}, at {compact(summary.dataset.rows)} tickets"


def _p95(standing: Standing) -> float:
    return standing.result.p95_s or 0.0


def _usd(standing: Standing) -> float:
    return standing.cost.usd if standing.cost else 0.0


def _choose(field: list[Standing], limit: float | None) -> _Choice:
    meeting = [each for each in field if limit is None or _p95(each) <= limit]
    by_cost = limit is not None and bool(meeting)
    leader = min(meeting or field, key=_usd if by_cost else _p95)

    def figures(standing: Standing) -> dict[int, float]:
        """A round's cost is its share of the total, by duration."""
        mean = sum(standing.seconds.values()) / len(standing.seconds)
        scale = _usd(standing) / mean if by_cost else 1
        return {number: value * scale for number, value in standing.seconds.items()}

    def beaten(standing: Standing) -> bool:
        ratio = paired_ratio(figures(leader), figures(standing))
        return ratio is not None and ratio.below_one

    tied = [each for each in meeting if not beaten(each)] or [leader]
    winner = min(tied, key=lambda each: (_lines(each), _p95(each)))
    behind = sorted((each for each in field if all(each is not t for t in tied)), key=_p95)
    return _Choice(winner, leader, [t for t in tied if t is not winner], behind, bool(meeting))


def _lines(standing: Standing) -> int:
    return standing.result.upkeep.lines if standing.result.upkeep else 0


def _reasons(choice: _Choice, summary: Summary) -> list[str]:
    winner, question = choice.winner, summary.question
    if not choice.within_limit:
        return [f"The nearest is {winner.label}, at {seconds(winner.result.p95_s)}."]
    rounds = "its one round" if summary.rounds == 1 else f"all {summary.rounds} rounds"
    facts = f"It was right in {rounds}, with a p95 of {seconds(_p95(winner))}"
    if cost := winner.cost:
        facts += f" and {money(cost.usd_a_month)} a month ({cost.basis})"
        facts += f" at {question.refreshes_per_day:g} refreshes a day"
    reasons = [f"{facts}."]
    if question.max_p95_s:
        reasons.append(f"None costs clearly less within your p95 of {seconds(question.max_p95_s)}.")
    if choice.tied:
        others = " and ".join(each.label for each in choice.tied)
        reasons.append(
            f"Against {others} it is too close to call, and it has the least code to keep"
            f" ({_lines(winner)} lines)."
        )
    if choice.behind:
        rival = choice.behind[0]
        if ratio := paired_ratio(winner.seconds, rival.seconds):
            reasons.append(f"Against the next best, {rival.label}: {ratio.in_words}.")
    if winner.result.strategy == "full_refresh" and winner is choice.leader:
        reasons.append("At this size a plain full refresh wins: incremental code does not pay yet.")
    elif (ratio := winner.against_baseline) and not any(
        winner.baseline and winner.baseline.result is each.result
        for each in [*choice.tied, *choice.behind[:1]]
    ):
        reasons.append(f"Against a plain full refresh: {ratio.in_words}.")
    return reasons


def _would_change(choice: _Choice, summary: Summary) -> list[str]:
    result, limit = choice.winner.result, summary.question.max_p95_s
    rows = summary.dataset.rows
    if result.strategy == "full_refresh" or result.kind == "pipeline":
        sizes = f"{compact(rows)},{compact(rows * 10)}"
        found = [
            f"More tickets, since a full recompute grows with them: `poc sweep --rows {sizes}`."
        ]
    else:
        found = ["Larger or more scattered changes: `poc sweep --changes 2k,200k`."]
    if result.strategy == "signed_delta":
        found.append("A KPI that is no sum or count: signed sums cannot keep a distinct count.")
    if not summary.setting.cold and result.start_up_s:
        found.append(
            f"A fresh process for each refresh, which adds about {seconds(result.start_up_s)}:"
            " `--cold`."
        )
    high = choice.winner.p95_interval.high
    if high is None:
        found.append(
            f"More rounds: p95 has no upper bound below {SAMPLES_TO_BOUND_P95}, and this run has"
            f" {summary.rounds}."
        )
    elif limit and choice.within_limit and high > limit:
        found.append(f"More rounds: p95 may be as high as {seconds(high)}, above your limit.")
    return found


def _cannot_tell(summary: Summary, engines: int) -> list[str]:
    found = []
    if summary.setting.site != "databricks":
        found.append(
            "How the view does on Databricks, the only place that refreshes it incrementally, nor"
            " the real bill. `poc bench --on databricks` measures both."
        )
    elif not all(result.billed for result in summary.results if result.samples):
        found.append("The real bill, until `poc costs` has added it.")
    if summary.dataset.workload:
        found.append("What your own corrections look like: `poc import` replays them.")
    if engines > 1:
        found.append("Which engine to use: on one machine DuckDB has no cluster's overhead.")
    return found
