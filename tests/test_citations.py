import pytest

import ragtriage
from ragtriage.text.cited import cited_parts
from tests.helpers import one, sample, score

IDS = ("docs/dam.md", "docs/tunnel.md")
CHUNKS = ("The Tessel Dam opened in 1962.", "The Korvin Tunnel is nine kilometres long.")
DAM, TUNNEL = (chunk.rstrip(".") for chunk in CHUNKS)
BOTH = ["citation_precision", "citation_recall"]
ANSWERS = {
    "right": (f"{DAM} [1]. {TUNNEL} [2].", 1, 1),
    "swapped": (f"{DAM} [2]. {TUNNEL} [1].", 0, 0),
    "one-too-many": (f"{DAM} [1, 2].", 0.5, 1),
    "nowhere": (f"{DAM} [7].", 0, 0),
    "one-uncited": (f"{DAM} [dam.md]. {TUNNEL}.", 1, 0.5),
    "uncited": (f"{DAM}.", None, 0),
    "by-the-lead-in": (f"Here are the facts [1]:\n- {DAM}.\n- {TUNNEL}.", 1, 0.5),
    "refusal": ("I cannot answer that.", None, None),
}


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("It is [1]. So is that.[2][7]", [[(0,)], [(1,), ()]]),
        ("It is [1, 2]. So is that [1-2].", [[(0,), (1,)], [(0,), (1,)]]),
        ("It is[^2]. So is that (Source 1).", [[(1,)], [(0,)]]),
        ("It is (Sources 1 and 2). So is that【2†source】.", [[(0,), (1,)], [(1,)]]),
        ("It is [doc2]. According to passage 1, so is that.", [[(1,)], [(0,)]]),
        ("It is [tunnel.md]. So is that (see docs/dam.md).", [[(1,)], [(0,)]]),
        ("It is [bridge.md]. See [the page](docs/dam.md).", [[()], [(0,)]]),
        ("Use `a[1]` or x[2] or sys.argv[1].", [[]]),
        ("```\nrows[1]\n```", [[]]),
        ("In [0, 1] (2) [2020] [sic] [a link](https://example.org) (in full).", [[]]),
        ("It is[^a].\n\n[^a]: tunnel.md", [[(1,)]]),
        ("It is [1]. So is that.\n\nSources:\n[1] tunnel.md", [[(1,)], []]),
        ("It is. So is that.\n\nSources:\n- dam.md", [[(0,)], [(0,)]]),
        ("Run this [2]:\n```\nrows[1]\n```", [[(1,)], [(1,)]]),
        ("It is [1].\n\nSources:\n[1] bridge.md", [[()]]),
        ("It is [1]. So is that [2].\n\nSources: [1] tunnel.md, [2] dam.md", [[(1,)], [(0,)]]),
        ("It is [1].\n\nSources:\n- [The guide](https://example.org/guide)", [[(0,)]]),
        ("It is [1].\n\nFuentes:\n[1] Límites y precios - Docs", [[(0,)]]),
        ("It is[^1].\n\n[^1]: The dam's guide, section 2.", [[(0,)]]),
        ("It is [1].\n\n## References\n1. Lee, A. (2020). On dams. Old Press.", [[(0,)]]),
        ("Use [3, 224, 224], [80, 443], args[0], (Ref: 48213) or [Dam] (see out.txt).", [[]]),
        ("It is (Source: dam.md, section 2). So is that [2, p. 4].", [[(0,)], [(1,)]]),
        ("It is. (Sources 1, 2) So is that. (dam.md) Done.", [[(0,), (1,)], [(0,)], []]),
        ("It is.<sup>[2]</sup> So is that \\[1\\]. And this［2］.", [[(1,)], [(0,)], [(1,)]]),
        ("[1] It is red. [2] It is old.", [[(0,)], [(1,)]]),
        ("It needs Node.js[1] and 30 s[2].", [[(0,), (1,)]]),
        ("It is (`dam.md`). Source 2 says so【4:0†dam.md】.", [[(0,)], [(1,), (0,)]]),
        ('{"answer": "It is red.", "citations": [2], "sources": ["dam.md"]}', [[(1,), (0,)]]),
        ("| Plan | Fee [2] |\n|-|-|\n| Pro | $20 |", [[(1,)]]),
        ("It is [1].\n\n[^2]: the dam killed hundreds", [[(0,)], []]),
    ],
)
def test_marks_and_what_they_stand_for(answer, expected):
    assert [
        [mark.chunks for mark in part.marks] for part in cited_parts(answer, 2, IDS)
    ] == expected


def test_a_number_is_an_id_only_if_it_cannot_be_a_place():
    def chunks(answer, ids):
        return [mark.chunks for part in cited_parts(answer, 2, ids) for mark in part.marks]

    assert chunks("It is [1].", ["2", "1"]) == [(0,)]
    assert chunks("It is [42]. So is that [1].", ["42", "1"]) == [(0,), (1,)]
    assert chunks("It is [kb-2]. So is that [kb-9].", ["kb-1", "kb-2"]) == [(1,), ()]


@pytest.mark.xdist_group("local")
@pytest.mark.parametrize("judge", ["local", "llm"])
def test_both_judges_give_the_same_shares(server, judge):
    samples = [
        sample(id, question="What is known?", contexts=CHUNKS, context_ids=IDS, answer=answer)
        for id, (answer, _, _) in ANSWERS.items()
    ]
    rows, _ = score(samples, BOTH, server.overrides() if judge == "llm" else None)
    found = {id: tuple(rows[id, metric]["score"] for metric in BOTH) for id in ANSWERS}
    assert found == {id: tuple(expected) for id, (_, *expected) in ANSWERS.items()}
    assert len(server.requests) <= len(ANSWERS)
    assert "“7” points to no chunk" in rows["nowhere", "citation_precision"]["explanation"]


def test_chunks_that_support_a_sentence_only_together_are_both_right(server):
    answer = f"{DAM} and {TUNNEL.lower()} [1][2]."
    assert one(BOTH[0], server.overrides(), contexts=CHUNKS, answer=answer)["score"] == 1
    alone = answer.replace("[1][2]", "[2]")
    assert one(BOTH[0], server.overrides(), contexts=CHUNKS, answer=alone)["score"] == 0


def test_a_cited_chunk_that_is_too_long_for_one_request_is_read_whole(server):
    long = " ".join([*(f"Filler number {n} stands here." for n in range(300)), CHUNKS[0]])
    overrides = server.overrides(context_tokens=2048)
    assert one(BOTH[0], overrides, contexts=[long], answer=f"{DAM} [1].")["score"] == 1
    server.requests = []
    assert one(BOTH[0], overrides, contexts=[long], answer="Wolves dug a den [1].")["score"] == 0
    assert len({line for r in server.requests for line in r.lines(r"\[\d+\]")}) > 300


def test_a_reply_that_skips_a_check_is_an_error(server):
    twice = [{"number": 1, "evidence": [], "verdict": "supported"}] * 2
    server.script = lambda request: {"checks": twice}
    row = one(BOTH[1], server.overrides(), contexts=CHUNKS, answer=ANSWERS["right"][0])
    assert row["status"] == "error"


def test_agentic_mode_checks_citations_only_if_the_answers_cite(server):
    def run(*answers):
        chunks = [
            {"text": text, "metadata": {"source": id}} for id, text in zip(IDS, CHUNKS, strict=True)
        ]
        items = [
            {"question": "When had the Tessel Dam opened?", "contexts": chunks, "answer": a}
            for a in answers
        ]
        return ragtriage.evaluate(items, None, "openai", server.overrides(), agentic=True)

    plain = set(run(CHUNKS[0]).scores["metric"])
    assert "context_utilization" in plain
    assert not [name for name in plain if name.startswith(("citation", "rule"))]
    before = len(server.requests)
    cited = run(CHUNKS[0], f"{DAM} [tunnel.md].")
    assert cited.scores.filter(metric="citation_recall")["score"].to_list() == [0, 0]
    assert cited.diagnoses["outcome", "cause"].rows() == [("pass", "ok"), ("fail", "miscited")]
    assert [request.kind for request in server.requests[before:]].count("citations") == 2


def test_utilization_costs_no_request_of_its_own(server):
    chunks = ["The Tessel Dam opened early.", "The Tessel Dam is tall.", "Walnuts ripen."]
    item = sample(question="What of the Tessel Dam?", contexts=chunks, answer=chunks[1])
    score([item], None, server.overrides())
    before = len(server.requests)
    rows, _ = score([item], ["context_utilization"], server.overrides())
    assert rows["a", "context_utilization"]["score"] == 0.5
    assert rows["a", "context_utilization"]["details"] == {"relevant": [0, 1], "used": [1]}
    assert len(server.requests) == before
    assert one("context_utilization", server.overrides(), contexts=chunks[2:])["score"] is None
