import re

import polars as pl

import ragtriage
from tests.helpers import clone, commit, experiment, latest, shell


def test_one_command_compares_a_queue_of_two_judges_and_two_seeds(tmp_path, server):
    repo = clone(tmp_path)
    fixed = [*server.arguments(), "dataset.questions=2", "metrics=[strict_faithfulness]"]
    fixed.remove("judge.model=scripted")
    swept = [*fixed, "judge.model=small,large", "dataset.seed=0,1"]
    shell(["dvc", "exp", "run", "--queue", "--name", "grid", *(f"-S{one}" for one in swept)], repo)
    shell("dvc exp run --run-all", repo)
    said = shell("ragtriage compare --judges 'grid-*' --out judges", repo).stdout
    assert "A (model=small) and B (model=large) give the same outcome to 100%" in said
    assert not (repo / "reports").exists()
    names = pl.read_csv(repo / "judges/tables/settings.csv")["name"].to_list()
    assert names == ["grid-1 and grid-2", "grid-3 and grid-4"]
    assert (repo / "judges/tables/detection.tex").exists()
    assert (repo / "judges/figures/means.pdf").exists()
    assert "dataset.seed" in shell("ragtriage compare grid-1 grid-2", repo).stdout
    refused = shell("ragtriage compare grid-1 grid-3", repo, check=False)
    assert refused.returncode == 2 and "--judges" in refused.stdout
    unrun = shell("ragtriage compare grid-1 HEAD", repo, check=False)
    assert unrun.returncode == 2 and "HEAD has no report" in unrun.stdout


def test_a_new_param_needs_no_plus_and_names_the_folder(tmp_path):
    repo = clone(tmp_path)
    (repo / "bot.py").write_text("def answer(question, tone): return tone")
    system = ("generator=python", "generator.function=bot:answer", "generator.params.tone=warm")
    experiment(repo, *system, "dataset.questions=1", "metrics=[mrr]")
    assert "tone-warm" in latest(repo).name
    assert set(ragtriage.load_run(latest(repo)).samples["answer"]) == {"warm"}


def test_the_experiments_of_a_project_inside_a_repository_are_compared(tmp_path):
    shell("git init --quiet && ragtriage init evals", tmp_path)
    project = tmp_path / "evals"
    (project / "golden.jsonl").write_text('{"question": "Why?", "relevant_ids": ["b"]}')
    (project / "bot.py").write_text(
        "def answer(question, top_k): return 'So.', [{'id': c, 'text': c} for c in 'ab'[:top_k]]"
    )
    commit(tmp_path)
    fixed = "-S dataset=file -S dataset.path=golden.jsonl -S 'metrics=[mrr]' -S generator=python"
    for k in (1, 2):
        shell(
            f"dvc exp run --name k{k} {fixed} -S generator.function=bot:answer -S generator.top_k={k}",
            project,
        )
    assert re.search(r"MRR +0.00 +0.50", shell("ragtriage compare k1 k2", project).stdout)
