"""Answers and chunks with tables, lists, code, JSON and thinking, on both judges."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ragtriage.judges.cache import Cache
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.statements import statements
from ragtriage.judges.local.steps import Runner
from tests.helpers import one, sample, score
from tests.test_text import LAYOUTS

TABLE = "| Plan | Price | Seats |\n|---|---|---|\n| Basic | $10 | 3 |\n| Plus | $25 | 12 |"
CODE = 'Set the limit when you connect:\n\n```python\nlink = tern.connect("db", retries=3)\n```'
STEPS = "To reset the router:\n\n1. Unplug the router.\n2. Wait for ten seconds.\n3. Plug it in."
RECORD = '{"name": "Fern Cafe", "address": {"city": "Tilbrook"}, "seats": 24}'
LIMITS = "## Free plan\n\nLimits:\n- {} GB of storage\n\n## Pro plan\n\nLimits:\n- {} GB of storage"
RECORDS = '[{"name": "Basic", "price": "$99"}, {"name": "Plus", "price": "$20"}]'
SAID = [
    "The dam opened in 1962.",
    "It fell down.",
    "Nobody came.",
    "The documents do not say who paid.",
    "I hope this helps!",
    "Yes.",
]
LOCAL = {
    "row": (TABLE, "## Prices\n\n| Plan | Price |\n|---|---|\n| Plus | $25 |", 1),
    "row-of-another": (TABLE, "| Plan | Price |\n|---|---|\n| Plus | $10 |", 0),
    "columns-swapped": (TABLE, "| Plan | Seats | Price |\n|---|---|---|\n| Plus | 25 | $12 |", 0),
    "prose-from-a-row": (TABLE, "The Plus plan has 12 seats.", 1),
    "prose-from-another-row": (TABLE, "The Basic plan has 12 seats.", 0),
    "row-from-prose": (
        "The Plus plan has a price of $25.",
        "| Plan | Price |\n|-|-|\n| Plus | $25 |",
        1,
    ),
    "code": (CODE, '```python\nmine = tern.connect("db", retries=3)\n```', 1),
    "code-with-a-made-up-name": (CODE, '```python\nlink = tern.connect("db", attempts=3)\n```', 0),
    "code-with-a-made-up-value": (CODE, '```python\nlink = tern.connect("db", retries=9)\n```', 0),
    "steps": (STEPS, STEPS, 1),
    "item-with-its-lead-in": (
        "The Plus plan includes audit logs.",
        "The Plus plan includes:\n- audit logs",
        1,
    ),
    "items-under-headings": (LIMITS.format(5, 50), LIMITS.format(5, 50), 1),
    # Both items fail. One of the headings may count as a third claim.
    "items-under-the-wrong-headings": (
        LIMITS.format(5, 50),
        LIMITS.format(50, 5),
        pytest.approx(0, abs=0.34),
    ),
    "item-under-a-bare-heading": ("Plus has audit logs.", "## Features\n- Audit logs", 1),
    "one-of-two-records": (RECORDS, "The price of Plus is $20.", 1),
    "the-other-record": (RECORDS, "The price of Plus is $99.", 0),
    "record": (RECORD, "Fern Cafe has 24 seats.", 1),
    "record-misread": (RECORD, "Fern Cafe has 42 seats.", 0),
    "record-as-the-answer": (RECORD, '{"name": "Fern Cafe", "seats": 24}', 1),
    "wrapped-in-json": (STEPS, '{"reply": "Wait for ten seconds.", "mood": "sure"}', 1),
    "thinking": (STEPS, "<think>The moon is cheese.</think>Unplug the router.", 1),
    "right-only-in-thought": (STEPS, "<think>Unplug the router.</think>Wait for 90 seconds.", 0),
    "bare-heading": (STEPS, "Overview\n- Unplug the router.", 1),
    "invention-in-bold": (STEPS, "Unplug the router.\n\n**Warranties become void.**", 0.5),
    "list-of-sources": (STEPS, "Unplug the router [reset.md].\n\nSources:\n- reset.md", 1),
}


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    return Runner(shipped_profiles().english, Cache(tmp_path_factory.mktemp("roles")))


@pytest.mark.xdist_group("local")
@given(st.lists(st.sampled_from(SAID), min_size=1, max_size=4), st.sampled_from(list(LAYOUTS)))
def test_layout_does_not_change_what_the_local_judge_judges(runner, said, layout):
    def read(text):
        [(parts, _)] = runner.run([statements(text)])
        return [(part.role, part.text) for part in parts if part.role != "frame"]

    assert read(LAYOUTS[layout](said)) == read(" ".join(said))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_does_not_change_what_an_llm_judges(server, layout):
    said = ["Marta Oyelaran designed the Tessel Dam.", "Nobody ever came."]
    row = one("strict_faithfulness", server.overrides(), answer=LAYOUTS[layout](said))
    claims = [(c["span"]["text"].strip("*"), c["verdict"]) for c in row["details"]["claims"]]
    assert claims == list(zip(said, ["supported", "unsupported"], strict=True))


@pytest.fixture(scope="module")
def local_rows(tmp_path_factory):
    samples = [
        sample(
            id,
            question="What should I know?",
            contexts=[chunk],
            context_ids=("reset.md",),
            answer=answer,
        )
        for id, (chunk, answer, _) in LOCAL.items()
    ]
    return score(samples, ["strict_faithfulness"], {"cache.dir": tmp_path_factory.mktemp("cache")})[
        0
    ]


@pytest.mark.xdist_group("local")
@pytest.mark.parametrize("id", LOCAL)
def test_the_local_judge_reads_structure(local_rows, id):
    chunk, answer, expected = LOCAL[id]
    row = local_rows[id, "strict_faithfulness"]
    assert row["score"] == expected, row
    for claim in row["details"]["claims"]:
        for span in (claim["span"], *claim["evidence"]):
            whole = chunk if "chunk" in span else answer
            assert whole[span["start"] : span["end"]] == span["text"]


def test_an_llm_sees_each_unit_in_its_place_and_no_thinking(server):
    answer = f"<think>Secretly unsure.</think>\n{TABLE}\n\n{CODE}\n\n{STEPS}"
    rows, _ = score(
        [sample(answer=answer, contexts=[TABLE, CODE, STEPS])], None, server.overrides()
    )
    assert not [request for request in server.requests if "Secretly" in request.user]
    [claims] = [request for request in server.requests if request.kind == "claims"]
    assert claims.lines(r"S\d+:") == claims.lines(r"\[\d+\]")
    assert claims.lines("S2:") == ["(table row) Plan: Plus; Price: $25; Seats: 12"]
    assert claims.lines("S4:") == ['(code) link = tern.connect("db", retries=3)']
    assert claims.lines("S7:") == [
        "(list item after “To reset the router:”) 2. Wait for ten seconds."
    ]
    row = rows["a", "strict_faithfulness"]
    assert row["score"] == 1
    spans = [claim["span"] for claim in row["details"]["claims"]]
    assert [answer[span["start"] : span["end"]] for span in spans] == [s["text"] for s in spans]


@pytest.mark.parametrize("answer", ["<think>It was Marta Oyelaran.</think>", "```python\n```"])
def test_an_answer_that_says_nothing_aloud_is_empty(server, answer):
    metrics = ["answer_completeness", "keyword_coverage"]
    rows, _ = score([sample(answer=answer, keywords=("Marta",))], metrics, server.overrides())
    assert [row["score"] for row in rows.values()] == [0, 0]
    assert not server.requests
