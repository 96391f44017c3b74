"""The base package in a clean environment, outside the checkout."""

import os
import sys

import pytest

from tests.helpers import ROOT, clone, commit, shell

pytestmark = pytest.mark.xdist_group("installs")


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    shell([sys.executable, "-m", "venv", folder / "venv"], folder)
    return folder / "venv/bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_eval_and_init_work_without_torch(environment, source, server, tmp_path, monkeypatch):
    (repo := tmp_path / "repo").mkdir()
    clone(repo)
    target = f"git+{repo.as_uri()}"
    if source == "wheel":
        shell(
            [sys.executable, "-m", "build", "--outdir", tmp_path], repo
        )  # from the source archive
        [target] = tmp_path.glob("*.whl")
    monkeypatch.setenv("PATH", f"{environment}{os.pathsep}{os.environ['PATH']}")
    shell(["pip", "uninstall", "--yes", "ragtriage"], tmp_path)
    shell(["pip", "install", "--constraint", ROOT / "constraints.txt", target], tmp_path)
    assert "torch" not in shell(["pip", "list"], tmp_path).stdout

    logged = ROOT / "examples/library/logged.jsonl"
    shell(["ragtriage", "eval", logged, "--out", "run", *server.arguments()], tmp_path)
    assert (tmp_path / "run/report.html").exists()
    for words, extra in (
        (["eval", logged], "local"),
        (["ui"], "ui"),
        (["eval", logged, "engine=dask"], "dask"),
    ):
        done = shell(["ragtriage", *words], tmp_path, check=False)
        assert done.returncode == 2
        assert f"needs the extra [{extra}]" in done.stdout

    shell(["ragtriage", "init", "project"], tmp_path)
    commit(project := tmp_path / "project")
    overrides = [*server.arguments(), "dataset.questions=1", "metrics=[clarity]"]
    shell(["dvc", "exp", "run", *(word for one in overrides for word in ("-S", one))], project)
    assert "Running stage" not in shell("dvc repro", project).stdout
    assert "Report: reports/" in shell("dvc repro -f -s report", project).stdout
