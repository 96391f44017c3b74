"""Each setting in turn, under real dvc: what reruns, and what is paid for again."""

import json
import re

import pytest
import yaml

from ragtriage.config.composing import load_settings
from tests.helpers import clone, latest, shell
from tests.scripted import Raw
from tests.test_library import FULL

METRICS = ["retrieval_relevance", "mrr", "factual_correctness", "answer_relevancy"]
JUDGED = {f"score@{name}" for name in METRICS} - {"score@mrr"}
# Each setting, its new value, and the stages that must rerun. No other stage that scores may.
SCORING = [
    ("judge.model", "other", JUDGED),
    ("judge.name", "vllm", JUDGED),
    ("judge.base_url", "{url}/other", JUDGED),
    ("judge.temperature", 0.5, JUDGED),
    ("judge.replicate", 1, JUDGED),
    ("judge.context_tokens", 20000, JUDGED),
    ("judge.max_tokens", 2000, JUDGED),
    ("judge.reasoning_effort", "low", JUDGED),
    ("judge.extra_body", {"top_p": 0.9}, JUDGED),
    ("judge.profile", "profile.yaml", {"score@factual_correctness"}),
    ("judge.embedding.model", "other", {"score@answer_relevancy"}),
    ("judge.embedding.base_url", "{url}/embedder", {"score@answer_relevancy"}),
    ("scoring.tau", 0.95, {"score@retrieval_relevance"}),
    ("scoring.factual_mode", "f1", {"score@factual_correctness"}),
    ("metrics", ["recall_at_k"], {"score@recall_at_k"}),
    ("scoring.k", 1, {"score@recall_at_k"}),
    ("calibration.judges", ["judge.temperature=0", "judge.temperature=1"], set()),
    ("calibration.metrics", ["clarity"], {"calibrate@clarity"}),
    ("calibration.judges", ["judge.temperature=0", "judge.temperature=2"], {"calibrate@clarity"}),
    ("ragas.metrics", ["faithfulness"], {"ragas@faithfulness"}),
    ("judge.replicate", 2, {"calibrate@clarity", "ragas@faithfulness"}),
]
ANALYSIS = {
    "diagnosis.low": 0.4,
    "diagnosis.high": 0.9,
    "stats.seed": 1,
    "stats.resamples": 500,
    "report.slice_by": ["team"],
}
SYSTEM = {
    "dataset.path": "other.json",
    "dataset.columns.question": "team",
    "generator.url": "{url}/other",
    "generator.model": "other",
    "generator.temperature": 0.5,
    "generator.top_k": 1,
    "generator.version": "2",
    "generator.deps": ["other.json"],
    "generator.question_field": "query",
    "generator.history_field": "earlier",
    "generator.answer_field": "answer",
    "generator.contexts_field": "contexts",
    "generator.params": {"mood": "calm"},
    "generator.headers": {"X-Path": "PATH"},
}
# The pipeline computes no composite, so the weights move nothing here.
HARMLESS = {
    **{f"{who}.concurrency": 2 for who in ("judge", "generator")},
    **{f"{who}.timeout": 77 for who in ("judge", "generator")},
    **{f"{who}.requests_per_minute": 6000 for who in ("judge", "generator")},
    **{f"{who}.api_key_env": "A_KEY" for who in ("judge", "generator", "judge.embedding")},
    "judge.tokens_per_minute": 10_000_000,
    "judge.batch.dir": "batches",
    "judge.price.input": 1,
    "judge.price.output": 2,
    "scoring.weights.clarity": 0.5,
    "cache.dir": "elsewhere",
    "run.name": "mine",
}


def profile(note):
    example = {"question": "Why?", "check": "It is faithful.", "passes": False, "note": note}
    return yaml.safe_dump({"format_version": 2, "examples": {"claims": [example]}})


class Project:
    def __init__(self, folder, server, metrics):
        self.folder, self.server = clone(folder), server
        reply = {name: FULL[name] for name in ("answer", "contexts", "context_ids")}
        server.script = lambda request: Raw(200, reply) if "/rag" in request.path else None
        for name in ("golden", "other"):
            (folder / f"{name}.json").write_text(json.dumps([FULL | {"id": name}]))
        (folder / "profile.yaml").write_text(profile("The first."))
        data = {"dataset": "file", "dataset.path": "golden.json", "metrics": metrics}
        system = {"generator": "http", "generator.url": f"{server.url}/rag"}
        self.params = load_settings(server.overrides() | data | system).as_written()

    def rerun(self, changes, target="report"):
        """The stages that ran."""
        for key, value in changes.items():
            *path, last = key.split(".")
            section = self.params
            for name in path:
                section = section[name]
            if isinstance(value, str):
                value = value.format(url=self.server.url + "/rag" * (key == "generator.url"))
            section[last] = value
        (self.folder / "params.yaml").write_text(yaml.safe_dump(self.params))
        self.server.requests = []
        said = shell(["dvc", "repro", target], self.folder).stdout
        return set(re.findall(r"Running stage '(.*?)'", said))


def paid(stages):
    return {s for s in stages if s.startswith(("freeze", "score@", "calibrate@", "ragas@"))}


def test_each_setting_of_the_judge_or_a_metric_reruns_the_scores_that_it_can_move(tmp_path, server):
    project = Project(tmp_path, server, METRICS)
    project.rerun({}, "stats")
    for key, value, stages in SCORING:
        assert paid(project.rerun({key: value}, "stats")) == stages, key
        is_free = key.startswith("scoring") or key == "judge.name"
        assert not (is_free and key != "scoring.factual_mode" and server.requests), key


def test_each_setting_of_the_data_or_the_system_freezes_again(tmp_path, server):
    project = Project(tmp_path, server, ["mrr"])
    project.rerun({}, "freeze")
    for key, value in SYSTEM.items():
        assert "freeze" in project.rerun({key: value}, "freeze"), key
        assert len(server.requests) == 1, key


def test_the_other_settings_cost_nothing_and_reach_the_report(tmp_path, server, monkeypatch):
    monkeypatch.setenv("A_KEY", "sk-unused")
    project = Project(tmp_path, server, ["retrieval_relevance"])
    project.rerun({})
    for key, value in ANALYSIS.items():
        assert project.rerun({key: value}) == {"stats", "report"}, key
    stages = project.rerun(HARMLESS)
    assert "report" in stages
    assert not paid(stages)
    assert not server.requests
    assert (
        json.loads((tmp_path / "reports/mine/run.json").read_text())["totals"]["cold"]["cost"] > 0
    )


def test_a_new_label_or_an_edited_profile_reaches_the_report(tmp_path, server):
    project = Project(tmp_path, server, ["strict_faithfulness", "clarity"])
    project.rerun({"judge.profile": "profile.yaml"})
    (tmp_path / "sheet.csv").write_text("id,label_outcome\ngolden,right\n")
    shell(["ragtriage", "audit", latest(tmp_path), "--labels", "sheet.csv"], tmp_path)
    assert project.rerun({}) == {"stats", "report"}
    assert json.loads((tmp_path / "metrics.json").read_text())["pass"] == 1

    (tmp_path / "profile.yaml").write_text(profile("The second."))
    assert paid(project.rerun({})) == {"score@strict_faithfulness"}
    assert ["The second." in request.user for request in server.requests] == [True]
    assert "1 of 1 answers pass" in (latest(tmp_path) / "report.md").read_text()


@pytest.mark.parametrize(
    "section", ["judge", "generator", "diagnosis", "stats", "report", "scoring"]
)
def test_no_setting_is_left_out_above(section):
    tried = {*(key for key, _, _ in SCORING), *ANALYSIS, *SYSTEM, *HARMLESS, "generator.name"}
    keys = load_settings({"judge": "openai", "generator": "http"}).as_written()[section]
    assert set(keys) <= {key.split(".")[1] for key in tried if key.startswith(f"{section}.")}
