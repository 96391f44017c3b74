"""What the first release stored. It wrote the files in tests/data/format-1: never regenerate them.

project.zip is a project that its `init` made, after one `dvc exp run` against the scripted server.
Beside the pipeline it holds an audited run, a baseline of the local judge, and both judges' cache.
"""

import json
import shutil
import zipfile

import polars as pl
import pytest

import ragtriage
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from ragtriage.judges.cache import Cache
from ragtriage.judges.protocol import Call
from tests.helpers import STORED, commit, latest, shell

CACHED_KEY = "0123456789abcdef0123456789abcdef"
# Nothing listens there now, so any request that the cache does not answer is a failure.
THEN = {"judge": "openai", "judge.base_url": "http://127.0.0.1:47613/v1", "judge.model": "scripted"}
SCORED = ("id", "metric", "score", "status")


@pytest.fixture
def project(tmp_path, monkeypatch):
    zipfile.ZipFile(STORED / "project.zip").extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_run_opens_whole_and_is_whole_when_saved_again(project):
    for number, folder in enumerate((STORED / "run", project / "runs/a", latest(project))):
        run = ragtriage.load_run(folder)
        again = ragtriage.load_run(run.save(project / str(number)))
        for name in ("samples", "scores", "diagnoses"):
            stored = pl.read_parquet(folder / f"{name}.parquet")
            assert getattr(run, name).equals(getattr(again, name))
            assert getattr(run, name).select(stored.columns).equals(stored)
        assert run.outcomes.items == run.samples.height


def test_a_baseline_gates_on_what_it_holds():
    result = ragtriage.gate(STORED / "run", STORED / "baseline.json")
    assert result.passed
    assert "Outcomes were not gated: the baseline is from an earlier release" in result.markdown
    samples = ragtriage.load_run(STORED / "run").samples
    assert ragtriage.gate(ragtriage.evaluate(samples, ["mrr"]), STORED / "baseline.json", ["mrr"])
    lost = ragtriage.evaluate(samples.with_columns(pl.col("context_ids").list.reverse()), ["mrr"])
    assert not ragtriage.gate(lost, STORED / "baseline.json", ["mrr"])


def test_a_baseline_of_other_prompts_gates_the_judge_free_metrics_and_says_how_to_go_on(server):
    run = ragtriage.evaluate(
        STORED / "run/samples.parquet", None, "openai", server.overrides(), agentic=True
    )
    with pytest.raises(UserError, match="not comparable") as refusal:
        ragtriage.gate(run, STORED / "baseline.json")
    assert "--metrics precision_at_k,recall_at_k,mrr,ndcg_at_k,keyword_coverage" in str(
        refusal.value
    )
    assert "ragtriage baseline RUN_1-rescored RUN_2-rescored" in str(refusal.value)


def test_a_run_that_is_scored_again_keeps_its_labels_and_its_baseline_says_how_to_go_on(project):
    assert dispatch(["agentic", "logged.jsonl", "--out", "runs/a", "cache.dir=judge-cache"]) == 0
    assert pl.read_parquet("runs/a/calls.parquet")["cached"].any()
    with pytest.raises(UserError, match="ragtriage baseline"):
        ragtriage.gate("runs/a", "baseline.json")
    assert pl.read_parquet("runs/a/labels.parquet")["id", "label"].rows() == [("log-04", 0)]


def test_an_llm_judges_cache_still_answers(project):
    overrides = THEN | {"judge.api_key_env": None, "cache.dir": "judge-cache"}
    # The other prompts have changed since, so their replies answer other questions.
    run = ragtriage.evaluate("data/samples.parquet", "clarity", overrides=overrides)
    stored = ragtriage.load_run(latest(project)).scores.join(run.scores, on=SCORED, how="semi")
    assert stored.height == run.scores.height == 5


def test_an_entry_of_the_cache_opens(tmp_path):
    value, call = Cache(shutil.copytree(STORED / "cache", tmp_path / "cache")).get(CACHED_KEY)
    assert value == {"reason": "Café.", "clarity": 8, "suggestions": []}
    assert call == Call(CACHED_KEY, "clarity", 0.25, 100, 10, cached=True)


def test_a_new_report_of_a_projects_old_scores_keeps_the_identity_that_made_them(
    project, monkeypatch
):
    from ragtriage.judges.kinds.clarity import CLARITY
    from ragtriage.pipeline import report

    old = ragtriage.load_run(latest(project))
    monkeypatch.setitem(vars(CLARITY), "instructions", "A later release's prompt.")
    paths = "data/samples.parquet data/scores data/stats reports data/latest_report.txt".split()
    report(*(project / path for path in paths))
    folder = latest(project)
    assert ragtriage.compare(old, folder).items.is_empty()
    records = json.loads((folder / "run.json").read_text())["records"]
    assert records["clarity"]["scale"]["judge"]["versions"]["clarity"] == "1-2c06c883"


def test_a_project_runs_with_the_scripts_that_it_has(project, server):
    old = ragtriage.load_run(latest(project))
    params = project / "params.yaml"
    params.write_text(params.read_text().replace(THEN["judge.base_url"], server.url))
    commit(project)
    assert shell("dvc repro -f", project).stdout.count("Running stage") == 9
    new = ragtriage.load_run(latest(project))
    assert new.scores[SCORED].equals(old.scores[SCORED])
    assert next(iter(json.loads((project / "metrics.json").read_text()))) == "pass_rate"
