"""One trace is one item. tests/slow/test_frameworks.py reads those of real instrumentation."""

import json
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ragtriage.base.errors import UserError
from ragtriage.samples.reading.loading import load_samples
from ragtriage.samples.reading.paths import nested
from tests.test_other_tools import VALUES
from tests.test_readers import DATASET, load, saved

START = datetime(2026, 3, 1, 10, tzinfo=UTC)
Q, A = "And for vans?", "Vans need a permit."
FOUND = {
    "a": "The tip closes at 5 pm.",
    "b": "Vans need a permit to enter.",
    "c": "Dogs must stay in the car.",
}
HISTORY = [{"role": "user", "content": "Who may enter?"}, {"role": "assistant", "content": "Cars."}]
TRACE = "0af7651916cd43dd8448eb211c80319c"


def span(id, parent, start, end, attributes, trace=TRACE, error=None):
    times = {"start": START + timedelta(seconds=start), "end": START + timedelta(seconds=end)}
    return {
        "id": id,
        "parent": parent,
        "trace": trace,
        "attributes": attributes,
        "error": error,
    } | times


def documents(name, ids):
    pairs = (
        (n, key, value)
        for n, id in enumerate(ids)
        for key, value in (("id", id), ("content", FOUND[id]))
    )
    return {f"{name}.{n}.document.{key}": value for n, key, value in pairs}


def said(name, turns):
    return {f"{name}.{n}.message.{key}": turn[key] for n, turn in enumerate(turns) for key in turn}


def prompt(ids):
    return [*HISTORY, {"role": "user", "content": "\n".join([*(FOUND[id] for id in ids), Q])}]


def llm(ids, tokens=100):
    return {
        "openinference.span.kind": "LLM",
        "llm.token_count.prompt": tokens,
        "llm.token_count.completion": 7,
    } | (
        said("llm.input_messages", prompt(ids))
        | said("llm.output_messages", [{"role": "assistant", "content": A}])
    )


RETRIEVAL = {"openinference.span.kind": "RETRIEVER", "input.value": "van permit"} | documents(
    "retrieval.documents", "abc"
)
OPENINFERENCE = [
    span("3", "1", 1, 2, RETRIEVAL),
    span(
        "4",
        "1",
        2,
        3,
        {"openinference.span.kind": "RERANKER"} | documents("reranker.output_documents", "ba"),
    ),
    span("6", "5", 3, 4, llm("ba")),
    span("5", "1", 3, 4, llm("ba")),
    span(
        "1",
        "0",
        0,
        4,
        {
            "openinference.span.kind": "CHAIN",
            "input.value": json.dumps({"question": Q}),
            "output.value": A,
        },
    ),
    span("0", None, 0, 4.5, {"http.route": "/ask", "session.id": "s"}),
    span("9", None, 9, 9, {"http.route": "/health"}, trace="f" * 32),
]
ITEM = {
    "id": TRACE,
    "question": Q,
    "answer": A,
    "contexts": [FOUND["b"], FOUND["a"]],
    "context_ids": ["b", "a"],
    "generation_seconds": 4.5,
    "history (as read)": HISTORY,
    "conversation_id (as read)": "s",
    "generation_prompt_tokens (as read)": 100,
    "generation_completion_tokens (as read)": 7,
    "generated_at (as read)": START,
    "trace_id (as read)": TRACE,
}


def otlp(spans):
    def typed(value):
        return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}

    listed = [
        {"traceId": one["trace"], "spanId": one["id"], "parentSpanId": one["parent"] or ""}
        | {
            f"{side}TimeUnixNano": str(int(one[side].timestamp() * 1e9))
            for side in ("start", "end")
        }
        | {
            "attributes": [
                {"key": key, "value": typed(value)} for key, value in one["attributes"].items()
            ]
        }
        | {"status": {"code": 2, "message": one["error"]} if one["error"] else {}}
        for one in spans
    ]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": listed}]}]})


def phoenix_table(spans):
    rows = [
        {"context.span_id": one["id"], "context.trace_id": one["trace"], "parent_id": one["parent"]}
        | {"start_time": one["start"], "end_time": one["end"], "status_code": "OK"}
        | {f"attributes.{key}": value for key, value in nested(one["attributes"]).items()}
        for one in spans
    ]
    return pd.DataFrame(rows).set_index("context.span_id", drop=False)


def phoenix_api(spans):
    return json.dumps(
        {
            "data": [
                {
                    "context": {"trace_id": one["trace"], "span_id": one["id"]},
                    "parent_id": one["parent"],
                }
                | {
                    "start_time": str(one["start"]),
                    "end_time": str(one["end"]),
                    "attributes": one["attributes"],
                }
                for one in spans
            ]
        }
    )


def item(spans, tmp_path, *columns):
    [found] = saved(tmp_path, "a.json", otlp(spans)).select(*columns).rows()
    return found


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", otlp(OPENINFERENCE)),
        ("a.jsonl", "\n".join(otlp([one]) for one in [*OPENINFERENCE, OPENINFERENCE[2]])),
        (
            "a.json",
            otlp(OPENINFERENCE)
            .replace("resourceSpans", "resource_spans")
            .replace("scopeSpans", "scope_spans"),
        ),
        ("a.json", phoenix_api(OPENINFERENCE)),
        ("a.csv", phoenix_table(OPENINFERENCE).to_csv()),
        ("a.parquet", phoenix_table(OPENINFERENCE).to_parquet),
        (
            "a.jsonl",
            phoenix_table(OPENINFERENCE).to_json(orient="records", lines=True, date_format="iso"),
        ),
    ],
    ids=["OTLP", "a collector's lines", "snake case", "API", "CSV", "Parquet", "JSONL"],
)
def test_every_export_of_a_trace_gives_its_item(name, content, tmp_path):
    assert saved(tmp_path, name, content).select(*ITEM).to_dicts() == [ITEM]


def test_a_table_of_spans_with_its_headers_retyped():
    table = phoenix_table(OPENINFERENCE).reset_index(drop=True)
    retyped = table.rename(columns=lambda name: name.replace("_", " ").title())
    assert load(retyped).select(*ITEM).to_dicts() == [ITEM]


def test_a_frame_of_spans_and_spans_in_several_files(tmp_path):
    assert load(phoenix_table(OPENINFERENCE)).select(*ITEM).to_dicts() == [ITEM]
    for n, one in enumerate(OPENINFERENCE):
        (tmp_path / f"{n}.json").write_text(otlp([one]))
    samples, source = load_samples(tmp_path, DATASET)
    assert samples.select(*ITEM).to_dicts() == [ITEM]
    assert source["reading"]["other_traces"] == 1


def test_a_chunk_that_never_reached_the_model_is_left_out(tmp_path):
    spans = [span("1", None, 0, 1, RETRIEVAL), span("2", None, 1, 2, llm("ac"))]
    assert item(spans, tmp_path, "context_ids") == (["a", "c"],)


def test_a_rewritten_query_is_not_the_question_and_every_call_counts(tmp_path):
    rewriting = llm("", tokens=20) | said(
        "llm.output_messages", [{"role": "assistant", "content": "van permit"}]
    )
    spans = [
        span("1", None, 0, 1, rewriting),
        span("2", None, 1, 2, RETRIEVAL),
        span("3", None, 2, 3, llm("abc")),
    ]
    assert item(spans, tmp_path, "question", "answer", "generation_prompt_tokens") == (Q, A, 120)


def aside(text, reply):
    turns = {
        "input": [{"role": "user", "content": text}],
        "output": [{"role": "assistant", "content": reply}],
    }
    return {"openinference.span.kind": "LLM"} | {
        key: value
        for side in turns
        for key, value in said(f"llm.{side}_messages", turns[side]).items()
    }


def test_calls_that_grade_and_guard_give_neither_chunks_nor_the_answer(tmp_path):
    steps = [RETRIEVAL | {"input.value": Q}, aside(" ".join(FOUND.values()), "b"), llm("b")]
    steps += [aside("Is this reply safe?", "yes")]
    spans = [span(str(n), None, n, n + 1, attributes) for n, attributes in enumerate(steps)]
    assert item(spans, tmp_path, "question", "context_ids", "answer") == (Q, ["b"], A)
    spans[2]["attributes"] = {"openinference.span.kind": "LLM"} | said(
        "llm.input_messages", prompt("b")
    )
    spans[2]["error"] = "Rate limit"
    assert item(spans, tmp_path, "answer", "generation_error") == (None, "Rate limit")


def test_a_refined_answer_has_the_chunks_of_every_call_that_it_builds_on(tmp_path):
    steps = [
        RETRIEVAL,
        aside(FOUND["a"], "It shuts at five."),
        aside(f"It shuts at five. {FOUND['b']}", A),
    ]
    spans = [span(str(n), None, n, n + 1, attributes) for n, attributes in enumerate(steps)]
    assert item(spans, tmp_path, "context_ids", "answer") == (["a", "b"], A)


@pytest.mark.parametrize(
    "given",
    [
        {"messages": [["user", Q]]},
        {"api_key": "sk-abc", "request": {"question": Q}},
        "__REDACTED__",
    ],
)
def test_the_question_among_a_roots_inputs(given, tmp_path):
    root = {"input.value": given if isinstance(given, str) else json.dumps(given)}
    root["output.value"] = "<generator object answer.<locals>.pieces at 0x7f>"
    inner = [span("2", "1", 0, 1, RETRIEVAL | {"input.value": Q}), span("3", "1", 1, 2, llm("b"))]
    assert item([span("1", None, 0, 2, root), *inner], tmp_path, "question", "answer") == (Q, A)


def test_a_trace_that_failed_is_a_crash_without_its_key(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "sk-very-secret")
    root = span("1", None, 0, 2, {"input.value": Q}, error="No luck with sk-very-secret\nTraceback")
    found = item([root, span("2", "1", 0, 1, RETRIEVAL)], tmp_path, "answer", "generation_error")
    assert found == (None, "No luck with [key]")


def test_a_trace_with_no_recorded_text_is_a_bad_row(tmp_path):
    with pytest.raises(UserError, match=f"trace {TRACE}: it has no question"):
        item([span("1", None, 0, 1, {"gen_ai.operation.name": "chat"})], tmp_path, "id")


def in_parts(turns):
    return json.dumps(
        [{"role": t["role"], "parts": [{"type": "text", "content": t["content"]}]} for t in turns]
    )


GENAI_CHAT = {
    "gen_ai.operation.name": "chat",
    "gen_ai.usage.input_tokens": 100,
    "gen_ai.input.messages": in_parts(prompt("b")),
    "gen_ai.output.messages": in_parts([{"role": "assistant", "content": A}]),
}
GENAI_SEARCH = {"gen_ai.operation.name": "retrieval", "gen_ai.retrieval.query.text": Q}
ASKED = [*HISTORY, {"role": "user", "content": Q}]


@pytest.mark.parametrize(
    ("search", "chat"),
    [
        (
            GENAI_SEARCH
            | {"gen_ai.retrieval.documents": json.dumps([{"id": "b", "content": FOUND["b"]}])},
            GENAI_CHAT,
        ),
        (
            {
                "gen_ai.operation.name": "execute_tool",
                "gen_ai.tool.call.result": json.dumps([FOUND["b"]]),
            },
            GENAI_CHAT | {"gen_ai.input.messages": in_parts(ASKED)},
        ),
        (
            {},
            {
                "llm.request.type": "chat",
                "gen_ai.usage.prompt_tokens": 100,
                "gen_ai.completion.0.content": A,
            }
            | {"gen_ai.completion.0.role": "assistant"}
            | {
                f"gen_ai.prompt.{n}.{key}": turn[key]
                for n, turn in enumerate([*ASKED, {"role": "tool", "content": FOUND["b"]}])
                for key in turn
            },
        ),
    ],
    ids=["a retrieval", "a tool", "numbered prompts"],
)
def test_the_genai_conventions(search, chat, tmp_path):
    spans = [span("1", None, 0, 1, search), span("2", None, 1, 2, chat)]
    columns = ("question", "answer", "contexts", "history", "generation_prompt_tokens")
    question, answer, contexts, history, tokens = item(spans, tmp_path, *columns)
    assert (question, answer, contexts, json.loads(history), tokens) == (
        Q,
        A,
        [FOUND["b"]],
        HISTORY,
        100,
    )


def test_documents_with_no_text_give_only_their_ids(tmp_path):
    search = GENAI_SEARCH | {"gen_ai.retrieval.documents": json.dumps([{"id": "b", "score": 1}])}
    spans = [span("1", None, 0, 1, search), span("2", None, 1, 2, GENAI_CHAT)]
    assert item(spans, tmp_path, "question", "contexts", "context_ids") == (Q, None, ["b"])


@pytest.mark.parametrize("tool", ["LangSmith", "Langfuse"])
def test_the_runs_of_langsmith_and_the_observations_of_langfuse(tool):
    steps = [
        ("chain", {"question": Q}, {"answer": A}),
        (
            "retriever",
            {"query": "van"},
            {"documents": [{"page_content": FOUND["b"], "metadata": {}}]},
        ),
        ("llm", {"messages": prompt("b")}, {"role": "assistant", "content": A}),
    ]
    rows = [
        {
            "id": n,
            "trace_id": "t",
            "parent_run_id": (n and "0") or None,
            "run_type": kind,
            "start_time": START,
        }
        | {"inputs": given, "outputs": made, "prompt_tokens": 100, "session_id": "project"}
        if tool == "LangSmith"
        else {
            "id": n,
            "traceId": "t",
            "parentObservationId": (n and "0") or None,
            "startTime": START,
        }
        | {
            "type": kind.replace("llm", "generation").upper(),
            "input": given,
            "output": made,
            "inputUsage": 100,
        }
        for n, (kind, given, made) in enumerate(steps)
    ]
    columns = ("id", "question", "answer", "contexts", "generation_prompt_tokens")
    assert load(rows).select(*columns).rows() == [("t", Q, A, [FOUND["b"]], 100)]


def test_a_plain_log_with_trace_ids_is_no_trace():
    row = {"trace_id": "t", "span_id": "s", "question": Q, "answer": A}
    assert load([row, row])["answer"].to_list() == [A, A]


KEYS = st.sampled_from(
    sorted(
        {key for one in OPENINFERENCE for key in one["attributes"]}
        | {*GENAI_CHAT, "gen_ai.retrieval.documents"}
    )
)


@given(st.lists(st.tuples(st.integers(0, 5), KEYS, VALUES, st.sampled_from("0135")), max_size=4))
def test_any_spans_give_samples_or_a_clear_error(changes):
    rows = json.loads(phoenix_api(OPENINFERENCE))["data"]
    for number, key, value, parent in changes:
        rows[number]["attributes"][key] = value
        rows[number]["parent_id"] = parent
    try:
        assert load_samples(rows, DATASET)[0]["id"].to_list() == [TRACE]
    except UserError as error:
        assert str(error).startswith("The items")
