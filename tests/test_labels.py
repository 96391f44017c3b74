"""People's labels overrule the judge, last into later runs, and count on both sides of the gate."""

import json
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import ragtriage
from ragtriage.analysis.labels import sampling_order
from ragtriage.analysis.review import queues
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from ragtriage.runs.labels import contents
from tests.told import INVENTION, REFUSAL, item, judged

DOUBTED = {"claims": ["unsupported"], "confidence": 0.55}
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def review(run, *rows):
    """As the page downloads them, each a second after the last."""
    held = dict(contents(run.samples).iter_rows())
    return [
        {"reviewed_content": held[row["id"]], "given": str(LONG_AGO + timedelta(seconds=n)), **row}
        for n, row in enumerate(rows)
    ]


def labelled(run, folder, rows):
    folder.mkdir(exist_ok=True, parents=True)
    ragtriage.audit(run, lines(folder / "given.jsonl", rows)).save(folder / "run")
    return ragtriage.load_run(folder / "run")


def verdicts(run):
    return {id: rest for id, *rest in run.diagnoses["id", "outcome", "cause"].iter_rows()}


@pytest.mark.parametrize(
    ("answer", "label", "expected"),
    [
        (INVENTION, {"label_strict_faithfulness": 1}, ["pass", "ok"]),
        (DOUBTED, {"label_strict_faithfulness": "yes"}, ["pass", "ok"]),
        (DOUBTED, {"label_strict_faithfulness": 0}, ["fail", "unsupported"]),
        (None, {"label_strict_faithfulness": 0}, ["fail", "unsupported"]),
        (None, {"label_strict_faithfulness": 0.9}, ["fail", "unsupported"]),
        (None, {"label_answer_completeness": 0}, ["fail", "incomplete"]),
        (None, {"label_answer_relevance": 0}, ["fail", "off_topic"]),
        (None, {"label_clarity": 0}, ["fail", "unclear"]),
        (None, {"label_outcome": 0}, ["fail", "marked_wrong"]),
        (INVENTION, {"label_outcome": 0}, ["fail", "unsupported"]),
        (INVENTION | {"clarity": 0}, {"label_strict_faithfulness": 1}, ["fail", "unclear"]),
        (INVENTION | {"clarity": 0}, {"label_outcome": 1}, ["pass", "ok"]),
        ({"addressed": False}, {"label_answer_completeness": 1}, ["pass", "ok"]),
        ({"stance": "evasive"}, {"label_answer_relevance": 1}, ["pass", "ok"]),
        ({"failing": ["ClarityQuestion"]}, {"label_clarity": 1}, ["pass", "ok"]),
        (
            {"claims": ["supported", "unverifiable"]},
            {"label_strict_faithfulness": 1},
            ["pass", "ok"],
        ),
        (REFUSAL, {"label_retrieval_coverage": 0}, ["pass", "justified_refusal"]),
        (REFUSAL, {"label_outcome": 1}, ["pass", "ok"]),
    ],
)
def test_a_label_decides_the_outcome_and_the_cause(answer, label, expected, tmp_path):
    run = judged([item("a", answer), item("b", answer)])
    after = ragtriage.audit(run, lines(tmp_path / "l.jsonl", [{"id": "a", **label}]))
    assert verdicts(after) == {"a": expected, "b": verdicts(run)["b"]}
    assert "person" in after.diagnoses["evidence"][0]
    assert after.scores["score", "status"].equals(run.scores["score", "status"])


def test_the_row_is_marked_and_the_audit_still_sees_the_judges_score(tmp_path):
    rows = [{"id": "a", "label_strict_faithfulness": 1, "note": "See the footnote."}]
    run = labelled(judged([item("a", INVENTION), item("b")]), tmp_path, rows)
    [row] = run.scores.filter(decided_by="person").to_dicts()
    assert (row["id"], row["metric"], row["score"]) == ("a", "strict_faithfulness", 0)
    assert json.loads(row["details"])["judged_by"] == "custom"
    assert "See the footnote." in run.diagnoses["evidence"][0]
    assert ragtriage.audit(run).disagreements["id"].to_list() == ["a"]
    assert "overrule the judge on 1 item" in (tmp_path / "run/report.md").read_text()


def test_a_column_of_the_input_only_measures(tmp_path):
    items = [item("a", INVENTION, label_strict_faithfulness=1, label_outcome=1)]
    ragtriage.audit(judged(items)).save(tmp_path)
    for run in (ragtriage.load_run(tmp_path), judged(items)):
        assert verdicts(run) == {"a": ["fail", "unsupported"]}
        assert "person" not in run.scores["decided_by"]


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ({"Claim 2.": 1}, "fail"),
        ({"Claim 2.": 1, "Claim 3.": 1}, "pass"),
        ({"Claim 2.": 1, "Claim 3.": 1, "Claim 1.": 0}, "fail"),
        ({"Claim 2.": 1, "Claim 3.": 1, "Another judge's claim.": 0}, "fail"),
        ({"Another judge's claim.": 1}, "fail"),
    ],
)
def test_a_claims_label_settles_that_claim_alone(claims, expected, tmp_path):
    run = judged([item("a", {"claims": ["supported", "unsupported", "partial"]})])
    rows = [{"id": "a", "claim": c, "label_strict_faithfulness": v} for c, v in claims.items()]
    after = ragtriage.audit(run, lines(tmp_path / "l.jsonl", review(run, *rows)))
    assert verdicts(after)["a"][0] == expected


def test_the_later_label_wins_in_whatever_order_the_files_come(tmp_path):
    run = judged([item("a")])
    wrong, right = review(
        run,
        {"id": "a", "claim": "Claim 1.", "label_strict_faithfulness": 0},
        {"id": "a", "label_outcome": 1},
    )
    run = labelled(labelled(run, tmp_path, [right]), tmp_path, [wrong])
    assert verdicts(run)["a"] == ["pass", "ok"]
    run = labelled(run, tmp_path, [{"id": "a", "label_clarity": 0}])
    assert verdicts(run)["a"] == ["fail", "unclear"]


def test_a_label_follows_the_content_into_any_later_run(tmp_path):
    first = [item(id, INVENTION) for id in "abc"]
    labelled(judged(first), tmp_path, [{"id": id, "label_outcome": 1} for id in "abc"])
    renamed, retrieved_anew = first[0] | {"id": "z"}, item("b", INVENTION, ("useful", "idle"))
    later = judged([renamed, retrieved_anew, item("c", INVENTION | {"clarity": 0.9})])
    assert later.diagnoses["outcome"].to_list() == ["pass", "fail", "fail"]
    assert verdicts(ragtriage.load_run(later.save(tmp_path / "later"))) == verdicts(later)


def test_a_projects_file_holds_its_labels_for_another_machine(tmp_path, monkeypatch):
    (file := tmp_path / "ragtriage-labels.jsonl").touch()
    for id in "aab":
        file.write_text(file.read_text().rstrip("\n"))  # as some editors save it
        labelled(judged([item(id, INVENTION)]), tmp_path / id, [{"id": id, "label_outcome": 1}])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another"))
    items = [item(id, INVENTION) for id in "ab"]
    assert judged(items).outcomes.passed == 0
    monkeypatch.chdir(tmp_path / "a")
    assert judged(items).outcomes.passed == 2
    file.write_text(file.read_text().replace('"label":1.0', '"label":7'))
    with pytest.raises(UserError, match=r"labels\.jsonl, line 1, label: .* Mend or delete"):
        judged(items)


def test_a_review_of_other_answers_is_refused_unless_some_are_still_there(tmp_path, caplog):
    old = judged([item("a"), item("b")])
    file = lines(tmp_path / "l.jsonl", review(old, *({"id": i, "label_outcome": 0} for i in "ab")))
    with pytest.raises(UserError, match="about other answers"):
        ragtriage.audit(judged([item("a", {"clarity": 0.9})]), file)
    after = ragtriage.audit(judged([item("a", {"clarity": 0.9}), item("b")]), file)
    assert after.diagnoses["outcome"].to_list() == ["pass", "fail"]
    assert "kept for runs that do" in caplog.text


def test_only_the_unbroken_random_queue_gives_an_estimate(tmp_path, capsys):
    run = judged([item(n, DOUBTED if n % 4 == 0 else None) for n in range(60)])
    order = sampling_order(run._results)
    doubtful = queues(run._results, run.diagnoses)["doubtful"]
    assert sorted(map(int, doubtful)) == list(range(0, 60, 4))
    rows = [{"id": id, "label_outcome": 1, "queue": "random"} for id in [*order[:12], order[13]]]
    rows += [
        {"id": id, "label_outcome": 0, "label_strict_faithfulness": 0, "queue": "doubtful"}
        for id in doubtful
        if id not in order[:14]
    ]
    folder = str(run.save(tmp_path / "run"))
    dispatch(["audit", folder, "--labels", str(lines(tmp_path / "l.jsonl", review(run, *rows)))])
    said = " ".join(capsys.readouterr().out.split())
    assert "From 12 labels in the random queue, people would pass about 100%" in said
    counts = pl.read_csv(tmp_path / "run/tables/review.csv")
    assert counts["labelled"].to_list() == [12, len(rows) - 12]
    assert ragtriage.audit(folder).agreement is None


class TestTheGate:
    IDS = tuple(map(str, range(20)))

    def baseline(self, folder, answer):
        runs = [judged([item(id, answer) for id in self.IDS]).save(folder / name) for name in "xy"]
        dispatch(["baseline", *map(str, runs), "--out", str(folder / "baseline.json")])
        return folder / "baseline.json"

    def label(self, folder, answer, **label):
        run = judged([item(id, answer) for id in self.IDS])
        return labelled(run, folder, review(run, *({"id": id, **label} for id in self.IDS)))

    def gate(self, baseline, answer):
        return ragtriage.gate(judged([item(id, answer) for id in self.IDS]), baseline)

    def test_unchanged_answers_that_people_failed_are_no_regression(self, tmp_path):
        baseline = self.baseline(tmp_path, None)
        run = self.label(tmp_path, None, label_outcome=0, label_strict_faithfulness=0)
        assert run.outcomes.passed == 0
        assert ragtriage.gate(run, baseline)
        assert ragtriage.compare(tmp_path / "x", run).outcomes.is_empty()

    def test_new_answers_that_people_cleared_are_no_regression(self, tmp_path):
        baseline = self.baseline(tmp_path, None)
        assert not self.gate(baseline, INVENTION)
        self.label(tmp_path, INVENTION, claim="Claim 1.", label_strict_faithfulness=1)
        assert self.gate(baseline, INVENTION)

    def test_new_answers_that_people_failed_are_one(self, tmp_path):
        baseline = self.baseline(tmp_path, None)
        self.label(tmp_path, {"style": "new"}, label_outcome=0)
        assert not self.gate(baseline, {"style": "new"})

    @pytest.mark.parametrize(
        "label",
        [
            {"label_outcome": 1},
            {"label_strict_faithfulness": 1},
            {"label_strict_faithfulness": 1, "claim": "Claim 1."},
        ],
    )
    def test_old_answers_that_people_cleared_can_be_lost(self, label, tmp_path):
        baseline, changed = self.baseline(tmp_path, INVENTION), INVENTION | {"style": "new"}
        assert self.gate(baseline, changed)
        self.label(tmp_path, INVENTION, **label)
        assert (
            "20 items passed in the baseline and not now" in self.gate(baseline, changed).markdown
        )

    def test_a_baseline_brings_its_labels_without_their_text(self, tmp_path, monkeypatch):
        self.label(
            tmp_path, INVENTION, claim="Claim 1.", label_strict_faithfulness=1, note="Secret"
        )
        baseline = self.baseline(tmp_path, INVENTION)
        assert not any(text in baseline.read_text() for text in ("Secret", "Claim 1"))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another"))
        found = self.gate(baseline, INVENTION)
        assert found
        assert "20 of 20 answers pass" in found.markdown

    def test_a_right_refusal_gains_no_score_that_its_rewording_would_lose(self, tmp_path):
        def refusals(**more):
            return judged([item(id, REFUSAL | more, ("idle",)) for id in self.IDS])

        run = refusals()
        labelled(run, tmp_path, review(run, *({"id": id, "label_outcome": 1} for id in self.IDS)))
        runs = [str(refusals().save(tmp_path / name)) for name in "xy"]
        dispatch(["baseline", *runs, "--out", str(tmp_path / "baseline.json")])
        assert ragtriage.gate(refusals(style="new"), tmp_path / "baseline.json")


def test_a_new_reason_replaces_the_last_and_a_denied_one_goes(tmp_path):
    run = judged([item("a")])
    reasons = ("label_clarity", "label_strict_faithfulness")
    for row in review(run, *({"id": "a", "label_outcome": 0, reason: 0} for reason in reasons)):
        run = labelled(run, tmp_path, [row])
    assert run.diagnoses["cause", "other_causes"].row(0) == ("unsupported", [])
    run = labelled(run, tmp_path, [{"id": "a", "label_strict_faithfulness": 1}])
    assert verdicts(run)["a"] == ["pass", "ok"]


def test_a_private_label_stays_out_of_a_projects_file(tmp_path):
    items = [item("a", INVENTION)]
    labelled(judged(items), tmp_path / "mine", [{"id": "a", "label_outcome": 1, "note": "Private"}])
    (tmp_path / "project").mkdir()
    (file := tmp_path / "project/ragtriage-labels.jsonl").touch()
    assert ragtriage.load_run(judged(items).save(tmp_path / "project/run")).outcomes.passed == 1
    assert not file.read_text()


def test_the_details_of_a_users_metric_may_have_any_shape(tmp_path):
    @ragtriage.metric(needs=["answer", "contexts"])
    def overlap(sample, scoring):
        return ragtriage.Score(0.2, "Low.", {"recall": 0.2, "claims": 3, "aspects": None})

    run = judged([item("a")], [overlap])
    assert ragtriage.compare(run, run).outcomes.is_empty()
    assert labelled(run, tmp_path, [{"id": "a", "label_outcome": 1}]).outcomes.passed == 1
