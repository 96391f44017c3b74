"""Batches in the pipeline, with real DVC."""

import ragtriage
from tests.batches import answer
from tests.helpers import clone, latest, shell


def test_the_pipeline_asks_for_all_its_metrics_in_each_round(tmp_path):
    repo = clone(tmp_path)
    settings = "-S judge=openai -S judge.batch.dir=.batch -S dataset.questions=1"
    metrics = "-S 'metrics=[clarity,strict_faithfulness]'"
    (repo / ".git/info/exclude").write_text(".batch\n")
    first = shell(f"dvc exp run {settings} {metrics}", repo, check=False)
    assert first.returncode and "Replies are awaited" in first.stdout
    assert answer(repo / ".batch") == 10
    shell(f"dvc exp run {settings} {metrics}", repo)
    assert ragtriage.load_run(latest(repo)).scores.filter(status="error").is_empty()
