import json
import re
import shutil

import pytest

from poc.folders import shipped

VIEW, DUCKDB = "lakeflow_mv@spark", "dbt_incremental:signed_delta@duckdb"
MONTHS, SIGNED, FULL = (
    f"delta_merge:{each}@spark" for each in ("affected_months", "signed_delta", "full_refresh")
)


def steady(seconds, rounds=20):
    return [seconds * (1 + number % 4 / 100) for number in range(rounds)]


def test_the_choice_is_made_on_spark_however_fast_duckdb_is(invented_run, poc_here):
    run = invented_run("run", {DUCKDB: steady(0.1), SIGNED: steady(1), FULL: steady(3)})
    out = poc_here("report", run).stdout
    assert f"Provisional verdict: On Spark, warm, at 1M tickets, choose {SIGNED}." in out
    assert "3.0x faster" in out
    assert "poc bench --on databricks" in out
    assert f"choose {SIGNED}" in (run / "summary.md").read_text()


def test_a_wrong_contender_is_never_chosen(invented_run, poc_here):
    run = invented_run("run", {SIGNED: steady(1), MONTHS: steady(2), FULL: steady(3)}, [SIGNED])
    assert f"choose {MONTHS}" in poc_here("report", run).stdout


def test_a_full_refresh_that_leads_is_called_one(invented_run, poc_here):
    out = poc_here("report", invented_run("run", {SIGNED: steady(2), FULL: steady(1)})).stdout
    assert f"choose {FULL}." in out
    assert "a plain full refresh wins" in out


def test_a_tie_goes_to_the_lower_upkeep_and_names_the_unproved_lead(invented_run, poc_here):
    run = invented_run("run", {SIGNED: [*steady(1, 7), 2.01], FULL: [2.5, *[2] * 7]})
    out = poc_here("report", run).stdout
    assert f"choose {FULL} for its smaller code: 8 rounds cannot prove the lead of {SIGNED}" in out
    assert "too close to call" in out
    assert "does not pay" not in out


def test_a_tie_between_equal_code_is_not_put_down_to_smaller_code(invented_run, poc_here):
    run = invented_run("run", {SIGNED: [*[1] * 7, 3], MONTHS: [2] * 8})
    stored = json.loads((run / "run.json").read_text())
    stored["results"][1]["upkeep"] = stored["results"][0]["upkeep"]
    (run / "run.json").write_text(json.dumps(stored))
    assert f"choose {MONTHS}." in poc_here("report", run, "--max-p95", 9).stdout


@pytest.mark.parametrize(
    ("limit", "said"), [(9, f"choose {SIGNED}"), (3, f"choose {MONTHS}"), (1, "no contender has")]
)
def test_the_cheapest_within_the_limit_on_p95_wins(invented_run, poc_here, limit, said):
    run = invented_run("run", {SIGNED: [*steady(1, 19), 5], MONTHS: steady(2)})
    assert said in poc_here("report", run, "--max-p95", limit).stdout


def test_the_view_says_wherever_it_appears_that_it_was_recomputed(invented_run, poc_here):
    run = invented_run("run", {VIEW: steady(1), FULL: steady(3)})
    out = poc_here("report", run).stdout
    page = re.sub(r"<[^>]*>", "", (run / "report.html").read_text())
    for text in (out, page, (run / "summary.md").read_text()):
        assert text.count(VIEW) == text.count(f"{VIEW} (recomputed in full)") > 0


def test_money_follows_the_price_file_and_is_called_an_estimate(invented_run, poc_here, tmp_path):
    prices = (shipped("datasets") / "prices.yml").read_text()
    (tmp_path / "prices.yml").write_text(prices.replace("usd_per_dbu: 0.15", "usd_per_dbu: 2"))
    run = invented_run("run", {SIGNED: [3600] * 20, DUCKDB: [3600] * 20})
    poc_here("report", run, "--prices", tmp_path / "prices.yml", "--refreshes-per-day", 10)
    page = (run / "report.html").read_text()
    # Two cores are half a node: (0.69 * 2 + 0.226) / 2 an hour on Spark, 0.226 / 2 on DuckDB.
    assert "$244.11 (estimate)" in page
    assert "$34.35 (estimate)" in page


def test_a_noisy_machine_gets_a_warning_with_a_remedy(invented_run, poc_here):
    assert "Warning" not in poc_here("report", invented_run("quiet", {SIGNED: steady(1)})).stdout
    noisy = invented_run("noisy", {SIGNED: steady(1)}, other_cpu_s=0.8)
    assert "Close them" in poc_here("report", noisy).stdout


def test_compare_gates_on_a_real_slowdown_and_names_what_differs(invented_run, poc_here):
    before, after = (
        invented_run("a", {SIGNED: steady(1)}),
        invented_run("b", {SIGNED: steady(1.3)}, seed=9),
    )
    assert "differs in seed: 1, then 9" in poc_here("compare", before, after).stdout
    assert "30% slower" in poc_here("compare", before, after, "--fail-slower", 20, status=1).stdout
    poc_here("compare", before, after, "--fail-slower", 40)
    poc_here("compare", after, before, "--fail-slower", 0)
    wrong = invented_run("c", {SIGNED: steady(0.5)}, [SIGNED])
    poc_here("compare", before, wrong, "--fail-slower", 40, status=1)


def test_a_contender_against_a_copy_of_itself_is_too_close_to_call(poc_here, tmp_path):
    """It is called 1 time in 20 by design, so only three calls running would be a fault."""
    copies = [shutil.copy("examples/signed_sums.py", tmp_path / f"{name}.py") for name in "ab"]
    workload = ["--rows", "2000", "--months", "2", "--rounds", "8"]
    assert any(
        "too close to call"
        in poc_here("bench", *copies, *workload, "--out", tmp_path / name).stdout
        for name in "123"
    )
