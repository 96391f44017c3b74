import asyncio
import json
import subprocess
import sys

import pytest

import ragtriage
from tests.helpers import CHUNKS

FULL = {
    "id": "full",
    "question": "Who designed the Tessel Dam?",
    "contexts": list(CHUNKS),
    "answer": "Marta Oyelaran designed the Tessel Dam. Wolves guard it.",
    "context_ids": ["dam", "nuts"],
    "relevant_ids": ["dam"],
    "reference": "Marta Oyelaran designed the Tessel Dam.",
    "team": "north",
}


def only(id, *fields):
    return {"id": id, "team": "=south", **{name: FULL[name] for name in ("question", *fields)}}


def by_metric(run, id):
    return {row["metric"]: row for row in run.scores.filter(id=id).to_dicts()}


def test_a_run_works_inside_a_running_loop_and_reopens_whole(server, tmp_path):
    overrides = server.overrides() | {"report.slice_by": ["team"]}
    items = [FULL, only("other", "contexts")]

    async def notebook():
        return ragtriage.evaluate(items, overrides=overrides), await ragtriage.aevaluate(
            items, overrides=overrides
        )

    run, again = asyncio.run(notebook())
    assert run.scores.equals(again.scores)
    loaded = ragtriage.load_run(run.save(tmp_path))
    for table in ("samples", "scores", "diagnoses"):
        assert getattr(loaded, table).equals(getattr(run, table))
    assert loaded.summary().filter(metric="strict_faithfulness").select(
        "mean", "n", "not_applicable"
    ).row(0) == (0.5, 1, 1)
    report = (tmp_path / "report.md").read_text()
    assert (
        report.index("Unsupported: 1 item") < report.index("## Scores") < report.index("## By team")
    )
    assert "'=south,retrieval_relevance,1" in (tmp_path / "tables/by_team.csv").read_text()


def test_cancelling_stops_the_requests(server):
    server.delay = 0.05
    items = [{"question": "q", "answer": f"Answer {n}."} for n in range(200)]

    async def cancelled():
        task = asyncio.create_task(
            ragtriage.aevaluate(items, ["clarity"], overrides=server.overrides(concurrency=1))
        )
        while not server.requests:
            await asyncio.sleep(0.01)
        task.cancel()

    asyncio.run(cancelled())
    assert len(server.requests) < 100


def test_agentic_mode_picks_by_fields_and_says_why(server, tmp_path):
    summary = only("summary", "contexts", "answer") | {"question": "Summarise the article."}
    items = [FULL, only("retrieval", "contexts"), only("answer", "answer"), summary]
    run = ragtriage.evaluate(items, overrides=server.overrides(), agentic=True)
    ran = {
        id: {m for m, row in by_metric(run, id).items() if row["status"] == "ok"}
        for id in run.samples["id"]
    }
    assert ran["retrieval"] == {"retrieval_relevance", "retrieval_coverage", "retrieval_overall"}
    assert ran["answer"] == {"answer_relevance", "answer_completeness", "clarity", "answer_overall"}
    assert ran["summary"] == ran["answer"] | {"strict_faithfulness"}
    assert {"ndcg_at_k", "context_recall", "factual_correctness"} < ran["full"]

    full, partial = (
        {m: row["score"] for m, row in by_metric(run, id).items()} for id in ("full", "answer")
    )
    assert full["retrieval_overall"] == pytest.approx(2 * 0.5 * 1 / (0.5 + 1))
    assert full["answer_overall"] == pytest.approx(
        0.4 * 0.5 + 0.25 * 0.9 + 0.25 * 1 + 0.1 * full["clarity"]
    )
    assert partial["answer_overall"] == pytest.approx(
        (0.25 * 0.9 + 0.25 * 1 + 0.1 * partial["clarity"]) / 0.6
    )
    report = (run.save(tmp_path) / "report.md").read_text()
    assert "| keyword_coverage | skipped | The item has no keywords. | 3 |" in report


def test_an_error_in_a_part_is_an_error_in_the_blend(server):
    server.script = lambda request: "?" if request.kind == "clarity" else None
    rows = by_metric(ragtriage.evaluate([FULL], overrides=server.overrides(), agentic=True), "full")
    assert (rows["answer_overall"]["status"], rows["retrieval_overall"]["status"]) == (
        "error",
        "ok",
    )


@pytest.mark.parametrize(
    "result",
    [
        sys.exit,
        lambda: 1 / 0,
        lambda: ragtriage.Score(float("nan")),
        lambda: ragtriage.Score(2),
        lambda: 0.5,
    ],
)
def test_a_users_faulty_metric_gives_an_error_not_a_score(result):
    @ragtriage.metric()
    def faulty(sample, scoring):
        return result()

    assert ragtriage.evaluate([FULL], [faulty]).scores.select("score", "reason").row(0) == (
        None,
        "metric_failed",
    )


def test_a_users_explanation_that_is_not_text_is_kept_as_text():
    @ragtriage.metric()
    def counted(sample, scoring):
        return ragtriage.Score(1, 42)

    assert ragtriage.evaluate([FULL], [counted]).scores["explanation"].to_list() == ["42"]


def test_a_users_judge_cannot_skip_a_chunk():
    class Short:
        def judge(self, questions):
            for question in questions:
                if isinstance(question, ragtriage.AspectsQuestion):
                    yield ragtriage.AspectsVerdict(("who",))
                else:
                    yield ragtriage.ChunksVerdict((1.0,), (None,))

    assert (
        ragtriage.evaluate([FULL], ["retrieval_relevance"], Short()).scores["status"][0] == "error"
    )


def test_importing_and_help_load_nothing_heavy():
    code = (
        "import sys, json, ragtriage.cli.main as cli; cli.make_parser().format_help(); "
        "print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(
        subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    )
    assert not {"torch", "polars", "openai", "hydra", "matplotlib", "pydantic"} & set(loaded)
    assert all(getattr(ragtriage, name) for name in ragtriage.__all__)
