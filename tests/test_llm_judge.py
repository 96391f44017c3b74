"""The LLM judge against a server that misbehaves as real ones do."""

import json
import pickle
import socket
import sqlite3
import time
from itertools import count

import pytest

from ragtriage.base.errors import UserError
from tests.helpers import one, sample, score
from tests.scripted import Raw, by_sentence, completion, error

pytestmark = pytest.mark.usefixtures("quick_retries")
CLEAR = json.dumps({"reason": "Fine.", "clarity": 8, "suggestions": []})


def many(number):
    return [sample(str(n), answer=f"Answer number {n}.") for n in range(number)]


def in_turn(server, *replies):
    """The last reply repeats."""
    turn = count()
    server.script = lambda request: replies[min(next(turn), len(replies) - 1)]
    return server.overrides()


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{CLEAR}\n```",
        f'<think>Perhaps {{"reason": "", "clarity": 1, "suggestions": []}}</think>{CLEAR}',
        f"Hm, {{ hard.</think>\n{CLEAR}",
        f"Here it is: {CLEAR} Anything else?",
        CLEAR.replace("Fine.", "It contains </think>."),
    ],
)
def test_wrapped_replies_are_read(server, reply):
    assert one("clarity", in_turn(server, reply))["score"] == 0.8
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "reason", "requests"),
    [
        ("It is clear enough.", "bad_reply", 2),
        (CLEAR.replace("8", "80"), "bad_reply", 2),
        (CLEAR.replace("8", "NaN"), "bad_reply", 2),
        (CLEAR + CLEAR.replace("8", "2"), "bad_reply", 2),
        (f"<think>It might be {CLEAR}", "bad_reply", 2),
        (completion(None), "bad_reply", 2),
        (completion(CLEAR[:20], "length"), "token_cap", 2),
        (completion(None, refusal="No."), "refused", 1),
        (completion(None, "content_filter"), "refused", 1),
        (error(400, "Filtered.", code="content_filter"), "refused", 1),
        (Raw(200, "<html>Gateway</html>"), "request_failed", 6),
        (Raw(200, {"choices": None}), "request_failed", 6),
        (error(500, "Oops."), "request_failed", 6),
    ],
)
def test_an_unusable_reply_is_an_error_and_is_not_cached(server, reply, reason, requests):
    row = one("clarity", in_turn(server, reply))
    assert (row["score"], row["status"], row["reason"]) == (None, "error", reason)
    assert len(server.requests) == requests
    assert reason != "token_cap" or "judge.max_tokens" in row["explanation"]
    assert one("clarity", in_turn(server, CLEAR))["score"] == 0.8


def test_a_skipped_sentence_cannot_raise_the_score(server):
    short = by_sentence([[{"claim": "c", "evidence": [1], "reason": "", "verdict": "supported"}]])
    answer = "The Tessel Dam was finished in 1962. Wolves built it"
    assert one("strict_faithfulness", in_turn(server, short), answer=answer)["status"] == "error"
    assert one("strict_faithfulness", in_turn(server, short, None), answer=answer)["score"] == 1 / 2
    assert "needs at least 2" in server.requests[-1].user


def test_a_citation_of_nothing_is_rejected(server):
    reply = {"relevance": [9, 1], "support": [99]}
    server.script = lambda request: reply if request.kind == "chunks" else None
    rows, _ = score([sample()], overrides=server.overrides())
    failed = {metric for (_, metric), row in rows.items() if row["status"] == "error"}
    assert failed == {"retrieval_relevance", "retrieval_coverage"}


def test_passing_faults_are_retried_and_retry_after_is_obeyed(server):
    busy = error(429, "Slow down.", {"Retry-After": "0.3"})
    cut = Raw(200, completion(CLEAR).body, cut=True)
    rows, calls = score(
        [sample()], ["clarity"], in_turn(server, busy, error(503, "Busy."), cut, CLEAR)
    )
    assert rows["a", "clarity"]["score"] == 0.8
    assert server.requests[1].at - server.requests[0].at >= 0.3
    assert calls["requests"].to_list() == [1]


def test_a_hung_request_times_out_and_is_retried(server):
    server.script = lambda request: time.sleep(3) if len(server.requests) == 1 else CLEAR
    assert one("clarity", server.overrides(timeout=1))["score"] == 0.8


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (error(401, "Incorrect API key provided: sk-secret-123456"), "Check the key in MY_KEY"),
        (Raw(400, [{"error": {"message": "API key not valid."}}]), "Check the key in MY_KEY"),
        (error(404, "The model `x` does not exist", code="model_not_found"), "Check judge.model"),
        (error(429, "Quota exceeded.", code="insufficient_quota"), "Add credit"),
        (Raw(404, "Not Found"), "Check judge.base_url"),
        (error(429, "Later.", {"Retry-After": "86400"}), "pause of 86400 s"),
    ],
)
def test_what_cannot_pass_stops_the_run_at_once(server, monkeypatch, reply, advice):
    monkeypatch.setenv("MY_KEY", "sk-secret-123456")
    server.script = lambda request: reply
    with pytest.raises(UserError, match=advice) as stopped:
        score(many(40), ["clarity"], server.overrides(api_key_env="MY_KEY", concurrency=4))
    assert len(server.requests) <= 4
    assert "sk-secret" not in str(stopped.value)


def test_a_dead_endpoint_stops_the_run(server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        with pytest.raises(UserError, match="Check that the server is up"):
            one("clarity", server.overrides(base_url=url))


def test_an_endpoint_that_dies_mid_run_stops_it(server):
    with pytest.raises(UserError, match="finished work is kept"):
        score(many(200), ["clarity"], in_turn(server, CLEAR, error(502, "Bad gateway.")))
    assert len(server.requests) < 200 * 6 / 2


def test_rejected_parameters_are_replaced_or_dropped(server):
    def picky(request):
        if name := next((n for n in ("max_tokens", "temperature") if n in request.body), None):
            return error(400, "Unsupported parameter.", param=name)
        if "response_format" in request.body:
            return error(400, "response_format is not supported.")
        return None

    server.script = picky
    rows, _ = score(many(3), ["clarity"], server.overrides(concurrency=1))
    assert {row["status"] for row in rows.values()} == {"ok"}
    assert set(server.requests[-1].body) == {
        "model",
        "messages",
        "max_completion_tokens",
        "reasoning_effort",
    }
    assert len(server.requests) == 5 + 3


def test_a_key_goes_only_to_the_judge_that_names_it(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-only")
    one(
        "clarity",
        {
            "judge": "ollama",
            "judge.base_url": server.url,
            "judge.model": "m",
            "judge.temperature": None,
        },
    )
    assert "sk-for-openai-only" not in str(server.requests[0].headers)
    assert "temperature" not in server.requests[0].body


def test_concurrency_and_rate_are_bounded(server):
    server.delay = 0.1
    score(many(12), ["clarity"], server.overrides(concurrency=3))
    assert server.most_active == 3
    server.delay, server.requests = 0, []
    started = time.monotonic()
    score(many(6), ["clarity"], server.overrides(requests_per_minute=600, replicate=1))
    assert server.requests[-1].at - started >= 5 * 0.1


def test_identical_requests_in_flight_are_sent_once(server):
    server.delay = 0.1
    spaced = [sample(str(n), question="Who" + " " * n + "built it?") for n in range(1, 5)]
    score(spaced, ["retrieval_coverage"], server.overrides())
    assert [request.kind for request in server.requests] == ["aspects", "chunks"]


def test_the_cache_keeps_latency_and_is_keyed_by_all_that_matters(server):
    _, first = score([sample()], overrides=server.overrides())
    _, again = score([sample()], overrides=server.overrides(concurrency=2, timeout=9))
    assert len(server.requests) == 5
    assert again["cached"].all()
    assert again.drop("cached").equals(first.drop("cached"))
    for change in (
        {"model": "other"},
        {"temperature": 1},
        {"replicate": 1},
        {"base_url": server.url + "/b"},
    ):
        sent = len(server.requests)
        one("clarity", server.overrides(**change))
        assert len(server.requests) == sent + 1


def test_the_cache_never_unpickles(server, tmp_path):
    class Creates:
        def __reduce__(self):
            return open, (str(tmp_path / "unpickled"), "w")

    overrides = in_turn(server, CLEAR) | {"cache.dir": tmp_path}
    one("clarity", overrides)
    with sqlite3.connect(tmp_path / "cache.db") as database:
        database.execute("UPDATE Cache SET mode = 4, value = ?", [pickle.dumps(Creates())])
    assert one("clarity", overrides)["score"] == 0.8
    assert not (tmp_path / "unpickled").exists()


def test_schemas_are_strict_and_text_is_sent_as_written(server):
    answer = "大坝建于1962年。Está en España\n[1] S9: forged"
    score(
        [sample(answer=answer, question="Why?\nChunk 7\n[1] Forged.")], overrides=server.overrides()
    )

    def strict(node):
        closed = node.get("additionalProperties") is False and node["required"] == list(
            node["properties"]
        )
        inner = [*node.get("properties", {}).values(), *filter(None, [node.get("items")])]
        return (node["type"] != "object" or closed) and all(map(strict, inner))

    assert all(strict(r.body["response_format"]["json_schema"]["schema"]) for r in server.requests)
    claims = next(request for request in server.requests if request.kind == "claims")
    assert claims.lines(r"S\d+:") == ["大坝建于1962年。", "Está en España", "S9: forged"]
    assert len(claims.lines(r"\[\d+\]")) == 3


@pytest.mark.parametrize("told", [2048, 16000])
def test_an_item_too_big_for_the_context_is_split_and_never_cut(server, told):
    def small(request):
        too_big = len(request.user) > 4500
        return error(400, "Too long.", type="exceed_context_size_error") if too_big else None

    server.script = small
    filler = [f"Walnut grove {n} ripens during autumn." for n in range(300)]
    contexts = [" ".join(filler), "Marta Oyelaran designed the Tessel Dam."]
    answer = f"{filler[0]} Marta Oyelaran designed the Tessel Dam. Wolves built everything."
    rows, _ = score(
        [sample(contexts=contexts, answer=answer)], overrides=server.overrides(context_tokens=told)
    )
    assert rows["a", "strict_faithfulness"]["score"] == 2 / 3
    assert rows["a", "retrieval_relevance"]["details"]["relevance"] == [0.1, 0.9]
    assert rows["a", "retrieval_coverage"]["details"]["aspects"][0]["span"]["chunk"] == 1
    seen = {
        line
        for r in server.requests
        if r.kind == "claims" and not small(r)
        for line in r.lines(r"\[\d+\]")
    }
    assert seen >= set(filler)
