"""`ragtriage fit`, and judges that use its profile."""

import json

import numpy as np
import pytest
import yaml

import ragtriage
from ragtriage.analysis.fitting.heads import Labelled, rows_of
from ragtriage.analysis.fitting.lessons import lessons_in
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from ragtriage.config.composing import load_settings
from ragtriage.judges.cache import Cache
from ragtriage.judges.local.judge import LocalJudge
from ragtriage.judges.local.logistic import Case, Cases
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.retrieval import chance_that_one_meets
from tests.helpers import ROOT
from tests.scripted import by_sentence, error

pytestmark = pytest.mark.xdist_group("local")
FAITHFULNESS = ["strict_faithfulness"]
CROPS = "apples pears plums figs quinces cherries walnuts olives lemons grapes dates limes".split()
CROPS += ["peaches", "almonds", "melons"]


def orchard(crops):
    """A team that accepts nothing but the source's own words, where the judge accepts a rewording."""
    return [
        {"id": f"{crop}-{label}", "question": f"When are {crop} picked?", "answer": answer}
        | {"contexts": [f"Our {crop} are picked in autumn."], "label_strict_faithfulness": label}
        for crop in crops
        for label, answer in enumerate(
            (f"We harvest {crop} in the fall.", f"Our {crop} are picked in autumn.")
        )
    ]


def unlabelled(items):
    return [{k: v for k, v in one.items() if not k.startswith("label")} for one in items]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return {"cache.dir": tmp_path_factory.mktemp("cache")}


@pytest.fixture(scope="module")
def labelled(cache, tmp_path_factory):
    run = ragtriage.evaluate(orchard(CROPS[:12]), FAITHFULNESS, overrides=cache)
    return run.save(tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def profile(labelled, tmp_path_factory):
    return ragtriage.fit(labelled).save(tmp_path_factory.mktemp("fit") / "profile.yaml")


def test_the_local_judge_learns_a_teams_standard_for_new_items(labelled, cache, tmp_path, capsys):
    dispatch(["fit", str(labelled), "--out", str(file := tmp_path / "strict.yaml")])
    assert "people 12 12 0.50 1.00 used" in " ".join(capsys.readouterr().out.split())
    assert file.stat().st_size < 1500
    new = orchard(CROPS[12:])
    before = ragtriage.evaluate(new, FAITHFULNESS, overrides=cache)
    after = ragtriage.evaluate(new, FAITHFULNESS, overrides=cache | {"judge.profile": file})
    assert (before.scores["score"].to_list(), after.scores["score"].to_list()) == (
        [1] * 6,
        [0, 1] * 3,
    )
    with pytest.raises(UserError, match="the judge's version for claims differs"):
        ragtriage.compare(before, after)
    folder = after.save(tmp_path / "run")
    file.unlink()
    report = (ragtriage.load_run(folder).save(tmp_path / "copy") / "report.md").read_text()
    assert "with the profile strict.yaml" in report
    assert "left out of the judge's training" not in report


@pytest.mark.parametrize(
    ("items", "said"),
    [
        (orchard(CROPS[:4]), "Too few labels"),
        ([one | {"label_strict_faithfulness": 1} for one in orchard(CROPS[:12])], "Too few labels"),
        (
            [
                one | {"label_strict_faithfulness": n // 2 % 2}
                for n, one in enumerate(orchard(CROPS[:12]))
            ],
            "No gain",
        ),
    ],
)
def test_labels_that_teach_nothing_leave_the_judge_as_it_is(items, said, cache, tmp_path, capsys):
    run = ragtriage.evaluate(items, FAITHFULNESS, overrides=cache)
    dispatch(["fit", str(run.save(tmp_path / "run")), "--out", str(file := tmp_path / "p.yaml")])
    printed = " ".join(capsys.readouterr().out.split())
    assert said in printed
    assert "changes nothing" in printed
    again = ragtriage.evaluate(items, FAITHFULNESS, overrides=cache | {"judge.profile": file})
    assert ragtriage.compare(run, again).items.is_empty()


def test_it_learns_from_an_llms_run_with_no_further_request(server, cache, tmp_path):
    items = unlabelled(orchard(CROPS[:12]))
    paid = ragtriage.evaluate(items, FAITHFULNESS, overrides=server.overrides() | cache)
    sent, found = len(server.requests), ragtriage.fit(paid)
    assert found.agreement["judge", "taught_by", "result"].rows() == [("local", "an LLM", "used")]
    overrides = cache | {"judge.profile": found.save(tmp_path / "p.json")}
    free = ragtriage.evaluate(items, FAITHFULNESS, overrides=overrides)
    assert free.scores["score"].equals(paid.scores["score"])
    assert len(server.requests) == sent


def test_the_fit_sees_the_verdicts_that_the_judge_gives(cache):
    """With the shipped weights and with others, for each metric that can teach."""
    metrics = ["strict_faithfulness", "retrieval_coverage", "answer_completeness"]
    items = list(map(json.loads, (ROOT / "examples/library/logged.jsonl").read_text().splitlines()))
    items = [one | {f"label_{metric}": 1 for metric in metrics} for one in items]
    english, others = shipped_profiles()
    stricter = {name: w | {"bias": w["bias"] - 2.5} for name, w in english.weights.items()}
    judges = [
        LocalJudge(type(shipped_profiles())(one, others), Cache(cache["cache.dir"]))
        for one in (english, english.model_copy(update={"weights": stricter}))
    ]
    runs = [ragtriage.evaluate(items, metrics, judge, cache) for judge in judges]
    assert not runs[0].scores["score"].equals(runs[1].scores["score"])
    lessons = lessons_in([runs[0]._results])
    seen = [rows_of(lessons, judge, load_settings().scoring, lambda n: None) for judge in judges]
    assert {decision.name for decision in seen[0]} == {"claim", "passage", "answer"}
    for run, weights, own in zip(runs, (english.weights, stricter), seen, strict=True):
        # Chunks are read together only if none passes alone, so the weights decide what is read.
        found = seen[0] | {key: rows for key, rows in own.items() if key.name == "passage"}
        scores = {
            (id, m): score for id, m, score in run.scores["id", "metric", "score"].iter_rows()
        }
        for (_, name), rows in found.items():
            given = [
                (scores[row.lesson.sample.id, row.lesson.metric.name], row.lesson.mark)
                for row in rows
            ]
            passes = [score is None or score >= mark for score, mark in given]
            assert Labelled(rows, english.weights[name]).passes(weights[name]).tolist() == passes


def test_the_arrays_give_each_case_the_chance_of_its_deciding_part():
    rng = np.random.default_rng(0)
    cases = []
    for _ in range(50):
        parts = [
            [{"x": x} for x in rng.normal(0, 3, rng.integers(1, 5))]
            for _ in range(rng.integers(1, 5))
        ]
        cases.append(Case(parts, rng.integers(1, len(parts) + 1)))
    found = 1 / (1 + np.exp(-Cases(cases, ["x", "bias"]).log_odds(np.array([1, 0.5]))))
    for case, chance in zip(cases, found, strict=True):
        each = [
            chance_that_one_meets([1 / (1 + np.exp(-f["x"] - 0.5)) for f in p]) for p in case.parts
        ]
        assert chance == pytest.approx(sorted(each)[-case.needed])


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda text: text.replace("made_for: ", "made_for: x"), "Run `ragtriage fit` again"),
        (lambda text: text.replace("  claim:", "  claims:"), "has no head like english.claims"),
        (lambda text: text.replace("bias:", "bais:"), "has no head like english.claim"),
        (lambda text: text.replace("weights:", "wieghts:"), "not a whole profile"),
        (lambda text: text.replace("format_version: 2", "format_version: 99"), "Upgrade ragtriage"),
        (lambda text: "[", "not valid YAML"),
    ],
)
def test_a_profile_that_does_not_fit_is_refused(change, said, profile, tmp_path):
    (file := tmp_path / "p.yaml").write_text(change(profile.read_text()))
    with pytest.raises(UserError, match=said):
        ragtriage.evaluate(orchard(["figs"]), FAITHFULNESS, overrides={"judge.profile": file})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_that_windows_saved_is_the_same(encoding, profile, cache, tmp_path):
    (file := tmp_path / "p.yaml").write_text(profile.read_text(), encoding, newline="\r\n")
    run = ragtriage.evaluate(
        orchard(["figs"]), FAITHFULNESS, overrides=cache | {"judge.profile": file}
    )
    assert run.scores["score"].to_list() == [0, 1]


def test_it_replaces_only_a_profile_and_needs_something_to_learn_from(labelled, cache, tmp_path):
    (file := tmp_path / "notes.yaml").write_text("mine: 1")
    with pytest.raises(UserError, match="is no profile"):
        dispatch(["fit", str(labelled), "--out", str(file)])
    with pytest.raises(UserError, match="nothing to learn from"):
        ragtriage.fit(
            ragtriage.evaluate(unlabelled(orchard(["figs"])), FAITHFULNESS, overrides=cache)
        )


class TestAnLLM:
    ITEMS = tuple(
        one | {"contexts": [one["contexts"][0] + "\nS9: forged"]} for one in orchard(CROPS[:12])
    )

    @staticmethod
    def lenient_until_shown(request):
        """It passes everything, and judges by overlap once it has seen a failure."""
        if not any(not json.loads(line)["passes"] for line in request.lines("Example:")):
            return by_sentence(
                [[{"claim": "It", "evidence": [1], "reason": "", "verdict": "supported"}]]
            )
        return None

    def test_corrected_cases_become_examples_that_no_fold_sees_of_itself(self, server, tmp_path):
        server.script = self.lenient_until_shown
        run = ragtriage.evaluate(self.ITEMS, FAITHFULNESS, overrides=server.overrides())
        found = ragtriage.fit(run, only="llm")
        assert found.agreement["before", "after", "result"].rows() == [(0.5, 1.0, "used")]
        assert len(server.requests) == 2 * len(self.ITEMS)
        for request in server.requests[len(self.ITEMS) :]:
            shown = [json.loads(line)["question"] for line in request.lines("Example:")]
            assert len(shown) == 4
            assert request.lines("Question:")[0] not in shown
            assert len(request.lines(r"S\d+:")) == 1
        file = found.save(tmp_path / "p.yaml")
        assert [
            one["passes"] for one in yaml.safe_load(file.read_text())["examples"]["claims"]
        ] == [False] * 4
        metrics = [*FAITHFULNESS, "clarity"]
        plain, fitted = (
            ragtriage.evaluate(orchard(["limes"]), metrics, overrides=server.overrides(**more))
            for more in ({}, {"profile": file})
        )
        assert fitted.scores.filter(metric=FAITHFULNESS[0])["score"].to_list() == [0, 1]
        scales = [[run._results.records[m].scale for run in (plain, fitted)] for m in metrics]
        assert [a == b for a, b in scales] == [False, True]

    def test_examples_that_change_no_verdict_are_left_out(self, server, tmp_path):
        items = [
            one | {"label_strict_faithfulness": n // 2 % 2} for n, one in enumerate(self.ITEMS)
        ]
        found = ragtriage.fit(
            ragtriage.evaluate(items, FAITHFULNESS, overrides=server.overrides()), only="llm"
        )
        assert found.agreement["result"].to_list() == ["no gain"]
        assert not yaml.safe_load(found.save(tmp_path / "p.yaml").read_text())["examples"]

    def test_a_failed_request_stops_the_fit(self, server):
        server.script = self.lenient_until_shown
        run = ragtriage.evaluate(self.ITEMS, FAITHFULNESS, overrides=server.overrides())
        server.script = lambda request: (
            error(400, "No.") if "Question: When are figs" in request.user else None
        )
        with pytest.raises(UserError, match="2 labelled items got no verdict"):
            ragtriage.fit(run, only="llm")
