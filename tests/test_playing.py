"""Freezing conversations."""

import json
import sys

import pytest

from ragtriage.cli.main import dispatch
from tests.scripted import Raw
from tests.test_conversations import CHUNK, HISTORY, SECOND, read, said

BOT = """
from pathlib import Path

def answer(question, history):
    with open("asked.txt", "a") as log:
        log.write(question)
    if question == "B" and Path("broken").exists():
        raise RuntimeError("down")
    history.append("a system may change its list")
    return f"{question} after {len(history) - 1}"

def forgetful(question, **options):
    return str(options)
"""
SCRIPT = [{"id": "x", "turns": ["A", "B", "C"]}, {"id": "y", "turns": ["D", "E"]}]


@pytest.fixture
def freeze(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delitem(sys.modules, "chat_bot", raising=False)
    (tmp_path / "chat_bot.py").write_text(BOT)

    def run(rows, *arguments):
        (tmp_path / "in.json").write_text(json.dumps(rows))
        dispatch(["freeze", "in.json", *arguments])
        return read("samples.parquet")

    return run


def test_a_script_is_played_with_the_systems_own_answers(freeze):
    samples = freeze(SCRIPT, "generator=python", "generator.function=chat_bot.py:answer")
    assert [s.answer for s in samples] == [
        "A after 0",
        "B after 2",
        "C after 4",
        "D after 0",
        "E after 2",
    ]
    assert samples[2].history == said("A", "A after 0", "B", "B after 2")
    assert [s.conversation_id for s in samples] == list("xxxyy")


def test_a_failed_turn_ends_its_conversation_and_a_retry_goes_on_from_there(freeze, tmp_path):
    (tmp_path / "broken").touch()
    system = ["generator=python", "generator.function=chat_bot.py:answer"]
    errors = [s.generation_error for s in freeze(SCRIPT, *system)]
    assert "down" in errors[1] and "an earlier turn" in errors[2]
    assert errors.count(None) == 3
    for name in ("broken", "asked.txt"):
        (tmp_path / name).unlink()
    assert freeze(SCRIPT, *system, "--retry-failed")[2].answer == "C after 4"
    assert (tmp_path / "asked.txt").read_text() == "BC"


def test_a_function_that_does_not_name_history_is_not_given_it(freeze, caplog):
    samples = freeze(SCRIPT, "generator=python", "generator.function=chat_bot.py:forgetful")
    assert {s.answer for s in samples} == {"{}"}
    assert "no parameter named history" in caplog.text


def test_an_endpoint_and_a_chat_model_get_a_given_history(freeze, server):
    rows = [
        {"question": SECOND, "history": HISTORY, "contexts": [CHUNK]},
        {"question": "Hi", "contexts": []},
    ]
    freeze(
        rows,
        "generator=openai",
        f"generator.base_url={server.url}",
        "generator.api_key_env=null",
        "generator.concurrency=1",
    )
    assert [request.body["messages"][1:-1] for request in server.requests] == [HISTORY, []]
    server.requests.clear()
    server.script = lambda request: Raw(200, {"answer": "Fine."})
    freeze(rows, "generator=http", f"generator.url={server.url}", "generator.concurrency=1")
    assert [r.body for r in server.requests] == [
        {"question": SECOND, "history": HISTORY},
        {"question": "Hi"},
    ]
