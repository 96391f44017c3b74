import json
import shutil
from dataclasses import replace

import pytest

import ragtriage
from benchmarks import simulate
from ragtriage.analysis.baseline import make_baseline
from ragtriage.api.run import results_of
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from tests.test_audit import given

USUAL = [0.2, 1.0] * 10


def scored(values, metric=given, **changes):
    items = [
        {"id": n, "question": f"q{n}", "given": value} | changes.get(f"item{n}", {})
        for n, value in enumerate(values)
    ]
    return ragtriage.evaluate(items, [metric])


@pytest.fixture
def baseline(tmp_path):
    def write(*runs):
        made = make_baseline({str(n): results_of(run) for n, run in enumerate(runs)})
        (tmp_path / "baseline.json").write_text(made.model_dump_json())
        return tmp_path / "baseline.json"

    return write


def test_a_small_steady_change_shows_because_items_are_paired(tmp_path):
    found = ragtriage.compare(
        scored(USUAL), scored([value - 0.02 for value in USUAL[:-1]] + [None])
    )
    row = found.metrics.row(0, named=True)
    assert (row["verdict"], row["n"], row["worse"], row["lost"]) == ("worse", 19, 19, 1)
    assert row["difference"] == pytest.approx(-0.02)
    assert "have none in B" in (found.save(tmp_path) / "compare.md").read_text()


def test_noise_and_too_few_questions_are_said_plainly():
    assert (
        ragtriage.compare(scored(USUAL), scored([1.0, 0.2] * 10)).metrics["verdict"][0]
        == "within noise"
    )
    assert (
        ragtriage.compare(scored([1] * 9), scored([0] * 9)).metrics["verdict"][0]
        == "too few questions to tell"
    )


def test_runs_on_different_scales_or_items_are_refused(server, baseline):
    items = [{"question": "q", "answer": "a", "contexts": ["c"]}]

    def judged(**overrides):
        return ragtriage.evaluate(items, overrides=server.overrides() | overrides)

    stored = baseline(judged(), judged(**{"judge.replicate": 1}))
    for change, message in (
        ({"judge.model": "other"}, "judge's model"),
        ({"scoring.tau": 0.5}, r"scoring\.tau"),
    ):
        with pytest.raises(UserError, match=message):
            ragtriage.compare(judged(), judged(**change))
        with pytest.raises(UserError, match=message):
            ragtriage.gate(judged(**change), stored)
    with pytest.raises(UserError, match="metric version differs"):
        ragtriage.compare(scored(USUAL), scored(USUAL, replace(given, version=2)))
    with pytest.raises(UserError, match="share no item"):
        ragtriage.compare(scored([1]), scored([1], item0={"question": "other"}))
    with pytest.raises(UserError, match="reused cached verdicts"):
        baseline(judged(**{"judge.replicate": 2}), judged())


def test_the_tolerance_has_its_two_floors(baseline):
    steady = baseline(scored(USUAL), scored(USUAL))
    assert ragtriage.gate(scored([value - 0.03 for value in USUAL]), steady)
    assert not ragtriage.gate(scored([value - 0.031 for value in USUAL]), steady)
    drifting = baseline(scored([0.5] * 100), scored([0.7] * 100))
    assert ragtriage.gate(scored([0.5] * 100), drifting).checks["tolerance"][0] == pytest.approx(
        2 * 0.2 / 2**0.5
    )


def test_refusing_the_hard_items_is_not_a_better_mean(baseline):
    result = ragtriage.gate(scored([None, 1.0] * 10), baseline(scored(USUAL), scored(USUAL)))
    assert result.failures == [
        "The share of items with a given score fell from 1.000 to 0.500, by more than its tolerance of 0.030."
    ]
    assert not ragtriage.gate(scored([None] * 20), baseline(scored(USUAL), scored(USUAL)))


def test_added_and_edited_items_are_listed_and_left_out(baseline):
    run = scored([0.2, 0.0, *USUAL[2:], 0.0], item1={"reference": "a new label"})
    result = ragtriage.gate(run, baseline(scored(USUAL), scored(USUAL)))
    assert result.passed
    assert "as added: 20." in result.markdown
    assert "as edited: 1." in result.markdown


def test_floors_errors_and_keywords(baseline):
    stored = baseline(scored(USUAL), scored(USUAL))
    assert ragtriage.gate(scored(USUAL), stored, minimums={"given": 0.6})
    assert not ragtriage.gate(scored(USUAL), stored, minimums={"given": 0.61})
    failing = scored(USUAL, item0={"generation_error": "down"})
    assert not ragtriage.gate(failing, stored)
    assert ragtriage.gate(failing, stored, max_errors=1)
    assert not ragtriage.gate(scored([7] * 20), stored)
    lacking = scored(USUAL, item0={"keywords": ["refund"], "answer": "No."})
    assert ragtriage.gate(lacking, stored)
    assert ragtriage.gate(lacking, stored, require_keywords=True).failures == [
        "Item 0 lacks: refund."
    ]


def test_the_commands_and_their_exit_codes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        scored(USUAL).save(name)
    shutil.copytree("a", "copy")
    with pytest.raises(UserError, match="copies of one run"):
        dispatch(["baseline", "a", "copy"])
    assert dispatch(["baseline", "a", "b", "--out", "base.json"]) == 0
    assert dispatch(["gate", "a", "--baseline", "base.json"]) == 0
    assert (
        dispatch(
            ["gate", "a", "--baseline", "base.json", "--min", "given=0.9", "--summary", "pr.md"]
        )
        == 1
    )
    assert (tmp_path / "pr.md").read_text().startswith("# ragtriage gate: failed")
    (tmp_path / "base.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(UserError, match="format version 2"):
        dispatch(["gate", "a", "--baseline", "base.json"])


def test_about_one_unchanged_run_in_twenty_is_flagged_and_a_real_drop_is_caught():
    assert 0.02 <= simulate.comparisons_flagged(400, questions=50, answers=1, metric=5) <= 0.08
    assert 0.02 <= simulate.gate_failures(400, questions=100, runs=2) <= 0.08
    assert simulate.gate_failures(100, questions=100, runs=2, drop=0.2) > 0.9
