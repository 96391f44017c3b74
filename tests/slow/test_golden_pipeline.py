"""A folder of documents as the pipeline's dataset, with real DVC."""

import ragtriage
from tests.helpers import clone, experiment, latest


def test_an_edited_document_changes_the_set_and_another_judge_does_not(tmp_path, server):
    repo = clone(tmp_path)
    judge = server.arguments()
    settings = [
        "dataset=documents",
        "dataset.path=examples/library/docs",
        "dataset.questions=8",
        f"dataset.writer='openai {' '.join(judge[1:])}'",
        "generator=python",
        "generator.function=examples/library/rag.py:answer",
        "metrics=[recall_at_k]",
    ]

    def questions(*more):
        server.requests.clear()
        experiment(repo, *settings, *more)
        run = ragtriage.load_run(latest(repo))
        assert run.scores["score"].mean() > 0.5
        written = sum(request.kind == "writing" for request in server.requests)
        return run.samples.select("question", "reference").rows(), written

    first, written = questions()
    assert len(first) == written == 8
    assert "model-written in 8 of 8" in (latest(repo) / "report.md").read_text()
    assert questions(*server.arguments(model="other")) == (first, 0)
    (repo / "examples/library/docs/archive.txt").write_text("The archive moved to the attic.")
    edited, written = questions()
    assert "attic" in str(edited) and "attic" not in str(first)
    assert 1 <= written <= 2
