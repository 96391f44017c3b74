import numpy as np
import polars as pl
import pytest
from scipy.stats import norm, spearmanr

from ragtriage.analysis.intervals import mean_interval
from ragtriage.analysis.statistics import latency, spearman, summary
from ragtriage.config.settings import Price
from ragtriage.judges.protocol import Call
from ragtriage.metrics.base import Score
from ragtriage.runs.manifest import totals
from ragtriage.runs.results import Results
from ragtriage.samples.table import to_frame
from ragtriage.scoring.tables import calls_frame, score_row, scores_frame
from tests.helpers import sample


def results(rows, calls=()):
    samples = to_frame([sample(id, question=id) for id in dict.fromkeys(row[0] for row in rows)])
    record = {"needs": (), "traits": {}, "scale": {"version": 1, "settings": {}, "judge": None}}
    scores = scores_frame([score_row(*row) for row in rows])
    return Results(samples, scores, calls_frame(calls), {"records": {r[1]: record for r in rows}})


def test_the_summary_uses_scored_rows_and_counts_the_rest():
    scores = [
        *map(Score, (0.0, 0.2, 0.6, 1.0)),
        Score.error("bad_reply"),
        Score.not_applicable("no_claims"),
    ]
    rows = [(str(n), "m", one) for n, one in enumerate(scores)] + [("0", "none", scores[4])]
    found, empty = summary(results(rows)).to_dicts()
    assert (found["n"], found["not_applicable"], found["error"]) == (4, 1, 1)
    assert found["mean"] == pytest.approx(1.8 / 4)
    assert found["sd"] == pytest.approx(((0.45**2 + 0.25**2 + 0.15**2 + 0.55**2) / 3) ** 0.5)
    assert (found["q1"], found["median"], found["q3"]) == pytest.approx((0.15, 0.4, 0.7))
    assert found["ci_low"] is None
    assert (empty["n"], empty["mean"]) == (0, None)


def test_copies_of_an_answer_do_not_narrow_the_interval():
    values, questions = pl.Series(np.linspace(0, 1, 12)), pl.Series(range(12))
    once = mean_interval(values, questions)
    assert mean_interval(pl.concat([values] * 5), pl.concat([questions] * 5)) == pytest.approx(once)
    assert mean_interval(pl.concat([values[:9]] * 5), pl.concat([questions[:9]] * 5)) == (
        None,
        None,
    )


@pytest.mark.parametrize("passes", [0, 12, 19, 20])
def test_the_interval_of_a_share_is_a_little_wider_than_agresti_and_coulls(passes):
    z = norm.ppf(0.975)
    centre = (passes + z**2 / 2) / (20 + z**2)
    half = z * (centre * (1 - centre) / (18 + z**2)) ** 0.5
    found = mean_interval(pl.Series(range(20)) < passes, pl.Series(range(20)))
    assert found == pytest.approx((max(0, centre - half), min(1, centre + half)))


def test_twelve_perfect_scores_prove_no_perfect_system():
    assert mean_interval(pl.Series([1.0] * 12), pl.Series(range(12)))[0] < 0.8


def test_spearman_ranks_ties_by_average_on_the_rows_that_both_scored():
    table = pl.DataFrame(
        {"a": [0, 0.5, 0.5, 1, None, 0.2], "b": [0.1, 0.9, 0.3, 0.9, 1, None], "flat": [1.0] * 6},
        strict=False,
    )
    found = {(a, b): (rho, n) for a, b, rho, n in spearman(table).iter_rows()}
    assert found["a", "b"] == (
        pytest.approx(spearmanr([0, 0.5, 0.5, 1], [0.1, 0.9, 0.3, 0.9])[0]),
        4,
    )
    assert found["a", "flat"] == (None, 5)


def test_latency_counts_shared_calls_in_full_and_totals_count_them_once():
    calls = [Call("shared", "k", 2.0, 100, 10, cached=True), Call("own", "k", 0.5, 300, 30)]
    rows = [
        ("a", "m", Score(1), ["shared", "own"]),
        ("a", "n", Score(1), ["shared"]),
        ("b", "m", Score(1), ["shared"]),
        ("c", "m", Score(0), []),
    ]
    run = results(rows, calls)
    assert latency(run)["seconds"].to_list() == [2.5, 2.0, 0.0]
    found = totals(run.calls, Price(input=2, output=10))
    assert found["spent"]["cost"] == pytest.approx((300 * 2 + 30 * 10) / 1e6)
    assert (
        found["cold"]["requests"],
        found["cold"]["prompt_tokens"],
        found["cold"]["seconds"],
    ) == (2, 400, 2.5)
