"""Whether an item passes, fails or is unsure, and how a run says so."""

import json
import re
from random import Random

import polars as pl
import pytest

import ragtriage
from ragtriage.cli.main import dispatch
from tests.told import INVENTION, REFUSAL, SPAN, Told, item, judged

IDLE = ("idle",)
LABELLED = {"context_ids": ["other"], "relevant_ids": ["right"]}
CASES = {
    "a good answer": (item(0), "pass", "ok"),
    "one chunk of three matters": (
        item(0, chunks=("idle", "useful", "idle")),
        "pass",
        "noisy_retrieval",
    ),
    "an invention": (item(0, INVENTION), "fail", "unsupported"),
    "one claim in four is partial": (
        item(0, {"claims": ["partial", *["supported"] * 3]}),
        "fail",
        "unsupported",
    ),
    "an invention after a miss": (item(0, INVENTION, IDLE), "fail", "retrieval_miss"),
    "an invention after a doubtful miss": (
        item(0, INVENTION, ("doubtful",)),
        "fail",
        "unsupported",
    ),
    "chunks that are only doubtfully idle": (
        item(0, chunks=("doubtful", "useful", "doubtful")),
        "pass",
        "ok",
    ),
    "no answer to it, after a doubtful miss": (
        item(0, {"addressed": False}, ("doubtful",)),
        "fail",
        "retrieval_miss",
    ),
    "a crash": (item(0, generation_error="boom"), "fail", "crashed"),
    "an empty answer": (item(0) | {"answer": ""}, "fail", "incomplete"),
    "off topic": (item(0, {"stance": "off_topic", "addressed": False}), "fail", "off_topic"),
    "garbled": (item(0, {"clarity": 0.1}), "fail", "unclear"),
    "wrong, with no chunks": (item(0, {"wrong": 1}, None, reference="R."), "fail", "wrong_answer"),
    "right, with no chunks": (item(0, chunks=None, reference="R."), "pass", "ok"),
    "true to wrong chunks": (item(0, {"wrong": 1}, reference="R."), "fail", "faithful_but_wrong"),
    "a missing keyword": (item(0, keywords=["answers", "refund"]), "fail", "missing_keyword"),
    "nothing to check it against": (item(0, chunks=None), "unsure", "undetermined"),
    "chunks under an unknown name": (item(0, None, None, found=["x"]), "unsure", "undetermined"),
    "no answer": (item(0) | {"answer": None}, "unsure", "undetermined"),
    "an error": (item(0, {"failing": ["ClarityQuestion"]}), "unsure", "undetermined"),
    "beyond the judge": (item(0, {"beyond": ["ClaimsQuestion"]}), "unsure", "undetermined"),
    "a claim left open": (
        item(0, {"claims": ["supported", "unverifiable"]}),
        "unsure",
        "undetermined",
    ),
    "a doubted pass": (item(0, {"confidence": 0.55}), "unsure", "undetermined"),
    "a likely pass": (item(0, {"confidence": 0.65}), "pass", "ok"),
    "a likely failure": (item(0, INVENTION | {"confidence": 0.65}), "unsure", "undetermined"),
    "a doubted failure": (item(0, INVENTION | {"confidence": 0.55}), "unsure", "undetermined"),
    "a sure failure beside an error": (
        item(0, INVENTION | {"failing": ["ClarityQuestion"]}),
        "fail",
        "unsupported",
    ),
    "declines, and the chunks lack it": (item(0, REFUSAL, IDLE), "pass", "justified_refusal"),
    "declines, and the corpus lacks it": (
        item(0, REFUSAL, answerable=False),
        "pass",
        "justified_refusal",
    ),
    "declines, and the corpus has it": (
        item(0, REFUSAL, IDLE, answerable=True),
        "fail",
        "retrieval_miss",
    ),
    "declines, and ids say where it is": (
        item(0, REFUSAL, IDLE, **LABELLED),
        "fail",
        "retrieval_miss",
    ),
    "declines, and the chunks have it": (item(0, REFUSAL), "fail", "over_refusal"),
    "declines, and nothing says why": (item(0, REFUSAL, None), "unsure", "undetermined"),
    "declines, and guesses": (
        item(0, REFUSAL | {"claims": ["declines", "supported", "unverifiable"]}, IDLE),
        "unsure",
        "justified_refusal",
    ),
    "answers what has no answer": (item(0, answerable=False), "fail", "should_have_declined"),
}


@pytest.fixture(scope="module")
def cases():
    run = judged([fields | {"id": name} for name, (fields, _, _) in CASES.items()])
    return {row["id"]: row for row in run.diagnoses.to_dicts()}


@pytest.mark.parametrize(("stance", "is_noisy"), [("answers", True), ("asks_back", False)])
def test_the_retriever_is_not_blamed_for_a_question_that_is_asked_back(stance, is_noisy):
    run = judged([item(0, {"stance": stance}, ("idle", "useful", "idle"))])
    cause, others = run.diagnoses["cause", "other_causes"].row(0)
    assert ("noisy_retrieval" in (cause, *others)) == is_noisy


@pytest.mark.parametrize("name", CASES)
def test_the_outcome_and_cause_of(name, cases):
    assert (cases[name]["outcome"], cases[name]["cause"]) == CASES[name][1:]
    assert (cases[name]["evidence"] == "Every check passed.") == (CASES[name][2] == "ok")


@pytest.mark.parametrize(
    ("mark", "score", "expected"),
    [(None, 0.0, "failed_metric"), (None, 0.6, "ok"), (0.9, 0.6, "failed_metric"), (0, 0.0, "ok")],
)
def test_a_users_metric_fails_an_answer_under_its_own_mark(mark, score, expected, tmp_path):
    @ragtriage.metric(fails_below=mark)
    def politeness(sample, scoring):
        return ragtriage.Score(score, "It is curt.")

    run = ragtriage.load_run(judged([item(0)], ["default", politeness]).save(tmp_path))
    assert run.scores.height == 7
    assert run.diagnoses["cause"][0] == expected
    assert ("politeness is" in run.diagnoses["evidence"][0]) == (expected != "ok")


def test_a_pass_says_what_it_was_not_held_against(tmp_path):
    run = judged([item(0, {"wrong": 1}, reference="R.", keywords=["refund"])], ["default"])
    assert "none held it against its reference or keywords" in run.diagnoses["evidence"][0]
    report = (run.save(tmp_path) / "report.md").read_text()
    assert "these did not: factual_correctness, keyword_coverage" in report


def test_clarity_alone_makes_no_overall_score():
    run = judged([item(0, {"beyond": ["ClaimsQuestion", "AnswerQuestion"]})])
    scores = dict(run.scores.select("metric", "score").iter_rows())
    assert (scores["clarity"], scores["answer_overall"]) == (1, None)


def test_scores_say_who_decided_them_and_how_surely():
    run = judged([item(0, {"confidence": 0.9}, keywords=["answers"])])
    rows = {m: rest for m, *rest in run.scores["metric", "decided_by", "confidence"].iter_rows()}
    assert rows["strict_faithfulness"] == ["custom", 0.9]
    assert rows["clarity"] == ["custom", None]
    assert rows["keyword_coverage"] == ["code", None]


def test_every_summary_opens_with_the_outcomes_and_the_most_harmful_cause(tmp_path):
    refusals = [item(f"r{n}", REFUSAL) for n in range(21)]
    unsure = [item(f"u{n}", chunks=None) for n in range(7)]
    run = judged([*map(item, range(71)), *refusals, *unsure, item("made up", INVENTION)])
    headline = "71 of 100 answers pass [61%, 79%], 22 fail, 7 unsure"
    assert str(run.outcomes) == headline
    assert headline in repr(run)
    report = (run.save(tmp_path) / "report.md").read_text().replace("\\", "")
    assert headline in report.split("\n\n")[1]
    assert report.index("Unsupported: 1 item") < report.index("Over refusal: 21 items")
    assert pl.read_parquet(tmp_path / "diagnoses.parquet").equals(run.diagnoses)


@pytest.mark.parametrize(
    ("fields", "reply", "said"),
    [
        ({"generation_error": "boom"}, None, "The system crashed on 2 of 2 questions."),
        ({"answer": "A.", "contexts": ["A."]}, "?", "Nothing could be judged"),
        ({"bot_said": "A."}, None, "No item has a value for"),
    ],
)
def test_a_run_with_no_score_says_what_happened(
    server, tmp_path, monkeypatch, capsys, fields, reply, said
):
    monkeypatch.chdir(tmp_path)
    server.script = lambda request: reply
    (tmp_path / "in.json").write_text(json.dumps([{"question": q, **fields} for q in "AB"]))
    dispatch(["eval", "in.json", "--out", "run", *server.arguments()])
    printed = capsys.readouterr().out
    assert printed.startswith("0 of 2 answers pass")
    for text in (printed, (tmp_path / "run/report.md").read_text()):
        assert said in text
        assert not re.search("No fault was found|use an LLM judge", text, re.I)
        assert ("retry the errors" in text.lower()) == (reply is not None)


def test_a_pass_rate_that_the_judge_holds_down_is_said_to_be(tmp_path):
    left_open = item("open", {"claims": ["supported", "unverifiable"]})
    for items, is_said in (([left_open], True), ([left_open, item(1)], False)):
        lead = (judged(items).save(tmp_path) / "report.md").read_text().partition("\n## ")[0]
        assert ("neither confirm nor refute the conclusion “Claim 2.”" in lead) == is_said


def test_the_depth_of_the_rank_metrics_is_shown(tmp_path):
    ids = list("abcdefgh")
    run = judged([item(0, chunks=ids, context_ids=ids, relevant_ids=["h"])], ["precision_at_k"])
    report = (run.save(tmp_path) / "report.md").read_text()
    assert "Precision@5" in report
    assert "set scoring.k=8" in report


def any_item(rng, id, failing=0.0):
    """Verdicts and labels in any combination, whether or not they make sense together."""
    kinds = ("AnswerQuestion", "ClarityQuestion", "ClaimsQuestion")
    claims = ["supported"] * 6 + ["partial", "unsupported", "unverifiable", "declines", "no_claim"]
    answer = {
        "stance": rng.choice(["answers"] * 4 + ["declines", "declines", "evasive", "off_topic"]),
        "claims": rng.choices(claims, k=rng.randint(0, 3)),
        "addressed": rng.random() < 0.8,
        "clarity": rng.choice([1, 1, 1, 0.2]),
        "confidence": rng.choice([None, None, 0.95, 0.6]),
        "failing": [kind for kind in kinds if rng.random() < failing],
    }
    chunks = rng.choices(["useful", "idle"], k=rng.randint(0, 3))
    chunks += ["failing"] * (rng.random() < failing)
    labels = {"answerable": rng.random() < 0.5, "reference": "R.", "keywords": ["stance"]}
    return item(id, answer, chunks, **{k: v for k, v in labels.items() if rng.random() < 0.3})


@pytest.mark.parametrize("seed", range(3))
def test_neither_an_unsupported_answer_nor_one_with_an_error_ever_passes(seed):
    rng = Random(seed)
    run = judged([any_item(rng, n, failing=0.05) for n in range(600)])
    passed = set(run.diagnoses.filter(outcome="pass")["id"])
    unsupported = run.scores.filter(pl.col("score") < 1, metric="strict_faithfulness")
    assert len(passed) > 30
    for rows in (unsupported, run.scores.filter(status="error")):
        assert rows.height > 30
        assert passed.isdisjoint(rows["id"])


@pytest.mark.parametrize(("confidence", "outcome"), [(0.9, "pass"), (0.55, "unsure")])
def test_half_an_answer_passes_only_if_the_chunks_surely_lack_the_rest(confidence, outcome):
    halves = {
        ragtriage.AspectsQuestion: ragtriage.AspectsVerdict(("who", "when")),
        ragtriage.AnswerQuestion: ragtriage.AnswerVerdict(0.7, (SPAN, None)),
        ragtriage.ChunksQuestion: ragtriage.ChunksVerdict(
            (1.0,), (SPAN, None), confidence=confidence
        ),
    }

    class Halves:
        def judge(self, questions):
            return [halves.get(type(one)) or Told().judge([one])[0] for one in questions]

    assert list(ragtriage.evaluate([item(0)], judge=Halves()).diagnoses["outcome"]) == [outcome]
