"""Reading conversations, judging their follow-ups, and counting them."""

import json

import polars as pl
import pytest

import ragtriage
from ragtriage.config.composing import load_settings
from ragtriage.judges.local.follow_ups import standalone
from ragtriage.samples.reading.loading import load_samples
from ragtriage.samples.table import from_frame
from ragtriage.text.conversation import Turn
from tests.helpers import one, sample, score

FIRST, REPLY, SECOND = (
    "What is the default job timeout?",
    "It is 10 seconds.",
    "How do I change it?",
)
CHUNK = "To change the job timeout, set the timeout option of the queue."
ANSWER = "Set the timeout option of the queue."
HISTORY = [{"role": "user", "content": FIRST}, {"role": "assistant", "content": REPLY}]
CHAT = [*HISTORY, {"role": "user", "content": SECOND}, {"role": "assistant", "content": ANSWER}]
OWN = {"question": SECOND, "answer": ANSWER, "contexts": [CHUNK]}
SHAPES = {
    "column": OWN | {"history": HISTORY},
    "pairs": OWN | {"chat_history": [[FIRST, REPLY]]},
    "written out": OWN | {"chat_history": f"Human: {FIRST}\nAI: {REPLY}"},
    "gemini": OWN | {"history": [{"role": m["role"], "parts": [m["content"]]} for m in HISTORY]},
    "beside another history": {"messages": CHAT, "history": "smoker", "contexts": [CHUNK]},
    "messages beside the question": OWN | {"messages": CHAT},
    "messages": {
        "messages": [{"role": "system", "content": "Be brief."}, *CHAT],
        "contexts": [CHUNK],
    },
    "messages and an answer": {"messages": CHAT[:3], "answer": ANSWER, "contexts": [CHUNK]},
    "parts": {
        "messages": [m | {"content": [{"type": "text", "text": m["content"]}]} for m in CHAT],
        "contexts": [CHUNK],
    },
    "ragas": {
        "user_input": [
            {"content": FIRST, "type": "human"},
            {"content": REPLY, "type": "ai"},
            {"content": SECOND, "type": "human"},
            {"content": "", "type": "ai", "tool_calls": [{"name": "search", "args": {}}]},
            {"content": CHUNK, "type": "tool"},
            {"content": ANSWER, "type": "ai"},
        ]
    },
    "deepeval": {
        "scenario": "A timeout.",
        "turns": [*CHAT[:3], CHAT[3] | {"retrieval_context": [CHUNK], "user_id": None}],
        "context": ["What should have been retrieved."],
    },
}


def read(items):
    return list(from_frame(load_samples(items, load_settings({"dataset": "file"}).dataset)[0]))


def said(*texts):
    roles = ("user", "assistant")
    return tuple({"role": roles[n % 2], "content": text} for n, text in enumerate(texts))


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_last_turn(tmp_path, shape, suffix):
    path = tmp_path / f"chat{suffix}"
    if suffix == ".csv":
        pl.DataFrame([{name: str(cell) for name, cell in SHAPES[shape].items()}]).write_csv(path)
    else:
        path.write_text(json.dumps(SHAPES[shape]))
    *earlier, last = read(path)
    assert (last.question, last.answer, last.contexts) == (SECOND, ANSWER, (CHUNK,))
    assert list(last.history) == HISTORY
    whole_chat = shape in ("ragas", "deepeval")
    assert [(s.question, s.answer, s.contexts) for s in earlier] == [
        (FIRST, REPLY, None)
    ] * whole_chat
    assert all(one.conversation_id == last.conversation_id is not None for one in earlier)


def test_a_chats_reference_and_label_belong_to_its_last_turn():
    first, last = read(
        [{"id": "c", "messages": CHAT, "reference": ANSWER, "label_clarity": 1, "team": "a"}]
    )
    assert [
        (s.id, s.reference, s.extra["label_clarity"], s.extra["team"]) for s in (first, last)
    ] == [
        ("c-1", None, None, "a"),
        ("c-2", ANSWER, 1, "a"),
    ]


@pytest.mark.parametrize(
    ("cell", "message"),
    [([{"role": "narrator", "content": "Hi"}], "role"), (CHAT[1:2], "no message from the user")],
)
def test_a_chat_that_cannot_be_read_is_named(cell, message):
    with pytest.raises(ragtriage.UserError, match=f"row 1, messages: .*{message}"):
        read([{"messages": cell}])


def test_rows_whose_histories_continue_one_another_are_a_conversation():
    rows = [
        {"id": "a3", "question": "Why?", "history": said("Hi", "Hello", "Is it red?", "Yes")},
        {"id": "a1", "question": "Hi", "answer": "Hello"},
        {"id": "b1", "question": "Hi", "answer": "Welcome"},
        {"id": "b2", "question": "Why?", "history": said("Hi", "Welcome")},
        {"id": "a2", "question": "Is it red?", "history": said("Hi", "Hello")},
        {"id": "alone", "question": "Why?"},
    ]
    samples = read(rows)
    assert [s.conversation_id for s in samples] == ["a1", "a1", "b1", "b1", "a1", None]
    assert len({s.question_id for s in samples if s.question == "Why?"}) == 3
    run = ragtriage.evaluate([row | {"keywords": "x"} for row in rows], "keyword_coverage")
    assert [len(s.history or ()) for s in from_frame(run.samples)] == [4, 0, 0, 2, 2, 0]


def test_a_conversation_id_alone_gives_each_row_the_turns_before_it(server):
    rows = [
        {"conversation_id": 1, "question": FIRST, "answer": REPLY},
        {"conversation_id": 2, "question": "Hello?", "answer": "Hello."},
        {"conversation_id": 1, **OWN},
    ]
    run = ragtriage.evaluate(rows, "answer_relevance", "openai", server.overrides())
    assert [s.history for s in from_frame(run.samples)] == [None, None, tuple(HISTORY)]


@pytest.mark.parametrize("written_out", [False, True])
def test_every_judged_metric_reads_the_history_at_no_extra_request(server, written_out):
    def requests(**fields):
        server.requests.clear()
        item = sample(**OWN | {"reference": CHUNK} | fields)
        metrics = [m for m in ragtriage.load_metrics().values() if m.judged and m.name != "clarity"]
        rows, _ = score([item], metrics, server.overrides(**{"embedding.model": "scripted"}))
        assert "error" not in {row["status"] for row in rows.values()}
        return [request for request in server.requests if request.kind != "embedding"]

    alone = requests()
    transcript = f"Human: {FIRST}\nAI: {REPLY}\nHuman: {SECOND}"
    followed = requests(**{"question": transcript} if written_out else {"history": tuple(HISTORY)})
    assert sorted(r.kind for r in followed) == sorted(r.kind for r in alone)
    for request in followed:
        assert (request.lines("User:"), request.lines("Assistant:")) == ([FIRST], [REPLY])
        assert request.lines("Question:") == [SECOND] * (request.kind != "questions")


def test_a_long_history_keeps_its_latest_turns_and_says_so(server):
    history = said(*(f"Turn number {n} goes on at some length, as turns do." for n in range(400)))
    one("answer_relevance", server.overrides(context_tokens=4096), history=history)
    assert len(server.requests) == 2
    assert "Turn number 399 " in server.requests[0].user
    assert "earlier turns are left out" in server.requests[0].user


@pytest.mark.xdist_group("local")
@pytest.mark.parametrize("judge", ["local", "llm"])
def test_what_the_user_said_is_a_source_and_what_the_assistant_said_is_not(server, judge):
    history = said("My order number is 5512.", "Shipping costs 9 euros.")
    overrides = server.overrides() if judge == "llm" else None
    fields = {"question": "Where is my order?", "history": history}
    row = one("strict_faithfulness", overrides, answer="The order number is 5512.", **fields)
    assert row["score"] == 1
    assert {"turn": 0, "start": 0, "end": 24, "text": history[0]["content"]} in row["details"][
        "claims"
    ][0]["evidence"]
    assert (
        one("strict_faithfulness", overrides, answer=history[1]["content"], **fields)["score"] == 0
    )
    assert (
        one("context_recall", overrides, reference="The order number is 5512.", **fields)["score"]
        == 0
    )


@pytest.mark.xdist_group("local")
def test_the_local_judge_finds_the_answer_to_a_follow_up():
    asked = {"question": "how do I change it?", "history": HISTORY}
    items = [
        asked | {"contexts": [CHUNK], "answer": CHUNK},
        asked | {"contexts": ["Invoices are sent by email."], "answer": "I cannot find that."},
        {
            "question": "Is it 90 metres high?",
            "history": said("Is the wall 90 metres high?", "Maybe."),
            "contexts": ["The wall is old."],
            "answer": "The wall is 90 metres high.",
        },
    ]
    run = ragtriage.evaluate(items)
    assert run.diagnoses["outcome"][:2].to_list() == ["pass", "pass"]
    assert run.scores.filter(metric="retrieval_coverage")["score"][:2].to_list() == [1, 0]
    assert run.scores.filter(metric="strict_faithfulness")["score"][2] == 0


@pytest.mark.parametrize(
    ("before", "question", "expected"),
    [
        (FIRST, SECOND, "How do I change the default job timeout?"),
        ("Do you sell the Orla kettle?", "What is its price?", "What is the Orla kettle's price?"),
        (
            "When is the pool open on Fridays?",
            "And on Sundays?",
            "When is the pool open on Sundays?",
        ),
        (
            "What does the Basic plan cost?",
            "What about the Plus plan?",
            "What does the Plus plan cost?",
        ),
        (
            "What does the Basic plan cost?",
            "Thanks, then how about the Plus plan?",
            "What does the Plus plan cost?",
        ),
        (FIRST, "What about fees? Are there any?", "What about fees? Are there any?"),
        (FIRST, "Why is that?", "Why The pool is shut?"),
        (FIRST, "When are invoices sent?", "When are invoices sent?"),
        (FIRST, "Is it possible to pay by card?", "Is it possible to pay by card?"),
    ],
)
def test_a_follow_up_is_made_to_stand_alone(before, question, expected):
    assert (
        standalone(question, [Turn("user", before), Turn("assistant", "The pool is shut.")])
        == expected
    )


def test_agentic_mode_searches_for_a_bare_follow_up(server):
    item = OWN | {"question": "Why is that?"}
    run = ragtriage.evaluate(
        [item, item | {"history": HISTORY}], None, "openai", server.overrides(), agentic=True
    )
    assert run.scores.filter(metric="retrieval_coverage")["status"].to_list() == ["ok", "ok"]


@pytest.mark.parametrize(
    ("relevance", "expected"), [(9, ("pass", "asked_back")), (1, ("fail", "over_refusal"))]
)
def test_a_question_back_passes_if_it_was_needed(server, relevance, expected):
    verdict = {
        "reason": "",
        "stance": "asks_back",
        "relevance": relevance,
        "addressed": [0],
        "off_topic": [],
    }
    server.script = lambda request: verdict if request.kind == "answer" else None
    run = ragtriage.evaluate(
        [OWN | {"answer": "Which queue do you mean?"}], None, "openai", server.overrides()
    )
    assert run.diagnoses["outcome", "cause"].row(0) == expected
    assert run.scores.filter(metric="answer_completeness")["reason"][0] == "asks_back"


def test_intervals_count_conversations_and_the_report_has_the_pass_rate_by_turn(tmp_path):
    rows = [
        {
            "question": f"Question {c}.{t}?",
            "answer": "good" if c % 2 and t < 4 else "bad",
            "keywords": "good",
        }
        for c in range(12)
        for t in range(5)
    ]
    apart = ragtriage.evaluate(rows, "keyword_coverage")
    together = ragtriage.evaluate(
        [row | {"conversation_id": n // 5} for n, row in enumerate(rows)], "keyword_coverage"
    )

    def widths(run):
        summary = run.summary().row(0, named=True)
        return run.outcomes.ci_high - run.outcomes.ci_low, summary["ci_high"] - summary["ci_low"]

    assert all(
        wide > 1.5 * narrow for wide, narrow in zip(widths(together), widths(apart), strict=True)
    )
    by_turn = pl.read_csv(together.save(tmp_path) / "tables/by_turn.csv")
    assert by_turn["turn", "pass_rate"].rows() == [(1, 0.5), (2, 0.5), (3, 0.5), (4, 0.5), (5, 0)]


def test_a_tools_chunks_and_all_that_the_assistant_says_are_read():
    found = json.dumps([{"id": "a.md", "text": "Nuts."}, {"id": "b.md", "text": CHUNK}])
    result = {"role": "user", "content": [{"type": "tool_result", "content": found}]}
    [turn] = read([{"messages": [*HISTORY, result, CHAT[3]]}])
    assert (turn.contexts, turn.context_ids) == (("Nuts.", CHUNK), ("a.md", "b.md"))
    assert turn.answer == f"{REPLY}\n\n{ANSWER}"


def test_a_log_that_repeats_the_chat_with_each_request_counts_each_turn_once():
    chat = [*said("A?", "a", "B?", "b", "C?", "c")]
    turns = read([*({"messages": chat[:end]} for end in (2, 4, 6)), {"question": "Alone?"}])
    assert [turn.question for turn in turns] == ["A?", "B?", "C?", "Alone?"]
    assert len({turn.conversation_id for turn in turns[:3]}) == 1 and turns[0].conversation_id


def test_a_history_that_cannot_be_read_is_named(caplog):
    read([OWN | {"id": "odd", "history": [{"role": "narrator", "content": "Hm."}]}])
    assert "item odd" in caplog.text


@pytest.mark.parametrize(
    ("question", "is_a_transcript"),
    [
        ("System: Be kind.\nUser: Hi\nAssistant: Hello\nUser: Why?", True),
        ("Chat history:\nUser: Hi\nAssistant: Hello\nUser: Why?", True),
        ("Summarise this call:\nCustomer: It died.\nAgent: Restart it.\nCustomer: Why?", False),
        ("Fix this:\n  agent: smith\n  user: root", False),
    ],
)
def test_a_quoted_conversation_is_not_the_history(question, is_a_transcript):
    from ragtriage.samples.conversations import asked

    assert asked(question, None).question == ("Why?" if is_a_transcript else question)
