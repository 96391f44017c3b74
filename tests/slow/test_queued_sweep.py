import polars as pl

import ragtriage
from tests.helpers import clone, experiment, latest, shell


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
