"""The real ragas package, against the scripted server."""

import polars as pl
import pytest

import ragtriage
from ragtriage.base.errors import UserError
from tests.scripted import error
from tests.test_benchmark import build
from tests.test_library import FULL, by_metric

pytestmark = [pytest.mark.xdist_group("ragas"), pytest.mark.usefixtures("quick_retries")]
PLAIN = {name: FULL[name] for name in ("id", "question", "contexts", "answer")}


def evaluate(server, items, **more):
    return ragtriage.evaluate(items, overrides=server.overrides(**more) | {"ragas": "on"})


def test_its_four_metrics_take_eleven_requests_and_are_then_cached(server):
    server.delay = 0.02
    rows = by_metric(run := evaluate(server, [PLAIN]), "full")
    assert rows["ragas_faithfulness"]["score"] == 1 / 2
    assert sum(name.startswith("ragas_") for name in rows) == 4
    assert sum(request.kind in ("ragas", "embedding") for request in server.requests) == 11
    assert run._tables["latency"].filter(system="RAGAS")["mean"][0] >= 11 * 0.02
    sent = len(server.requests)
    assert evaluate(server, [PLAIN]).scores.equals(run.scores)
    assert len(server.requests) == sent


def test_with_references_it_has_seven_and_the_report_has_the_four_exhibits(server, tmp_path):
    run = evaluate(
        server,
        [FULL, FULL | {"id": "empty", "answer": ""}, FULL | {"id": "bare", "answer": "Yes."}],
    )
    assert by_metric(run, "full")["ragas_context_precision"]["score"] == pytest.approx(1)
    assert by_metric(run, "empty")["ragas_faithfulness"]["status"] == "not_applicable"
    run.save(tmp_path)
    assert pl.read_csv(tmp_path / "tables/ragas_descriptive.csv").height == 6 + 7
    assert pl.read_csv(tmp_path / "tables/ragas_spearman.csv").height == 4 * 6
    assert pl.read_csv(tmp_path / "tables/latency.csv")["system"].to_list() == [
        "ragtriage",
        "RAGAS",
    ]
    assert (
        pl.read_csv(tmp_path / "tables/ragas_disagreements.csv")["explanation"].is_not_null().all()
    )


def test_the_cases_span_the_gaps_and_both_systems_face_the_planted_errors(server, tmp_path):
    items = build(questions=4).filter(pl.col("variant").is_in(["ideal", "hallucinated"]))
    run = evaluate(server, items)
    tables = run.save(tmp_path) / "tables"
    scores = run.scores.pivot("metric", index="id", values="score")
    gap = pl.mean_horizontal(
        pl.col("ragas_faithfulness") - pl.col("strict_faithfulness"),
        pl.col("ragas_response_groundedness") - pl.col("strict_faithfulness"),
        pl.col("ragas_answer_relevancy") - pl.col("answer_relevance"),
        pl.col("ragas_context_relevance") - pl.col("retrieval_relevance"),
    )
    gaps = scores.with_columns(gap=gap).join(items["id", "question"], on="id")
    cases = pl.read_csv(tables / "ragas_cases.csv")
    assert cases["question"].n_unique() == 3
    others = gaps.filter(pl.col("question") != cases["question"][0])
    assert cases["gap"][[0, 2]].to_list() == pytest.approx([gaps["gap"].max(), others["gap"].min()])
    assert cases[scores.columns].rows() == [scores.filter(id=id).row(0) for id in cases["id"]]
    assert pl.read_csv(tables / "ragas_disagreements.csv")["question"].is_unique().all()

    planted = pl.read_csv(tables / "ragas_planted_errors.csv").filter(pl.col("planted") != "none")
    wrong = scores.filter(pl.col("id").str.ends_with("hallucinated"))
    assert dict(planted.group_by("metric").agg(pl.sum("flagged")).rows()) == {
        metric: (wrong[metric] < 1).sum()
        for metric in ("strict_faithfulness", "ragas_faithfulness", "ragas_response_groundedness")
    }

    by_variant = (tables / "by_variant.tex").read_text()
    assert "Clarity" in by_variant
    assert "coverage" not in by_variant
    assert "retrieval_coverage" in pl.read_csv(tables / "by_variant.csv")["metric"]
    assert "same in every variant: Retrieval relevance" in (tmp_path / "report.md").read_text()


@pytest.mark.parametrize("reply", ["I would rather not.", error(500, "Oops.")])
def test_its_failures_are_never_scores(server, reply):
    server.script = lambda request: reply if request.kind == "ragas" else None
    theirs = evaluate(server, [PLAIN]).scores.filter(pl.col("metric").str.starts_with("ragas_"))
    assert theirs.select("score", "status").unique().rows() == [(None, "error")]


def test_a_fault_that_it_would_swallow_still_stops_the_run(server):
    server.script = lambda request: (
        error(429, "", code="insufficient_quota") if request.kind == "ragas" else None
    )
    with pytest.raises(UserError, match="Add credit"):
        evaluate(server, [PLAIN])


def test_without_an_llm_or_the_extra_one_line_says_what_to_do(server, monkeypatch):
    with pytest.raises(UserError, match="RAGAS needs an LLM judge"):
        ragtriage.evaluate([PLAIN], overrides={"ragas": "on"})
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(UserError, match=r"needs the extra \[ragas\]"):
        evaluate(server, [PLAIN])
