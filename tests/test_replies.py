"""Whatever a function or an endpoint replies with. tests/slow/test_frameworks.py has real frameworks."""

import json

import pytest

from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings
from ragtriage.generators.replies import reply_of
from ragtriage.generators.systems import SYSTEMS
from tests.helpers import sample
from tests.scripted import Raw

A, CHUNKS = "It is 5 pm.", ("The tip closes at 5 pm.",)
PIECES = ["It", " ", "is ", "5", " pm."]
REPLY = None


def function(question, **options):
    return REPLY(options) if callable(REPLY) else REPLY


async def later(options):
    for piece in PIECES:
        yield piece


def replied(overrides, **fields):
    settings = load_settings(overrides).generator
    with SYSTEMS[settings.name](settings) as system:
        return reply_of(system, sample(**fields), settings)


def from_a_function(reply, monkeypatch, **settings):
    monkeypatch.setattr(f"{__name__}.REPLY", reply)
    named = {f"generator.{key}": value for key, value in settings.items()}
    return replied({"generator": "python", "generator.function": f"{__name__}:function", **named})


def from_an_endpoint(server, reply, settings=None, **fields):
    server.script = lambda request: reply
    named = {f"generator.{key}": value for key, value in (settings or {}).items()}
    return replied({"generator": "http", "generator.url": server.url, **named}, **fields)


@pytest.mark.parametrize(
    ("reply", "contexts"),
    [
        ({"result": A, "source_documents": [{"page_content": CHUNKS[0]}]}, CHUNKS),
        ({"output": {"answer": A, "documents": list(CHUNKS)}}, CHUNKS),
        ({"response": {"text": A}, "sources": list(CHUNKS)}, CHUNKS),
        ({"answer": A, "sources": ["tip.pdf"]}, None),
        ({"choices": [{"message": {"role": "assistant", "content": A}}]}, None),
        (lambda options: iter(PIECES), None),
        (later, None),
        ((list(CHUNKS), A), CHUNKS),
        ({"message": "success", "data": {"answer": A}, "chunks": 4, "docs": [12]}, None),
        ({"message": A, "source_documents": []}, ()),
        (lambda options: iter([A, {"answer": A}]), None),
        (
            lambda options: iter(
                {"type": kind, "content": content}
                for kind, content in [("status", "Searching..."), ("sources", CHUNKS), ("token", A)]
            ),
            CHUNKS,
        ),
        (
            lambda options: iter(
                ({"role": role, "content": text}, {"step": 1})
                for role, text in [
                    ("assistant", "Let me look."),
                    ("tool", CHUNKS[0]),
                    ("assistant", A),
                ]
            ),
            CHUNKS,
        ),
        (lambda options: {"answer": iter(PIECES), "contexts": CHUNKS}, CHUNKS),
        (
            lambda options: iter(
                [{"input": "Q"}, {"context": CHUNKS}, *({"answer": p} for p in PIECES)]
            ),
            CHUNKS,
        ),
        (lambda options: iter([*PIECES, {"answer": A, "contexts": CHUNKS}]), CHUNKS),
        (lambda options: (A[:end] for end in range(1, len(A) + 1)), None),
    ],
)
def test_a_functions_reply(reply, contexts, monkeypatch):
    found = from_a_function(reply, monkeypatch)
    assert (found.get("generation_error"), found["answer"], found.get("contexts")) == (
        None,
        A,
        contexts,
    )


@pytest.mark.parametrize(
    "reply",
    [
        None,
        object(),
        {"answer": None, "contexts": CHUNKS},
        {"said": A, "contexts": CHUNKS},
        {"source_documents": CHUNKS},
        {"answer": None, "token": "abcdef", "text": "Other."},
        {"error": {"code": 500}, "message": "Internal Server Error"},
        ["One chunk.", "Another."],
        lambda options: iter(["It", {"type": "error", "message": "Overloaded"}]),
        lambda options: iter([]),
        lambda options: iter([{"contexts": CHUNKS}]),
        lambda options: iter(["It", {"error": "Overloaded."}]),
    ],
)
def test_a_reply_with_no_answer_is_an_error(reply, monkeypatch):
    assert from_a_function(reply, monkeypatch).keys() == {"generation_error"}


def test_a_retriever_alone_still_needs_no_answer(monkeypatch):
    reply = {"contexts": CHUNKS, "status": "ok", "debug": {}}
    reply["debug"]["whole"] = reply
    assert from_a_function(reply, monkeypatch)["contexts"] == CHUNKS


def test_params_go_in_and_tokens_and_cost_come_out(monkeypatch):
    def reply(options):
        return {
            "said": options["mood"],
            "usage": {"input_tokens": 9, "output_tokens": 2},
            "cost": 0.01,
        }

    found = from_a_function(reply, monkeypatch, **{"params.mood": "calm", "answer_field": "said"})
    names = (
        "answer",
        "generation_prompt_tokens",
        "generation_completion_tokens",
        "generation_cost",
    )
    assert [found[name] for name in names] == ["calm", 9, 2, 0.01]


def events(*texts):
    return Raw(
        200, "".join(f"{text}\r\n\r\n" for text in texts), {"Content-Type": "text/event-stream"}
    )


def data(value):
    return f"data: {json.dumps(value)}"


@pytest.mark.parametrize(
    ("reply", "settings"),
    [
        (
            Raw(200, {"data": {"said": [A], "hits": [{"body": CHUNKS[0]}]}}),
            {"answer_field": "data.said.0", "contexts_field": "data.hits.body"},
        ),
        (
            events(
                ": hello",
                f"event: sources\r\n{data(CHUNKS)}",
                *(f"data: {p}" for p in PIECES),
                "data: [DONE]",
            ),
            {},
        ),
        (
            events(
                *(data({"choices": [{"delta": {"content": p}}]}) for p in PIECES),
                data({"contexts": CHUNKS}),
            ),
            {},
        ),
        (
            events(data({"docs": CHUNKS}), *(data({"bit": p}) for p in PIECES)),
            {"answer_field": "bit"},
        ),
        (
            Raw(
                200,
                "\n".join(map(json.dumps, [*({"token": p} for p in PIECES), {"context": CHUNKS}])),
            ),
            {},
        ),
    ],
)
def test_an_endpoints_reply(reply, settings, server):
    found = from_an_endpoint(server, reply, settings)
    assert (found.get("generation_error"), found["answer"], found["contexts"]) == (None, A, CHUNKS)


def test_only_the_events_of_an_answer_are_its_text(server):
    named = [("status", {"message": "Looking it up"}), ("response.output_text.delta", {"delta": A})]
    named += [("response.output_text.done", {"text": A}), ("done", {"message": "All is complete"})]
    reply = events(*(f"event: {name}\r\n{data(value)}" for name, value in named))
    assert from_an_endpoint(server, reply)["answer"] == A
    reply = events("data: It says ", 'data: "stop"', "data: [1]")
    assert from_an_endpoint(server, reply)["answer"] == 'It says "stop"[1]'


def test_a_stream_that_is_cut_short_or_fails_is_no_answer(server):
    whole = events(*(f"data: {piece}" for piece in PIECES))
    for reply in (
        Raw(200, whole.body, whole.headers, cut=True),
        events("data: It", "event: error\r\ndata: Oops"),
    ):
        assert from_an_endpoint(server, reply).keys() == {"generation_error"}


def test_a_nested_request_with_headers_from_the_environment(server, monkeypatch):
    settings = {
        "question_field": "input.text",
        "history_field": "input.before",
        "params.input.lang": "en",
    }
    settings |= {"params.stream": True, "headers.X-Tenant": "TENANT"}
    with pytest.raises(UserError, match="TENANT is not set"):
        from_an_endpoint(server, None, settings)
    monkeypatch.setenv("TENANT", "north-office")
    history = ({"role": "user", "content": "Hi."},)
    refusal = events("event: error\r\ndata: No north-office here")
    found = from_an_endpoint(server, refusal, settings, question="When?", history=history)
    [request] = server.requests
    assert request.body == {
        "input": {"lang": "en", "text": "When?", "before": list(history)},
        "stream": True,
    }
    assert request.headers["x-tenant"] == "north-office"
    assert found["generation_error"].endswith("No [key] here")
    with pytest.raises(UserError, match="HTTP 307"):
        from_an_endpoint(server, Raw(307, "", {"Location": server.url}), settings)
    assert len(server.requests) == 2
