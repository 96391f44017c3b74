"""`compare` on any number of runs."""

import numpy as np
import polars as pl
import pytest

import ragtriage
from benchmarks.simulate_runs import of_equal_runs, settles
from benchmarks.simulated import Setting
from ragtriage.analysis.standings import places
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from tests.gating import USUAL, scored
from tests.told import INVENTION, REFUSAL, item, judged

METRICS = ["strict_faithfulness", "answer_relevance"]


def run(failing, items=40, fault=INVENTION, **fields):
    return judged(
        [item(n, fault if n in failing else None, **fields) for n in range(items)], METRICS
    )


def said(comparison, folder):
    return (comparison.save(folder) / "compare.md").read_text().replace("\\", "")


def test_a_clear_winner_stands_alone(tmp_path):
    found = ragtriage.compare(run(range(20)), run(()), run(range(10, 40)))
    assert found.runs["run", "standing", "pass"].rows() == [
        *(("B", "best", 40), ("A", "worse", 20), ("C", "worse", 10))
    ]
    assert found.tied == []
    assert "is best on the pass rate, by more than noise" in said(found, tmp_path)


def test_more_runs_need_a_larger_gap():
    best, behind, questions = [1.0] * 40, [0.0] * 6 + [1.0] * 34, pl.Series(range(40))
    two = places(pl.DataFrame({"a": best, "b": behind}), questions)
    eight = places(pl.DataFrame({"a": best, **dict.fromkeys("bcdefgh", behind)}), questions)
    assert (two["standing"][1], eight["standing"][1]) == ("worse", "tied")
    assert eight["more_questions"][1] > 0


def test_equal_configurations_seldom_have_a_winner_and_the_questions_asked_for_settle_a_tie():
    rng = np.random.default_rng(1)
    rates = of_equal_runs(rng, Setting(100, 0.85, steady=0.0), 200)
    assert rates["sole winner"] <= 0.07 and rates["some run called worse"] <= 0.07
    assert 0.7 <= settles(rng, Setting(100, 0.95), 200) <= 0.92


def test_a_tie_says_what_would_settle_it_and_which_is_cheapest(tmp_path):
    runs = (run(failing, generation_cost=cost) for failing, cost in [((), 3), ((), 2), ([1], 1)])
    found = ragtriage.compare(*runs)
    assert found.runs["more_questions"].is_null().to_list() == [True, True, False]
    page = said(found, tmp_path)
    assert "A and B are so level" in page and "would tell it from C." in page
    assert "costs least, at 1 an answer" in page


def test_too_few_questions_name_no_winner(tmp_path):
    found = ragtriage.compare(run((), 9), run(range(9), 9), run(range(9), 9))
    assert len(found.tied) == 2
    assert "No run can be called best" in said(found, tmp_path)


def test_a_cost_that_only_some_answers_report_is_not_a_low_cost():
    partly = judged([item(n, generation_cost=1 if n else None) for n in range(40)], METRICS)
    found = ragtriage.compare(partly, run((), generation_cost=2, generation_seconds=0.5))
    assert found.runs["cost", "median_seconds"].rows() == [(None, None), (2.0, 0.5)]


def test_runs_are_ranked_on_the_items_that_all_have(tmp_path):
    found = ragtriage.compare(run(range(20, 40)), run(range(5), 20), run(range(9)))
    assert found.runs["run", "pass"].rows() == [("A", 20), ("B", 15), ("C", 11)]
    assert "Left out, as they are not the same in every run: 20, 21" in said(found, tmp_path)


def test_ranking_by_a_metric_gives_inventions_no_credit():
    runs = (run(range(30)), run(range(10), fault=REFUSAL), run(range(30)))
    assert ragtriage.compare(*runs, by="answer_relevance").runs["run"][0] == "B"
    with pytest.raises(UserError, match="They all have: pass_rate, strict_faithfulness"):
        ragtriage.compare(*runs, by="mrr")


def test_judge_errors_are_pointed_out(tmp_path):
    erring = run(range(3), fault={"failing": ["ClaimsQuestion"]})
    assert "an error in B (3)" in said(ragtriage.compare(run(()), erring, run(())), tmp_path)


def test_a_folder_of_runs_is_taken_in_natural_order(tmp_path, capsys):
    for name in ("k=10", "k=2", "k=1"):
        scored(USUAL).save(tmp_path / "all" / name)
    dispatch(["compare", str(tmp_path / "all"), "--by", "given", "--out", str(tmp_path / "all")])
    names = pl.read_csv(tmp_path / "all/tables/settings.csv")["name"]
    assert [name.rpartition("/")[2] for name in names] == ["k=1", "k=2", "k=10"]
    with pytest.raises(UserError, match="from 2 to 200 runs, and found 1"):
        dispatch(["compare", str(tmp_path / "all/k=1")])
    with pytest.raises(UserError, match="not a run folder, nor the name of a DVC experiment"):
        dispatch(["compare", str(tmp_path / "all"), str(tmp_path / "absent")])


@pytest.mark.parametrize("items", [6, 40])
def test_a_ranked_pass_rate_has_the_interval_of_its_runs_own_report(items):
    runs = [run(range(failing), items) for failing in range(3)]
    ranked = ragtriage.compare(*runs).runs["ci_low", "ci_high"].rows()
    assert ranked == [pytest.approx((one.outcomes.ci_low, one.outcomes.ci_high)) for one in runs]
