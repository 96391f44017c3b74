"""The pipeline with other judges, systems and stages than the default ones."""

import json
import re
import uuid

import polars as pl
import pytest

from tests.helpers import clone, experiment, latest, shell

KEY = f"sk-{uuid.uuid4().hex}"


@pytest.fixture
def repo(tmp_path):
    return clone(tmp_path)


def test_swapping_the_judge_keeps_each_report_and_writes_no_key(
    repo, server, monkeypatch, tmp_path_factory
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    cache = tmp_path_factory.mktemp("judge-cache")
    common = ("judge=openai", f"judge.base_url={server.url}", f"cache.dir={cache}")
    output = experiment(repo, *common, "judge.model=org/first:8b").stdout
    first = latest(repo)
    assert 300 < len(server.requests) <= 340
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    totals = json.loads((first / "run.json").read_text())["totals"]
    assert totals["spent"]["requests"] == totals["cold"]["requests"] == len(server.requests)
    before = (first / "scores.parquet").read_bytes()

    second = ("judge.model=second", "generator.model=second", "metrics=[clarity]")
    output += experiment(repo, *common, *second).stdout
    assert latest(repo) != first
    assert (first / "scores.parquet").read_bytes() == before
    assert set(pl.read_parquet(latest(repo) / "scores.parquet")["metric"]) == {"clarity"}
    assert "also generated the answers" in output
    assert "also generated the answers" in (latest(repo) / "report.md").read_text()
    assert "clarity" in shell("dvc exp show --csv", repo).stdout

    assert KEY not in output + shell("git log --all -p --text", repo, errors="replace").stdout
    files = [path for root in (repo, cache) for path in root.rglob("*") if path.is_file()]
    assert not [path for path in files if KEY.encode() in path.read_bytes()]


def test_bad_replies_cost_their_rows_and_the_printed_command_retries_only_those(repo, server):
    server.script = lambda r: "No idea." if r.kind == "claims" and "Eiffel" in r.user else None
    small = ("dataset.questions=2", "metrics=[clarity,strict_faithfulness]")
    output = experiment(repo, *server.arguments(), *small).stdout
    assert (
        "5 checks ended in an error, on 5 of 10 items" in (latest(repo) / "report.md").read_text()
    )
    frozen = (repo / "data/samples.parquet").read_bytes()

    server.script, server.requests = lambda request: None, []
    retried = shell(re.findall(r"To retry only those: (.*)", output)[-1], repo).stdout
    assert "Running stage 'freeze'" not in retried
    assert len(server.requests) == 5
    assert set(pl.read_parquet(latest(repo) / "scores.parquet")["status"]) == {"ok"}
    assert (repo / "data/samples.parquet").read_bytes() == frozen


def test_a_missing_key_stops_the_pipeline_with_advice(repo, server):
    done = experiment(repo, "judge=openai", f"judge.base_url={server.url}", check=False)
    assert done.returncode != 0
    assert "OPENAI_API_KEY is not set" in done.stdout
    assert "Traceback" not in done.stdout
    assert not server.requests


def test_the_users_system_is_frozen_again_when_its_code_or_version_changes(repo):
    system = (
        "dataset=file",
        "dataset.path=examples/library/golden.jsonl",
        "generator=python",
        "generator.function=examples/library/rag.py:answer",
        "generator.deps=[examples/library/rag.py,examples/library/docs]",
        "metrics=[keyword_coverage]",
    )
    experiment(repo, *system)
    assert "12 books" in pl.read_parquet(latest(repo) / "samples.parquet")["answer"][0]
    assert "Running stage" not in shell("dvc repro freeze", repo).stdout
    page = repo / "examples/library/docs/borrowing.txt"
    page.write_text(page.read_text().replace("12 books", "30 books"))
    shell("dvc repro freeze", repo)
    assert "30 books" in pl.read_parquet(repo / "data/samples.parquet")["answer"][0]
    params = repo / "params.yaml"
    params.write_text(re.sub(r" version:.*", " version: 2", params.read_text()))
    assert "Running stage 'freeze'" in shell("dvc repro freeze", repo).stdout


def test_the_optional_stages(repo, server):
    panel = "calibration.judges=['judge.temperature=0','judge.temperature=1']"
    small = ("dataset.questions=1", "metrics=[clarity]", "calibration.metrics=[clarity]")
    experiment(
        repo,
        *server.arguments(),
        *small,
        panel,
        "ragas=on",
        "ragas.metrics=[faithfulness,context_recall]",
    )
    assert {request.body["temperature"] for request in server.requests} == {0, 1}
    assert (
        pl.read_parquet(latest(repo) / "scores.parquet").filter(metric="calibration_clarity").height
        == 5
    )
    assert "## Calibration" in (latest(repo) / "report.md").read_text()
    assert "## Beside RAGAS" in (latest(repo) / "report.md").read_text()


def test_a_new_threshold_rescores_from_the_cache_into_a_new_folder(repo, server):
    small = (*server.arguments(), "dataset.questions=1", "metrics=[retrieval_relevance]")
    experiment(repo, *small)
    first, server.requests = latest(repo), []
    experiment(repo, *small, "scoring.tau=0.05")
    assert not server.requests
    assert pl.read_parquet(first / "scores.parquet")["score"].max() < 1
    assert pl.read_parquet(latest(repo) / "scores.parquet")["score"].min() == 1


def test_rules_and_a_metric_of_ones_own(repo, server, tmp_path_factory):
    own = "from ragtriage import *\n@metric()\ndef mine(sample, scoring):\n    return Score(1.0)\n"
    (repo / "checks").mkdir()
    (repo / "checks/own.py").write_text(own)
    judge = [*server.arguments(), f"cache.dir={tmp_path_factory.mktemp('judge-cache')}"]
    data = ("dataset=file", "dataset.path=examples/chatbot/logged.jsonl")
    rules = (
        "rules.no_refunds=The answer never promises a refund.",
        "rules.kind='It is kind, always.'",
    )
    experiment(repo, *judge, *data, *rules, "metrics=[rule_coherence,'checks/own.py:mine']")
    assert [len(request.lines(r"R\d+:")) for request in server.requests] == [3] * 8
    means = json.loads((repo / "metrics.json").read_text())
    assert (means["rule_no_refunds"], means["rule_kind"], means["mine"]) == (7 / 8, 1, 1)
    assert "broke_rule" in pl.read_parquet(latest(repo) / "diagnoses.parquet")["cause"]

    (repo / "checks/own.py").write_text(own.replace("1.0", "0.25"))
    rerun = re.findall(r"Running stage '(.*)'", shell("dvc repro", repo).stdout)
    assert [stage for stage in rerun if "@" in stage] == ["score@checks/own.py:mine"]
    assert json.loads((repo / "metrics.json").read_text())["mine"] == 0.25
    assert "up to date" in shell("dvc status", repo).stdout
