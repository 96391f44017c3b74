"""judge=cascade, with the real local judge and the scripted server."""

import json

import polars as pl
import pytest

import ragtriage
from benchmarks import simulate_cascade
from ragtriage.base.errors import RepliesAwaited, UserError
from ragtriage.cli.main import dispatch
from ragtriage.metrics.registry import resolve
from ragtriage.runs.preparing import prepare
from ragtriage.scoring.cascade import chosen
from ragtriage.scoring.tables import Scored

pytestmark = pytest.mark.xdist_group("local")
FAITHFULNESS = ["strict_faithfulness"]
# The local judge passes a repeated sentence with no doubt. The scripted LLM passes it too.
COPIED = [
    {"id": str(n), "question": f"What ripens in plot {n}?"}
    | {"contexts": [f"Walnuts ripen in plot {n}."], "answer": f"Walnuts ripen in plot {n}."}
    for n in range(40)
]


def cascade(server, **more):
    return server.overrides(**{"price.input": 1, "price.output": 2, **more}) | {"judge": "cascade"}


def choice(rows, share, sample=0, metrics=("strict_faithfulness", "retrieval_coverage")):
    """A row is an id, a metric, the local judge's confidence or reason, and the requests it takes."""
    local = pl.DataFrame(
        {"id": id, "metric": metric, "score": 1.0, "details": "{}", "call_ids": list(calls)}
        | {"confidence": None if isinstance(said, str) else said, "reason": str(said)}
        for id, metric, said, calls in rows
    )
    calls = pl.DataFrame({"id": local["call_ids"].explode().unique()})
    return chosen(local, Scored(local, calls), resolve(metrics), share, sample)


def test_the_allowance_goes_first_to_what_can_fail_an_answer_and_is_least_known():
    rows = [
        ("a", "strict_faithfulness", 0.7, "1"),
        ("b", "strict_faithfulness", 0.55, "23"),
        ("c", "strict_faithfulness", "judge_cannot", "4"),
        ("d", "strict_faithfulness", 0.95, "5"),
        ("a", "retrieval_coverage", 0.5, "6"),
    ]
    sent = [list(choice(rows, requests / 6)[0]) for requests in range(7)]
    assert ["".join(id for id, _ in keys) for keys in sent] == [
        "", "c", "c", "cb", "cba", "cbaa", "cbaa",
    ]  # fmt: skip


def test_the_sample_ignores_confidence_and_takes_half_the_allowance_at_most():
    def drawn(confidence, share, sample):
        rows = [(str(n), "strict_faithfulness", confidence(n), [f"r{n}"]) for n in range(100)]
        sent, ids = choice(rows, share, sample, FAITHFULNESS)
        assert len(sent) <= 100 * share
        return ids

    assert drawn(lambda n: 0.5 + n / 200, 0.4, 15) == drawn(lambda n: 1 - n / 200, 0.4, 15)
    assert [len(drawn(lambda n: 0.6, share, 15)) for share in (0, 0.2, 0.4)] == [0, 10, 15]


def test_a_sure_run_pays_for_its_sample_alone_and_says_what_it_saved(server, tmp_path):
    run = ragtriage.evaluate(COPIED, FAITHFULNESS, overrides=cascade(server, share=0.6, sample=12))
    assert len(server.requests) == 12
    assert dict(run.scores["decided_by"].value_counts().iter_rows()) == {"llm": 12, "local": 28}
    folder = run.save(tmp_path)
    manifest = json.loads((folder / "run.json").read_bytes())
    assert manifest["totals"]["spent"]["requests"] == 12
    assert manifest["totals"]["spent"]["cost"] == pytest.approx(12 * (100 + 2 * 10) / 1e6)
    report = (folder / "report.md").read_text()
    assert "saved 28 of the 40 requests" in report
    assert "the LLM alone would pass about 100%" in report
    again = ragtriage.evaluate(
        COPIED, FAITHFULNESS, overrides=cascade(server, share=0.6, sample=12)
    )
    assert len(server.requests) == 12
    assert again.scores.equals(run.scores)


def test_the_estimate_follows_the_llm_where_the_local_judge_is_sure_and_differs(server):
    claim = {"claim": "It", "evidence": [], "reason": "", "verdict": "unsupported"}
    server.script = lambda request: {"sentences": [{"number": 1, "claims": [claim]}]}
    run = ragtriage.evaluate(COPIED, FAITHFULNESS, overrides=cascade(server, share=0.6, sample=12))
    assert run.outcomes.passed == 28
    for row in run._tables["cascade_estimates"].to_dicts():
        assert (row["sampled"], row["estimate"]) == (12, 0)
        assert row["ci_high"] < 0.3


def test_what_the_local_judge_cannot_judge_is_sent_or_else_left_unsure(server):
    rule = {"rules.plain": "The answer never mentions walnuts."}

    def outcomes(share):
        overrides = cascade(server, share=share, sample=0) | rule
        return ragtriage.evaluate(COPIED, FAITHFULNESS, overrides=overrides).outcomes

    assert (outcomes(0.25).failed, outcomes(0.25).unsure, len(server.requests)) == (20, 20, 20)
    assert (outcomes(0.5).failed, len(server.requests)) == (40, 40)


def test_a_metric_scored_alone_gets_the_rows_that_it_gets_in_the_whole_run(server):
    overrides = cascade(server, share=0.3, sample=5) | {"rules.plain": "It never rhymes."}
    job = prepare(COPIED, FAITHFULNESS, overrides=overrides)
    apart = pl.concat(job.score([metric], lambda rows: None).scores for metric in job.metrics)
    steps = []
    assert apart.sort("id", "metric").equals(job.run(steps.append).scores.sort("id", "metric"))
    assert sum(steps) == job.rows
    assert len(server.requests) == 24


def test_a_failed_request_is_an_error_and_no_local_score(server):
    def second_item_fails(request):
        asked = list(dict.fromkeys(one.lines("Question:")[0] for one in server.requests))
        return "No JSON." if request.lines("Question:") == asked[1:2] else None

    server.script = second_item_fails
    overrides = cascade(server, share=0.6, sample=12, concurrency=1)
    run = ragtriage.evaluate(COPIED, FAITHFULNESS, overrides=overrides)
    assert run.scores.filter(status="error")["score"].to_list() == [None]
    assert run.outcomes.unsure == 1
    assert run._tables["cascade_estimates"]["sampled"].to_list() == [11, 11]


def test_a_batch_holds_only_the_chosen_requests(server, tmp_path):
    overrides = cascade(server, sample=5, **{"batch.dir": tmp_path})
    with pytest.raises(RepliesAwaited, match="5 requests"):
        ragtriage.evaluate(COPIED, FAITHFULNESS, overrides=overrides)


def test_a_dry_run_gives_the_most_that_is_sent_and_calls_nothing(server, tmp_path, capsys):
    (file := tmp_path / "items.json").write_text(json.dumps(COPIED))
    words = [*server.arguments(**{"price.input": 1, "price.output": 2}), "judge=cascade"]
    dispatch(["eval", str(file), "--dry-run", *words])
    said = " ".join(capsys.readouterr().out.split())
    assert "at most 70 requests to send. The cascade saves at least 130 of the 200" in said
    assert "of a cost of" in said
    assert "of the 240 checks, with a random sample of 7 items" in said
    assert not server.requests


def test_another_share_is_another_scale(server):
    a, b = (
        ragtriage.evaluate(COPIED[:2], FAITHFULNESS, overrides=cascade(server, share=s))
        for s in (0, 1)
    )
    with pytest.raises(UserError, match="the judge's share differs"):
        ragtriage.compare(a, b)


def test_the_estimates_interval_covers_what_the_llm_would_say():
    setting = simulate_cascade.Setting(items=200, good=0.7, overconfidence=0.2, answers=1)
    covered, _ = simulate_cascade.coverage(setting, trials=150, seed=0)
    assert covered >= 0.92
