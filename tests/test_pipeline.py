"""Real dvc, in a temporary clone."""

import json

import polars as pl
import pytest
import yaml

from ragtriage.base import parquet
from ragtriage.config.composing import load_settings
from tests.helpers import ROOT, clone, commit, latest, shell


@pytest.fixture
def repo(tmp_path):
    return clone(tmp_path)


def test_params_are_the_composed_default():
    committed = yaml.safe_load(shell(["git", "show", ":params.yaml"], ROOT).stdout)
    assert committed == load_settings().as_written()


def test_local_judge_makes_a_report_and_then_reruns_nothing(repo):
    params = repo / "params.yaml"
    params.write_text(params.read_text().replace("questions: 20", "questions: 1"))
    assert shell("dvc repro", repo).stdout.count("Running stage") == 12
    folder = latest(repo)
    scores = pl.read_parquet(folder / "scores.parquet")
    assert scores.height == 30
    assert set(scores["status"]) == {"ok"}
    for name in ("latency_boxplot", "spearman_heatmap", "scores_by_variant", "score_distributions"):
        assert (folder / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (folder / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
    assert "cannot follow an inference across facts" in (folder / "report.md").read_text()
    frozen = parquet.header(folder / "samples.parquet")
    assert frozen["git_commit"] == shell("git rev-parse HEAD", repo).stdout.strip()
    assert frozen["git_dirty"] is False
    mean = scores.filter(metric="clarity")["score"].mean()
    shown = json.loads(shell("dvc metrics show --json", repo).stdout)[""]["data"]["metrics.json"]
    assert next(iter(shown["data"])) == "pass_rate"
    assert shown["data"]["clarity"] == pytest.approx(mean, abs=1e-4)

    (repo / "notes.txt").write_text("a new commit")
    commit(repo)
    assert "Running stage" not in shell("dvc repro", repo).stdout
