"""The LLM judge and RAGAS against a real llama.cpp server. `make test-llama` sets it up and runs this.

A small model judges poorly, so this tests the protocol and not the verdicts.
"""

import os
import subprocess
from collections import Counter

import pytest

import ragtriage
from ragtriage.config.composing import load_settings
from ragtriage.golden.documents import read_corpus
from ragtriage.golden.files import rows_of
from ragtriage.golden.making import Maker
from ragtriage.golden.notes import what_was_made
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


def test_generate_accounts_for_every_question_that_it_asked_for(llama):
    settings = load_settings(llama)
    corpus = read_corpus(ROOT / "examples/library/docs", "utf-8")
    made = Maker(corpus, 6, seed=0).make(settings.judge, settings.cache.folder)
    print(*what_was_made(made, corpus), *rows_of(made.kept, SIZE), *made.dropped, sep="\n")
    answered = Counter(call.kind for call in made.calls if not call.failed)
    assert answered["writing"] >= 6
    assert answered["stands_alone"] and answered["supported"]
    assert all(failure.reason in ("bad_reply", "token_cap") for failure in made.failed)
    assert len(made.kept) + len(made.dropped) + len(made.failed) >= answered["writing"]
    for row in rows_of(made.kept, SIZE):
        texts = [corpus.texts[name] for name in row["source_files"]]
        assert all(quoted in "".join(texts) for quoted in row["reference_contexts"] or ())
