import json
import re
import shlex
import shutil
from dataclasses import replace
from functools import partial
from random import Random
from xml.etree import ElementTree

import pytest

import ragtriage
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from tests.gating import USUAL, given, scored, write_baseline
from tests.test_outcomes import any_item
from tests.told import INVENTION, REFUSAL, item, judged


@pytest.fixture
def baseline(tmp_path):
    return partial(write_baseline, tmp_path / "baseline.json")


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
    assert result.checks.filter(check="mean").select("baseline", "now", "n").row(0) == (1, 1, 10)
    unscored = ragtriage.gate(scored([None] * 20), baseline(scored(USUAL), scored(USUAL)))
    assert unscored.checks.select("check", "passed").rows() == [("share scored", False)]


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
    (tmp_path / "base.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(UserError, match="format version 3"):
        dispatch(["gate", "a", "--baseline", "base.json"])


@pytest.mark.parametrize("count", [2, 4])
def test_refusals_that_become_inventions_fail_and_are_named(baseline, count):
    def run(answer):
        unanswerable = (item(f"none{n}", answer, ["idle"]) for n in range(count))
        return judged([*map(item, range(50)), *unanswerable])

    result = ragtriage.gate(run(INVENTION), baseline(run(REFUSAL), run(REFUSAL)))
    assert f"(unsupported); {count} of them used to decline." in result.failures[0]
    assert all(f"none{n}" in result.markdown for n in range(count))
    assert result.markdown.count("Not supported: “Claim 1.”") == count
    assert ragtriage.gate(run(REFUSAL), baseline(run(INVENTION), run(INVENTION)))


def test_new_inventions_fail_even_where_the_item_failed_already(baseline):
    """Nor do a large set, jitter in other scores, or inventions that were mended excuse them."""

    def run(first, second, clarity=1.0):
        answers = [first, first, second, second, {"clarity": clarity}, *[None] * 200]
        return judged([item(f"i{n}", answer) for n, answer in enumerate(answers)])

    stored = baseline(run(REFUSAL, INVENTION), run(REFUSAL, INVENTION, clarity=0.9))
    result = ragtriage.gate(run(INVENTION, None), stored)
    assert result.failures == [
        "2 answers gained unsupported claims, which is more than noise explains. 2 of them used to "
        "decline, or to claim nothing."
    ]
    assert re.findall(r"\| (i\d+) \| strict", result.markdown) == ["i0", "i1"]


def test_one_question_is_not_excused_if_it_is_much_of_the_set(baseline):
    def run(answer):
        repeats = [item(f"r{n}", answer, question_id="one") for n in range(4)]
        return judged([*map(item, range(12)), *repeats])

    assert not ragtriage.gate(run(INVENTION), baseline(run(None), run(None)))


def test_a_dead_retriever_that_passes_a_floor_is_pointed_out():
    for labels, is_said in (({}, True), ({"answerable": False}, False)):
        run = judged([item(n, REFUSAL, [], **labels) for n in range(3)])
        result = ragtriage.gate(run, minimums={"pass_rate": 1})
        assert ("A broken retriever looks the same" in result.markdown) == is_said


def test_a_refusal_replaces_the_files_of_an_earlier_verdict(baseline, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stored = str(baseline(scored(USUAL), scored(USUAL)))
    words = ["gate", str(scored(USUAL[:5]).save("run")), "--junit", "a.xml", "--summary", "a.md"]
    assert dispatch([*words, "--baseline", stored, "--min-overlap", "0.2"]) == 0
    with pytest.raises(UserError):
        dispatch([*words, "--baseline", stored])
    assert "has only 5 of" in ElementTree.parse("a.xml").find(".//failure").get("message")
    assert (tmp_path / "a.md").read_text().startswith("# ragtriage gate: refused")


def test_items_that_begin_to_pass_make_up_for_none_that_stop(baseline):
    def run(failing, answer=INVENTION):
        return judged([item(n, answer if n in failing else None) for n in range(30)])

    stored = baseline(run(range(5)), run(range(5)))
    assert ragtriage.gate(run(range(5, 10)), stored).failures[0].startswith("5 items passed in")
    doubted = ragtriage.gate(run(range(5, 10), {"confidence": 0.6}), stored)
    assert "5 items passed in the baseline and not now" in doubted.failures[0]


def test_as_many_items_may_stop_passing_as_the_baselines_runs_lose_to_each_other(baseline):
    def run(failing):
        return judged([item(n, {"clarity": 0.45 if n in failing else 0.5}) for n in range(100)])

    stored = baseline(run(range(10)), run(range(10, 20)))
    assert ragtriage.gate(run(range(20, 30)), stored)
    assert not ragtriage.gate(run(range(20, 50)), stored)


def test_too_little_overlap_is_refused_and_added_items_never_count(baseline):
    stored = baseline(scored(USUAL), scored(USUAL))
    assert ragtriage.gate(scored(USUAL[:16]), stored)
    assert ragtriage.gate(scored(USUAL + [0.0] * 200, item20={"generation_error": "down"}), stored)
    reworded = {f"item{n}": {"question": f"other {n}"} for n in range(1, 20)}
    for run, why in ((scored(USUAL[:15]), "5 removed"), (scored(USUAL, **reworded), "19 edited")):
        with pytest.raises(UserError, match=f"needs 80% of them .{why}.*--min-overlap"):
            ragtriage.gate(run, stored)
        assert ragtriage.gate(run, stored, min_overlap=0.05)


def test_repeated_questions_with_no_ids_are_paired_by_what_they_say(baseline):
    rows = [{"question": "Why?", "answer": str(n), "given": v} for n, v in enumerate(USUAL)]
    stored = baseline(*(ragtriage.evaluate(rows, [given]) for _ in "ab"))
    result = ragtriage.gate(ragtriage.evaluate(rows[1:], [given]), stored)
    assert result.checks["fall"].to_list() == [0, 0]
    reworded = [row | {"answer": f"Now {row['answer']}"} for row in rows[1:]]
    with pytest.raises(UserError, match="repeated questions that need ids"):
        ragtriage.gate(ragtriage.evaluate(reworded, [given]), stored)


def test_floors_need_no_baseline(tmp_path, capsys):
    run = judged([item("made up", INVENTION), *map(item, range(3))])
    assert ragtriage.gate(run, minimums={"pass_rate": 0.75, "clarity": 1})
    result = ragtriage.gate(run, minimums={"pass_rate": 0.8})
    assert repr(result) == "<Gate failed: pass_rate is 0.750, and must be at least 0.8.>"
    assert "made up" in result.markdown
    folder = str(run.save(tmp_path))
    assert dispatch(["gate", folder, "--min", "strict_faithfulness=1"]) == 1
    assert re.search(r"faithfulness, floor.*FAIL", capsys.readouterr().out)
    with pytest.raises(UserError, match="nothing to gate"):
        dispatch(["gate", folder])


def test_junit_has_a_test_for_each_check_and_the_items_behind_a_failure(baseline, tmp_path):
    def run(answer):
        return judged([item(f"<a&\x1b{n}>", answer if n < 3 else None) for n in range(12)])

    words = ["gate", str(run(INVENTION).save(tmp_path / "run")), "--junit", str(tmp_path / "x.xml")]
    assert dispatch([*words, "--baseline", str(baseline(run(None), run(None)))]) == 1
    [suite] = ElementTree.parse(tmp_path / "x.xml").getroot()
    failures = {case.get("name"): case.find("failure") for case in suite.iter("testcase")}
    assert int(suite.get("tests")) == len(failures)
    assert int(suite.get("failures")) == len(suite.findall("*/failure"))
    assert failures["retrieval_coverage"] is None
    assert failures["pass_rate"].text.startswith(
        "<a&␛0> (fail: unsupported): 0 of 1 claims supported."
    )


def test_under_a_new_judge_the_printed_commands_gate_the_rest_and_rebuild(
    server, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.json").write_text('[{"question": "Why?", "answer": "So.", "keywords": ["so"]}]')
    scoring = ["eval", "in.json", "--metrics", "clarity,keyword_coverage", "--no-cache"]
    for name, model in (("a", "old"), ("b", "old"), ("now", "new")):
        dispatch([*scoring, "--out", name, *server.arguments(model=model)])
    dispatch(["baseline", "a", "b"])
    with pytest.raises(UserError, match="not comparable") as refusal:
        dispatch(shlex.split(gating := "gate now --baseline baseline.json"))
    judge_free, *rebuilding = re.findall(r"^  ragtriage (.*)", str(refusal.value), re.M)
    assert judge_free.endswith("--metrics keyword_coverage")
    assert [dispatch(shlex.split(one)) for one in (judge_free, *rebuilding, gating)] == [0] * 5


@pytest.mark.parametrize("seed", range(8))
def test_an_invention_never_improves_the_pass_rate_or_the_verdict(baseline, seed):
    rng = Random(seed)
    usual = [any_item(rng, n) for n in range(rng.choice([6, 14, 40]))]

    def varied(share):
        others = (any_item(rng, 0)["answer"] for _ in usual)
        return [
            one | {"answer": other} if rng.random() < share else one
            for one, other in zip(usual, others, strict=True)
        ]

    noise = rng.choice([0, 0.2])
    stored, items = baseline(judged(varied(noise)), judged(varied(noise))), varied(0.4)
    verdicts, rates = [], []
    for place in rng.sample(range(len(items)), 6):
        run = judged(items)
        verdicts.append(ragtriage.gate(run, stored).passed)
        rates.append(run.outcomes.pass_rate)
        items[place] = items[place] | {"answer": item(0, INVENTION)["answer"]}
    assert rates == sorted(rates, reverse=True)
    assert verdicts == sorted(verdicts, reverse=True)
