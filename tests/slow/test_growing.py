"""A copy of the package gains a kind of question and a metric, or a new prompt."""

import json
import os
import shutil

import polars as pl
import pytest

from tests.helpers import ROOT, shell
from tests.test_library import FULL

KIND = """
from dataclasses import dataclass

from ragtriage.judges.kinds import schemas
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.protocol import Question, Verdict

@dataclass(frozen=True)
class ToneQuestion(Question):
    text: str

@dataclass(frozen=True)
class ToneVerdict(Verdict):
    polite: bool

def _ask(question, asker):
    return ToneVerdict(asker.ask(question.text, schemas.record(polite=schemas.BOOLEAN))["polite"])

TONE = Kind("tone", ToneQuestion, ToneVerdict, lambda q, v: True, "Is it polite?", _ask, version=1)
"""
METRIC = '''
from ragtriage.judges.kinds.tone import TONE, ToneQuestion
from ragtriage.metrics.base import Score, built_in

@built_in(needs=["answer"], asks=[TONE], cause="failed_metric")
def politeness(sample, scoring):
    """Whether the answer is polite."""
    return Score(float((yield ToneQuestion(sample.answer)).polite))
'''
GATE = ["ragtriage", "gate", "now", "--baseline", "baseline.json"]


@pytest.fixture
def package(tmp_path, monkeypatch, server):
    """The copy, beside a baseline that was made before any change to it."""
    shutil.copytree(ROOT / "src", tmp_path / "src")
    shutil.copytree(ROOT / "conf", tmp_path / "conf")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "src"), prepend=os.pathsep)
    (tmp_path / "in.json").write_text(json.dumps([FULL | {"answer": FULL["reference"]}]))
    for name in "ab":
        score(name, server, tmp_path, "--no-cache")
    shell("ragtriage baseline a b", tmp_path)
    return tmp_path / "src/ragtriage"


def score(name, server, folder, *options):
    shell(["ragtriage", "agentic", "in.json", "--out", name, *server.arguments(), *options], folder)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_kind_and_a_metric_are_a_file_each_and_the_baseline_still_gates(
    package, server, tmp_path
):
    (package / "judges/kinds/tone.py").write_text(KIND)
    (package / "metrics/politeness.py").write_text(METRIC)
    kind = "from ragtriage.judges.kinds.tone import TONE\nKINDS = (TONE,"
    edit(package / "judges/kinds/registry.py", "KINDS = (", kind)
    metric = "from ragtriage.metrics.politeness import politeness\n_OTHERS = (politeness,"
    edit(package / "metrics/registry.py", "_OTHERS = (", metric)
    server.script = lambda request: {"polite": False} if request.kind == "other" else None
    score("now", server, tmp_path)

    assert pl.read_parquet(tmp_path / "now/diagnoses.parquet")["cause"][0] == "failed_metric"
    assert "Politeness" in (tmp_path / "now/report.md").read_text()
    assert "| pass_rate |" in shell(GATE, tmp_path).stdout.replace("\\", "")


def test_a_new_prompt_voids_only_the_metrics_that_ask_it(package, server, tmp_path):
    edit(package / "judges/kinds/clarity.py", "Rate the text's", "Grade the text's")
    score("now", server, tmp_path)
    refusal = shell(GATE, tmp_path, check=False).stdout
    assert "for clarity, the judge's version for clarity differs" in refusal
    others = refusal.partition("--metrics ")[2].split()[0]
    assert {"strict_faithfulness", "answer_relevance"} < set(others.split(","))
    shell([*GATE, "--metrics", others], tmp_path)
