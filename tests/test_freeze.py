import json
import sys

import pytest

import ragtriage
from ragtriage.base import parquet
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from tests.helpers import shell
from tests.scripted import Raw, error

SYSTEM = """
import asyncio, os, pathlib, sys, threading

def answer(question, top_k=1):
    with open("calls", "a") as calls:
        calls.write(question)
    if question == "3" and pathlib.Path("crash").exists():
        os._exit(9)
    if question == "1":
        raise RuntimeError("no luck with " + os.environ.get("MY_API_KEY", ""))
    chunks = [{"id": n, "text": f"chunk {n}"} for n in range(top_k)]
    return {"response": "first " + question, "contexts": chunks, "model": "mine"}

everyone = asyncio.Barrier(4)

async def together(question):
    await asyncio.wait_for(everyone.wait(), 20)
    return question

def exits(question):
    return sys.exit(0) if question == "1" else question

async def exits_later(question):
    return exits(question)

def hangs(question):
    return threading.Event().wait() if question == "1" else question

async def hangs_later(question):
    return await asyncio.Event().wait() if question == "1" else question
"""
FREEZE = ["freeze", "golden.jsonl", "--out", "samples.parquet"]
PYTHON = [
    *FREEZE,
    "generator=python",
    "generator.function=system:answer",
    "generator.concurrency=1",
]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    sys.modules.pop("system", None)
    (tmp_path / "system.py").write_text(SYSTEM)
    rows = [
        {"question": str(n), "answer": "stale", "contexts": ["a", "b"], "context_ids": [1, 2]}
        for n in range(4)
    ]
    (tmp_path / "golden.jsonl").write_text("\n".join(map(json.dumps, rows)))


def test_a_function_is_recorded_exactly_and_its_failure_is_an_error(tmp_path, monkeypatch, server):
    monkeypatch.setenv("MY_API_KEY", "sk-very-secret")
    assert dispatch([*PYTHON, "generator.top_k=2", "generator.temperature=0.3"]) == 1
    samples, header = parquet.read(tmp_path / "samples.parquet")
    assert samples.select("answer", "contexts", "context_ids").row(0) == (
        "first 0",
        ["chunk 0", "chunk 1"],
        ["0", "1"],
    )
    assert samples["generation_seconds"][0] > 0
    assert samples.select("answer", "generation_error").row(1) == (
        None,
        "RuntimeError: no luck with [key]",
    )
    assert (header["generator_model"], header["temperature"], header["top_k"]) == ("mine", 0.3, 2)
    run = ragtriage.evaluate("samples.parquet", overrides=server.overrides(), agentic=True)
    assert set(run.scores.filter(id=samples["id"][1])["reason"]) == {"generation_failed"}
    assert run.diagnoses["cause"][1] == "crashed"


def test_coroutines_run_at_once_on_one_loop(tmp_path):
    assert dispatch([*FREEZE, "generator=python", "generator.function=system.py:together"]) == 0
    assert parquet.read(tmp_path / "samples.parquet")[0]["answer"].to_list() == list("0123")


@pytest.mark.parametrize(("edited", "calls"), [(False, "13"), (True, "0123")])
def test_a_crash_resumes_unless_the_code_changed_and_a_finished_freeze_never_does(
    tmp_path, edited, calls
):
    (tmp_path / "crash").touch()
    assert shell(["ragtriage", *PYTHON], tmp_path, check=False).returncode == 9
    assert not (tmp_path / "samples.parquet").exists()
    for name in ("crash", "calls"):
        (tmp_path / name).unlink()
    (tmp_path / "system.py").write_text(SYSTEM + "# edited" * edited)
    dispatch(PYTHON)
    assert (tmp_path / "calls").read_text() == calls
    assert parquet.read(tmp_path / "samples.parquet")[0]["contexts"][2].to_list() == ["chunk 0"]
    dispatch(PYTHON)
    assert (tmp_path / "calls").read_text() == calls + "0123"


def test_an_http_endpoint(tmp_path, server, monkeypatch):
    monkeypatch.setenv("RAG_TOKEN", "token-1234")

    def endpoint(request):
        if request.body["query"] == "2":
            return error(500, "Oops.")
        return Raw(
            200,
            {"out": {"text": "a" + request.body["query"]}, "context": [{"content": "c", "id": 5}]},
        )

    server.script = endpoint
    settings = ["generator=http", f"generator.url={server.url}", "generator.api_key_env=RAG_TOKEN"]
    assert (
        dispatch(
            [
                *FREEZE,
                *settings,
                "generator.question_field=query",
                "generator.answer_field=out.text",
            ]
        )
        == 1
    )
    samples = parquet.read(tmp_path / "samples.parquet")[0]
    assert samples["answer"].to_list() == ["a0", "a1", None, "a3"]
    assert samples["context_ids"][0].to_list() == ["5"]
    assert server.requests[0].headers["authorization"] == "Bearer token-1234"
    server.script = lambda request: error(401, "No.")
    with pytest.raises(UserError, match="HTTP 401"):
        dispatch([*FREEZE, *settings])


def test_a_chat_model_answers_from_the_top_chunks_and_is_warned_against_as_judge(
    tmp_path, server, caplog
):
    server.script = lambda request: "<think>Hm.</think> Said." if request.kind == "other" else None
    settings = [word.replace("judge", "generator") for word in server.arguments()]
    assert dispatch([*FREEZE, *settings, "generator.top_k=1"]) == 0
    samples = parquet.read(tmp_path / "samples.parquet")[0]
    assert samples.select("answer", "contexts", "context_ids").row(0) == ("Said.", ["a"], ["1"])
    assert "[2]" not in server.requests[0].user
    ragtriage.evaluate("samples.parquet", ["clarity"], overrides=server.overrides())
    assert "also generated the answers" in caplog.text


@pytest.mark.parametrize("function", ["exits", "exits_later", "hangs", "hangs_later"])
def test_an_exit_or_a_hang_costs_only_its_question(tmp_path, function):
    system = ["generator=python", f"generator.function=system:{function}", "generator.timeout=1"]
    assert shell(["ragtriage", *FREEZE, *system], tmp_path, False, timeout=60).returncode == 1
    samples = parquet.read(tmp_path / "samples.parquet")[0]
    assert samples["answer"].to_list() == ["0", None, "2", "3"]
    assert samples["generation_error"][1].startswith(("SystemExit", "TimeoutError"))


@pytest.mark.parametrize(
    ("status", "answered", "has_cache"),
    [(401, 4, False), (403, 4, False), (500, 0, False), (500, 27, False), (500, 4, True)],
)
def test_a_revoked_key_stops_the_freeze_and_loses_no_answer(
    tmp_path, server, status, answered, has_cache
):
    (tmp_path / "golden.jsonl").write_text("".join(f'{{"question": "{n}"}}\n' for n in range(30)))
    words = [*FREEZE, "generator=http", f"generator.url={server.url}", "generator.concurrency=1"]
    working = Raw(200, {"answer": "Yes."})
    server.script = lambda request: working
    dispatch(words)
    good, server.requests = (tmp_path / "samples.parquet").read_bytes(), []

    def revoked(request):
        place = int(request.body["question"]) if has_cache else len(server.requests) - 1
        return working if place < answered else error(status, "No.")

    server.script = revoked
    with pytest.raises(UserError, match=str(status)):
        dispatch(words)
    with pytest.raises(UserError, match=str(status)):
        dispatch([*words, "generator.top_k=3"])
    assert (tmp_path / "samples.parquet").read_bytes() == good

    server.script, server.requests = lambda request: working, []
    assert dispatch([*words, "generator.concurrency=2"]) == 0
    assert len(server.requests) == 30 - answered


def test_failed_questions_alone_can_be_asked_again(tmp_path):
    dispatch(PYTHON)
    assert dispatch([*PYTHON, "--retry-failed"]) == 1
    assert (tmp_path / "calls").read_text() == "0123" + "1"
    assert parquet.read(tmp_path / "samples.parquet")[0]["answer"][3] == "first 3"
    with pytest.raises(UserError, match="one file holds one system's answers"):
        dispatch([*PYTHON, "--retry-failed", "generator.top_k=2"])
    with pytest.raises(UserError, match="No generator is named"):
        dispatch([*FREEZE, "--retry-failed"])


def test_an_answer_from_other_chunks_is_not_kept_for_a_retry(tmp_path, server):
    words = [*FREEZE, *(word.replace("judge", "generator") for word in server.arguments())]
    dispatch(words)
    golden = tmp_path / "golden.jsonl"
    golden.write_text(golden.read_text().replace('"b"', '"new"', 1))
    dispatch([*words, "--retry-failed"])
    assert len(server.requests) == 4 + 1
    assert "new" in server.requests[-1].user
