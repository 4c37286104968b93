import csv
import io
import shutil

import pytest

from poc.measuring.run import Run
from poc.measuring.sweep import Sweep

SIGNED, MONTHS, FULL = (
    f"delta_merge:{each}@spark" for each in ("signed_delta", "affected_months", "full_refresh")
)
WIDTHS = pytest.mark.parametrize("width", [390, 1440])
HOSTILE = "<script>console.error('ran')</script>"


@WIDTHS
def test_the_sample_report_opens_with_its_verdict_first(poc_here, opened, tmp_path, width):
    run = shutil.copytree("reports/sample", tmp_path / "run")
    poc_here("report", run)
    with opened(run / "report.html", width) as page:
        assert page.locator(".verdict h2").bounding_box()["y"] < 300
        assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") >= 6
        headings = page.locator("main > h2").all_inner_texts()
        assert headings == ["Correctness", "Speed", "Cost", "Upkeep", "Method"]


@WIDTHS
def test_a_sweep_shows_each_crossing_or_says_that_it_is_outside(
    invented_run, poc_here, opened, tmp_path, width
):
    cells = {}
    for rows, changes, full, signed in [
        ("1M", "1k", 1, 0.5),
        ("1M", "100k", 1, 2),
        ("100k", "1k", 0.25, 0.5),
        ("100k", "100k", 0.25, 2),
    ]:
        seconds = {FULL: [full] * 8, SIGNED: [signed] * 8, MONTHS: [2 * full] * 8}
        run = invented_run(f"{rows}-{changes}", seconds, rows=rows, changes=changes)
        cells[run.name] = Run.open(run).summary.dataset.workload
    Sweep(command="poc sweep", cells=cells).to_json(tmp_path / "sweep.json")
    poc_here("report", tmp_path)
    with opened(tmp_path / "report.html", width) as page:
        text = page.inner_text("main")
    assert "about 320k" in text  # half-way between 100k and 1M, on a log axis
    assert "about 1.0%" in text
    assert "outside the measured range: not faster even at 1M" in text


@WIDTHS
def test_a_cell_of_the_matrix_opens_its_proof(poc_here, function, opened, tmp_path, width):
    row = f'{{ticket_id: 1, pharmacy_id: "{HOSTILE}", event_time: 2026-08-03, amount: 1}}'
    (tmp_path / "s.yml").write_text(f'title: "{HOSTILE}"\nsteps: [insert: [{row}]]')
    field = [function("sound"), function("empty", "rows = rows.slice(1)")]
    poc_here("check", *field, "--scenario", tmp_path / "s.yml", "--out", tmp_path / "out", status=1)
    with opened(tmp_path / "out/report.html", width) as page:
        assert page.locator(".matrix td").all_inner_texts() == ["right", "silently wrong"]
        page.click(".matrix a")
        assert f'pharmacy_id "{HOSTILE}", month 2026-08-01: gold has no row' in page.inner_text(
            ":target"
        )


def test_one_round_of_one_contender_reads_as_such(poc_here, opened, tmp_path):
    poc_here("bench", "examples/signed_sums.py", "--rows", "2k", "--rounds", 1, "--out", tmp_path)
    with opened(tmp_path / "report.html") as page:
        text = page.inner_text("main")
    assert "1 round of generated changes" in text
    assert "1 rounds" not in text
    assert "rivals" not in text


def test_a_pharmacys_name_stays_text_and_a_refund_stays_a_number(
    poc_here, function, opened, tmp_path
):
    (tmp_path / "sales.csv").write_text(
        f"shop,at,sum\n=1+1,2026-08-03,-5.25\n{HOSTILE},2026-08-03,2.5\n"
    )
    columns = ["--pharmacy", "shop", "--time", "at", "--amount", "sum", "--mix", "amount=1"]
    poc_here("import", tmp_path / "sales.csv", "--to", tmp_path / "d", *columns, "--rounds", 1)
    rows = list(csv.reader(io.StringIO(poc_here("recompute", tmp_path / "d", "--round", 0).stdout)))
    assert ["'=1+1", "2026-08-01", "-5.2500"] in rows

    doubled = function("=doubled", "rows = pa.concat_tables([rows, rows])", under=tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        poc_here("bench", doubled.name, "--data", "d", "--out", "run", status=1)
    assert "\n'=doubled.py@python," in (tmp_path / "run/samples.csv").read_text()
    assert "\n'=1+1," in next((tmp_path / "run/gold").iterdir()).read_text()
    with opened(tmp_path / "run/report.html") as page:
        assert HOSTILE in page.inner_text("main")
