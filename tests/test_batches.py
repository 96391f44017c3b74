"""Scoring through files of requests and replies, and through a provider's batch service."""

import json
import threading

import pytest

import ragtriage
from ragtriage.base.errors import UserError
from tests.batches import Service, answer
from tests.helpers import running, shell, wait_until
from tests.scripted import error
from tests.test_providers import ITEMS, REQUESTS, azure, stored

pytestmark = pytest.mark.usefixtures("quick_retries")


@pytest.fixture
def service():
    with Service() as serving:
        yield serving


@pytest.fixture
def plain(server):
    return ragtriage.evaluate(ITEMS, overrides=server.overrides()).scores["score"]


def through(folder, script=lambda request: None, items=ITEMS, metrics=None, **overrides):
    """The run, and the requests of each round. The real endpoint is named, and there is no key."""
    rounds = []
    while len(rounds) < 9:
        try:
            settings = {"judge.batch.dir": folder, **overrides}
            return ragtriage.evaluate(items, metrics, "openai", overrides=settings), rounds
        except ragtriage.RepliesAwaited:
            rounds.append(answer(folder, script))
    pytest.fail(f"It never ends: {rounds}")


def test_the_default_metrics_take_two_rounds(tmp_path, plain):
    run, rounds = through(tmp_path / "batch")
    assert rounds == [3 * len(ITEMS), 2 * len(ITEMS)]
    assert run.scores["score"].equals(plain)
    assert not list((tmp_path / "batch").glob("requests*"))
    assert "No latency is given" in (run.save(tmp_path / "run") / "report.md").read_text()


def test_a_long_item_takes_two_rounds_too(tmp_path):
    facts = " ".join(f"Grove {n} ripens during autumn." for n in range(300))
    long = ITEMS[0] | {"contexts": [facts], "answer": f"Wolves dug a den. {facts[:900]}"}
    run, rounds = through(tmp_path, items=[long], **{"judge.context_tokens": 2048})
    assert len(rounds) == 2 and sum(rounds) > 15 and not run.scores["score"].null_count()


def test_the_command_exits_with_3_until_it_has_its_replies(tmp_path):
    (tmp_path / "items.json").write_text(json.dumps(ITEMS))
    command = "ragtriage eval items.json --out run --metrics clarity judge=openai judge.batch.dir=b"
    first = shell(command, tmp_path, check=False)
    assert first.returncode == 3 and "awaited for 6 requests" in first.stdout
    assert not (tmp_path / "run/run.json").exists()
    [file] = (tmp_path / "b").glob("requests*.jsonl")
    line = json.loads(file.read_text().splitlines()[0])
    assert (line["method"], line["url"], line["body"]["model"]) == (
        "POST",
        "/v1/chat/completions",
        "gpt-6-luna",
    )
    assert "max_tokens" not in line["body"] and len(line["custom_id"]) <= 64
    answer(tmp_path / "b")
    shell(command, tmp_path)
    # Another draw is not served by these replies.
    assert shell(f"{command} --no-cache", tmp_path, check=False).returncode == 3


def test_ragas_and_embeddings_go_through_batches_too(tmp_path):
    asked = {"ragas": "on", "ragas.metrics": ["faithfulness"]}
    run, _ = through(tmp_path, items=ITEMS[:2], metrics=["answer_relevancy"], **asked)
    assert run.scores["status"].to_list() == ["ok"] * 4


def test_a_refused_format_is_asked_again_in_a_plainer_one(tmp_path, plain):
    run, rounds = through(tmp_path, azure)
    assert rounds == [18, 18, 12] and run.scores["score"].equals(plain)


@pytest.mark.parametrize(
    ("reply", "count", "reason"),
    [
        ("Chat.", 2, "bad_reply"),
        (error(500, "Oops."), 3, "request_failed"),
        (error(400, "Flagged."), 1, "refused"),
    ],
)
def test_a_request_that_keeps_failing_costs_its_row(tmp_path, reply, count, reason):
    run, rounds = through(
        tmp_path, lambda r: reply if "number 3" in r.user else None, metrics=["clarity"]
    )
    assert rounds == [6, 1, 1][:count]
    assert run.scores["reason"].drop_nulls().to_list() == [reason]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_only_what_is_missing_is_asked_again(tmp_path, encoding):
    settings = {"judge.batch.dir": tmp_path}
    with pytest.raises(ragtriage.RepliesAwaited):
        ragtriage.evaluate(ITEMS, ["clarity"], "openai", overrides=settings)
    answer(tmp_path)
    *kept, last = (file := tmp_path / "replies.jsonl").read_text().splitlines()
    file.write_text("\r\n".join([*kept, "", last[:40]]), encoding, newline="")
    with pytest.raises(UserError, match=r"replies\.jsonl, line 7"):
        through(tmp_path, metrics=["clarity"])
    file.write_text("\r\n".join([*kept, kept[0], ""]), encoding, newline="")
    assert through(tmp_path, metrics=["clarity"])[1] == [1]


def test_a_file_keeps_within_the_providers_limits(tmp_path, monkeypatch):
    monkeypatch.setattr("ragtriage.llm.batch.MOST_REQUESTS", 4)
    with pytest.raises(ragtriage.RepliesAwaited):
        ragtriage.evaluate(ITEMS, ["clarity"], "openai", overrides={"judge.batch.dir": tmp_path})
    assert sorted(len(f.read_text().splitlines()) for f in tmp_path.glob("requests*")) == [2, 4]


def submitted(service, **settings):
    return ragtriage.evaluate(
        ITEMS, overrides=service.overrides(**{"batch.submit": True}, **settings)
    )


def test_a_submitted_batch_costs_half(service, plain, tmp_path):
    run = submitted(service, **{"price.input": 1e6, "price.output": 0})
    assert run.scores["score"].equals(plain) and len(service.batches) == 2
    spent = stored(run, tmp_path)["totals"]["spent"]
    assert (spent["requests"], spent["cost"]) == (REQUESTS, 50 * REQUESTS)


def test_a_batch_whose_receipt_was_lost_is_not_submitted_again(service, plain):
    lost = [error(502, "Bad gateway.")] * 2
    service.fault = lambda method, path: lost.pop() if "batches" in path and lost else None
    assert submitted(service).scores["score"].equals(plain)
    assert len(service.batches) == 2


def test_a_failed_batch_says_why_and_can_be_tried_again(service, plain):
    errors = {"data": [{"message": "The queue is full."}]}
    service.ending = {"status": "failed", "output_file_id": None, "errors": errors}
    with pytest.raises(UserError, match="The queue is full"):
        submitted(service)
    service.ending = {"status": "expired"}
    assert submitted(service).scores["score"].equals(plain)


@pytest.mark.parametrize("killed_at", ["/v1/batches", "/v1/batches/0"])
def test_a_killed_run_takes_up_its_batch(service, tmp_path, killed_at):
    reached, released = threading.Event(), threading.Event()

    def stall(method, path):
        if path == killed_at:
            reached.set()
            released.wait(90)

    service.fault = stall
    (tmp_path / "items.json").write_text(json.dumps(ITEMS))
    settings = service.arguments(**{"batch.submit": "true"})
    command = ["ragtriage", "eval", "items.json", "--metrics", "clarity", *settings]
    with running(command, cwd=tmp_path):
        wait_until(reached.is_set)
    released.set()
    shell(command, tmp_path)
    assert len(service.batches) == 1
