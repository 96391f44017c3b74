"""DVC's queue, experiments and remotes lose nothing, and leave nothing stale."""

import json
import re
import zipfile
from pathlib import Path

import polars as pl
import pytest

import ragtriage
from tests.helpers import ROOT, STORED, clone, commit, experiment, latest, shell


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "repo").mkdir()
    return clone(tmp_path / "repo")


def test_a_queued_experiment_scores_the_file_as_it_was_queued(repo):
    def write(answer):
        row = {"question": "Why?", "answer": answer, "keywords": ["queued"]}
        (repo / "answers.json").write_text(json.dumps([row]))

    write("As queued.")
    commit(repo)
    data = "-S dataset=file -S dataset.path=answers.json -S 'metrics=[keyword_coverage]'"
    shell(f"dvc exp run --queue --name waiting {data}", repo)
    write("As edited.")
    shell("dvc exp run --run-all", repo)
    shell("dvc exp apply waiting", repo)
    assert ragtriage.load_run(latest(repo)).samples["answer"].to_list() == ["As queued."]


def test_plots_set_queued_experiments_side_by_side_with_none_applied(repo, server):
    small = (*server.arguments(), "dataset.questions=2", "metrics=[clarity,strict_faithfulness]")
    for name, reword in (("copied", "false"), ("reworded", "true")):
        settings = (word for one in (*small, f"dataset.reword={reword}") for word in ("-S", one))
        shell(["dvc", "exp", "run", "--queue", "--name", name, *settings], repo)
    shell("dvc exp run --run-all", repo)

    def drawn(command):
        found = json.loads(shell(f"dvc plots {command} --json 2>/dev/null", repo).stdout)["data"]
        return {
            Path(name).stem: pl.DataFrame(plot["content"]["data"]["values"])
            for name, [plot] in found.items()
        }

    plots = drawn("diff copied reworded")
    assert set(plots) == {"outcomes", "causes", "means", "scores"}
    for name, shares in (("outcomes", "value"), ("causes", "value"), ("scores", "share")):
        totals = dict(plots[name].group_by("rev").agg(pl.sum(shares)).rows())
        whole = 2 if name == "scores" else 1  # one for each metric
        assert totals == pytest.approx({"copied": whole, "reworded": whole}, abs=0.01)
    means = dict(plots["means"].filter(name="strict_faithfulness")["rev", "value"].rows())
    assert means["copied"] > means["reworded"]

    shell("dvc plots diff copied reworded", repo)
    assert "Causes" in (repo / "dvc_plots/index.html").read_text()
    assert shell("git status --porcelain", repo).stdout == ""
    shell("dvc exp apply reworded", repo)
    stored = json.loads((repo / "metrics.json").read_text())
    assert means["reworded"] == stored["strict_faithfulness"]
    assert drawn("show")["outcomes"].filter(name="pass")["value"].item() == stored["pass_rate"]


def test_an_experiment_with_ragas_and_one_without_keep_both_reports_whole(repo, server):
    small = (*server.arguments(), "dataset.questions=1", "metrics=[clarity]")
    experiment(repo, *small, "ragas=on", "ragas.metrics=[faithfulness]")
    name, with_ragas = shell("dvc exp list --name-only", repo).stdout.split()[-1], latest(repo)
    exhibits = {path: path.read_bytes() for path in with_ragas.glob("*/ragas_*")}
    experiment(repo, *small)
    without = latest(repo)
    for _ in range(2):
        assert exhibits
        assert {path: path.read_bytes() for path in with_ragas.glob("*/ragas_*")} == exhibits
        assert not list(without.glob("*/ragas_*"))
        assert [ragtriage.load_run(run).summary().height for run in (with_ragas, without)] == [2, 1]
        shell(["dvc", "exp", "apply", name], repo)
    assert latest(repo) == with_ragas


def test_labels_outlive_applying_the_experiment_that_they_were_given_on(repo, server):
    experiment(repo, *server.arguments(), "dataset.questions=1", "metrics=[clarity]")
    name, folder = shell("dvc exp list --name-only", repo).stdout.split()[-1], latest(repo)
    id = ragtriage.load_run(folder).samples["id"][0]
    (repo / "sheet.csv").write_text(f"id,label_clarity\n{id},0\n")
    shell(["ragtriage", "audit", folder, "--labels", "sheet.csv"], repo)
    shell(f"dvc exp apply {name} && dvc repro -f -s report", repo)
    assert ragtriage.audit(folder).disagreements["id"].to_list() == [id]


def test_a_clone_that_pulls_is_up_to_date(repo, server, tmp_path):
    shell(["dvc", "remote", "add", "--default", "store", tmp_path / "store"], repo)
    small = (*server.arguments(), "dataset.questions=1")
    experiment(repo, *small, "metrics=[clarity,mrr]", "generator.deps=[examples]")
    experiment(repo, *small, "metrics=[clarity]")
    commit(repo)
    shell("dvc push", repo)
    shell(["git", "clone", repo, fresh := tmp_path / "fresh"], tmp_path)
    shell("dvc pull", fresh)
    assert json.loads(shell("dvc status --json", fresh).stdout) == {}
    assert "Running stage" not in shell("dvc repro", fresh).stdout
    assert shell("git status --porcelain", fresh).stdout == ""


def test_an_edit_of_the_functions_file_freezes_again_with_no_deps(repo):
    (repo / "bot.py").write_text("from core import answer")
    (repo / "core.py").write_text("def answer(question): return 'First.'")
    system = ("generator=python", "generator.function=bot:answer")
    experiment(repo, *system, "dataset.questions=1", "metrics=[mrr]")
    assert "Running stage" not in shell("dvc repro", repo).stdout
    (repo / "core.py").write_text("def answer(question): return 'The second.'")
    shell("dvc repro freeze", repo)
    assert set(pl.read_parquet(repo / "data/samples.parquet")["answer"]) == {"The second."}


def test_calibration_sees_a_projects_own_preset_and_its_edits(repo, server):
    preset = "defaults: [openai, _self_]\napi_key_env: null\nbase_url: {}\nmodel: {}\n"
    (repo / "conf/judge/ours.yaml").write_text(preset.format(server.url, "first"))
    panel = ("calibration.metrics=[clarity]", "calibration.judges=[ours,'judge.temperature=1']")
    experiment(repo, *server.arguments(), "dataset.questions=1", "metrics=[mrr]", *panel)
    (repo / "conf/judge/ours.yaml").write_text(preset.format(server.url, "second"))
    shell("dvc repro calibrate@clarity", repo)
    assert {request.body["model"] for request in server.requests} == {"scripted", "first", "second"}


def test_a_project_of_the_first_release_takes_todays_stages_as_the_manual_says(tmp_path, server):
    zipfile.ZipFile(STORED / "project.zip").extractall(old := tmp_path / "old")
    params = old / "params.yaml"
    params.write_text(params.read_text().replace("http://127.0.0.1:47613/v1", server.url))
    commit(old)
    before = ragtriage.load_run(latest(old))
    manual = (ROOT / "docs/formats.md").read_text(encoding="utf-8")
    [steps] = re.findall(r"```bash\n(ragtriage init .*?)```", manual, re.S)
    said = shell(["bash", "-ec", steps], old).stdout
    assert "Running stage 'freeze'" not in said
    after, kept = ragtriage.load_run(latest(old)), ["id", "metric", "status", "score"]
    assert "Running stage 'score@strict_faithfulness'" in said
    assert after.samples["answer"].equals(before.samples["answer"])
    assert after.scores[kept].sort(kept).equals(before.scores[kept].sort(kept))
