import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import ragtriage
from benchmarks.simulate_runs import drops
from benchmarks.simulated import Setting
from ragtriage.analysis.history import history_of, point_of
from ragtriage.api.run import results_of
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from tests.helpers import STORED
from tests.told import INVENTION, Told, item


class Other(Told):
    pass


def run(day, failing=0, judge=None, ids="", metrics=("strict_faithfulness", "keyword_coverage")):
    fields = {"generated_at": f"2026-03-{day:02}", "keywords": ["stance"]}
    items = [item(f"{ids}{n}", INVENTION if n < failing else None, **fields) for n in range(60)]
    return ragtriage.evaluate(items, metrics, judge or Told())


def history(*runs):
    return history_of(point_of(str(n), results_of(one)) for n, one in enumerate(runs))


def falls(found):
    return found.drops.filter(metric="pass_rate")["run", "since", "is_paired"].rows()


def test_a_real_drop_is_marked_once_and_a_wobble_or_a_recovery_is_not():
    found = history(*(run(day, failing) for day, failing in enumerate([1, 3, 1, 30, 31, 2], 1)))
    assert falls(found) == [(4, 3, True)]
    assert set(found.drops["metric"]) == {"pass_rate", "strict_faithfulness"}


def test_a_slow_slide_is_marked_though_no_step_of_it_is():
    assert falls(history(*(run(day, 4 * day) for day in range(1, 6)))) == [(4, 1, True)]


def test_logs_are_ordered_by_their_answers_and_compared_without_pairs():
    found = history(run(9, 30, ids="late"), run(2, ids="early"))
    assert [point.name for point in found.points] == ["1", "0"]
    assert falls(found) == [(2, 1, False)]


def test_only_the_lines_that_a_new_judge_touches_break_and_nothing_drops_across():
    found = history(run(1), run(2), run(3, 30, Other()), run(4, 30, Other()))
    lines = found.means.pivot("metric", index="run", values="line")
    assert lines["pass_rate"].to_list() == lines["strict_faithfulness"].to_list() == [1, 1, 2, 2]
    assert lines["keyword_coverage"].to_list() == [1, 1, 1, 1]
    assert list(found.breaks) == [3] and found.drops.is_empty()


def test_a_judge_that_returns_is_held_against_its_own_last_run():
    assert falls(history(run(1), run(2, 30, Other()), run(3, 30))) == [(3, 1, True)]


def test_fewer_checks_break_the_line_of_the_pass_rate():
    found = history(run(1, 30), run(2, 30, metrics=["keyword_coverage"]))
    assert found.breaks == {2: "only one of the two has strict_faithfulness"}


def test_a_steady_system_seldom_has_a_drop():
    rng = np.random.default_rng(1)
    marked = [bool(drops(rng, Setting(50, 0.85), 0, n % 2 == 0)) for n in range(12)]
    assert sum(marked) <= 1


def test_the_page_is_offline_and_names_what_it_could_not_read(tmp_path, page):
    run(1).save(tmp_path / "2026/<b>first")
    run(2, 30).save(tmp_path / "2026/second")
    shutil.copytree(tmp_path / "2026/second", tmp_path / "damaged")
    (tmp_path / "damaged/scores.parquet").write_text("no")
    for _ in range(2):  # its own files are in the way the second time
        assert dispatch(["history", str(tmp_path)]) == 0
    page.goto((tmp_path / "history.html").as_uri())
    text = page.locator("body").inner_text()
    assert "Run 2 (2026/second) dropped in pass rate" in text
    assert "damaged is left out" in text and "2026/<b>first" in text
    assert page.locator("img").count() == 3
    assert pl.read_csv(tmp_path / "tables/history_runs.csv")["pass_rate"].to_list() == [1, 0.5]


def test_runs_of_the_first_release_have_a_history_and_an_empty_folder_has_none(tmp_path):
    dispatch(["history", str(STORED), "--out", str(tmp_path)])
    assert pl.read_csv(tmp_path / "tables/history_runs.csv").height == len(
        list(Path(STORED).rglob("run.json"))
    )
    with pytest.raises(UserError, match="holds no run folder"):
        dispatch(["history", str(tmp_path)])
