"""The LLM judge and RAGAS against a real llama.cpp server. `make test-llama` sets it up and runs this.

A small model judges poorly, so this tests the protocol and not the verdicts.
"""

import os
import subprocess

import pytest

import ragtriage
from ragtriage.config.composing import load_settings
from ragtriage.samples.datasets import build_dataset
from tests.helpers import ROOT, answers_at, free_port, running, wait_until

SIZE = os.environ.get("LLAMA_SIZE", "135M")
QUESTIONS = 2 if SIZE == "1.7B" else 1


@pytest.fixture(scope="module")
def llama():
    port = free_port()
    command = [ROOT / ".llama/env/bin/llama-server", "--model", ROOT / f".llama/{SIZE}.gguf"]
    command += [
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--ctx-size",
        "4096",
        "--parallel",
        "1",
        "--threads",
        "2",
    ]
    with running(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_until(lambda: answers_at(f"http://127.0.0.1:{port}/health"))
        url = f"http://127.0.0.1:{port}/v1"
        yield {
            "judge": "llamacpp",
            "judge.base_url": url,
            "judge.model": SIZE,
            "judge.concurrency": 1,
        }


def benchmark():
    return build_dataset(load_settings({"dataset.questions": QUESTIONS}))[0]


def test_the_schemas_compile_and_the_rows_get_verdicts(llama):
    scores = ragtriage.evaluate(benchmark(), overrides=llama).scores
    print(scores.group_by("status", "reason").len())
    assert (scores["status"] != "error").mean() >= 0.9
    assert SIZE != "1.7B" or (scores["status"] == "ok").mean() >= 0.95


def test_a_reply_cut_at_the_cap_names_the_cap(llama):
    run = ragtriage.evaluate(
        benchmark().head(1), ["clarity"], overrides=llama | {"judge.max_tokens": 4}
    )
    assert run.scores["reason"][0] == "token_cap"


def test_an_item_that_overflows_the_server_is_split(llama):
    chunk = " ".join(f"Crate {n} of the ledger holds {n * 7919} nails." for n in range(200))
    item = {"question": "What is in crate 3?", "contexts": [chunk], "reference": "Nails."}
    run = ragtriage.evaluate(
        [item], ["context_precision"], overrides=llama | {"judge.context_tokens": 9000}
    )
    assert run._results.calls["failed"].any()
    assert run.scores["status"][0] == "ok"


def test_ragas_gives_each_row_a_score_or_an_error(llama):
    overrides = llama | {
        "ragas": "on",
        "ragas.metrics": ["context_relevance"],
        "judge.max_tokens": 60,
    }
    run = ragtriage.evaluate(benchmark().head(1), ["clarity"], overrides=overrides)
    row = run.scores.row(-1, named=True)
    print(row)
    assert (row["status"] == "ok") == (row["score"] is not None)
    assert run._results.calls.filter(kind="ragas")["prompt_tokens"][0] > 300
