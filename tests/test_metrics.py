"""Each formula, on verdicts that the server is scripted to give."""

import pytest

from ragtriage import Claim, ClaimsVerdict
from ragtriage.metrics.claims import share_supported
from tests.helpers import one, sample, score
from tests.scripted import by_sentence


def scripted(server, **replies):
    server.script = lambda request: replies.get(request.kind)
    return server.overrides()


def claim(verdict, *evidence):
    return {"claim": verdict, "evidence": list(evidence), "reason": "", "verdict": verdict}


def answered(addressed, stance="answers", relevance=6):
    return {
        "reason": "r",
        "stance": stance,
        "relevance": relevance,
        "addressed": addressed,
        "off_topic": [],
    }


def test_retrieval_relevance_counts_chunks_at_or_above_tau_and_tau_calls_no_judge(server):
    overrides = scripted(server, chunks={"relevance": [7, 6, 10, 0], "support": [1]})
    contexts = ["A.", "B.", "C.", "D."]
    row = one("retrieval_relevance", overrides, contexts=contexts)
    assert row["score"] == 2 / 4
    assert row["details"]["relevance"] == [0.7, 0.6, 1.0, 0.0]
    sent = len(server.requests)
    assert (
        one("retrieval_relevance", overrides | {"scoring.tau": 0.6}, contexts=contexts)["score"]
        == 3 / 4
    )
    assert len(server.requests) == sent


def test_coverage_and_completeness_share_the_aspects(server):
    overrides = scripted(
        server,
        aspects={"aspects": ["who", "when", "why"]},
        chunks={"relevance": [9, 0], "support": [2, 1, 0]},
        answer=answered([1, 0, 0]),
    )
    rows, _ = score(
        [sample()], ["retrieval_coverage", "answer_completeness", "answer_relevance"], overrides
    )
    assert rows["a", "retrieval_coverage"]["score"] == 2 / 3
    assert rows["a", "retrieval_coverage"]["details"]["aspects"][0] == {
        "aspect": "who",
        "span": {
            "chunk": 0,
            "start": 37,
            "end": 76,
            "text": "Marta Oyelaran designed the Tessel Dam.",
        },
    }
    assert rows["a", "answer_completeness"]["score"] == 1 / 3
    assert rows["a", "answer_relevance"]["score"] == 0.6
    assert rows["a", "answer_relevance"]["details"]["missing"] == ["when", "why"]
    assert sorted(request.kind for request in server.requests) == ["answer", "aspects", "chunks"]


def test_faithfulness_counts_partial_claims_against_and_sets_refusals_aside(server):
    verdicts = [
        [claim("supported", 1), claim("partial", 2)],
        [claim("declines")],
        [claim("supported", 2), claim("unsupported"), claim("contradicted", 1), claim("no_claim")],
    ]
    row = one(
        "strict_faithfulness",
        scripted(server, claims=by_sentence(verdicts)),
        answer="One. Two. Three",
    )
    assert row["score"] == 2 / 5
    assert [found["span"]["text"] for found in row["details"]["claims"]] == ["One."] * 2 + [
        "Three"
    ] * 3
    assert (
        row["details"]["claims"][0]["evidence"][0]["text"] == "The Tessel Dam was finished in 1962."
    )


def test_unverifiable_claims_are_shown_but_not_counted():
    claims = tuple(Claim("c", verdict) for verdict in ("unverifiable", "supported", "unsupported"))
    result = share_supported(ClaimsVerdict(claims))
    assert (result.value, result.details["unverifiable"]) == (1 / 2, 1)


def test_a_refusal_is_incomplete_and_has_no_faithfulness(server):
    overrides = scripted(server, answer=answered([1], "declines", 0))
    assert one("answer_completeness", overrides, answer="I cannot say.")["score"] == 0
    row = one("strict_faithfulness", overrides, answer="I cannot say.")
    assert (row["score"], row["status"], row["reason"]) == (None, "not_applicable", "no_claims")


@pytest.mark.parametrize(
    ("fields", "metric", "expected"),
    [
        ({"contexts": []}, "retrieval_relevance", (0, "ok", None)),
        ({"contexts": []}, "retrieval_coverage", (0, "ok", None)),
        ({"contexts": None}, "retrieval_coverage", (None, "not_applicable", "missing_field")),
        ({"contexts": None}, "strict_faithfulness", (None, "not_applicable", "missing_field")),
        ({"answer": None}, "answer_relevance", (None, "not_applicable", "missing_field")),
        ({"answer": " "}, "answer_completeness", (0, "ok", None)),
        ({"answer": ""}, "strict_faithfulness", (None, "not_applicable", "no_claims")),
        ({"answer": ""}, "clarity", (None, "not_applicable", "empty_answer")),
        ({"generation_error": "boom"}, "clarity", (None, "error", "generation_failed")),
    ],
)
def test_empty_and_missing_fields_need_no_judge(server, fields, metric, expected):
    row = one(metric, server.overrides(), **fields)
    assert (row["score"], row["status"], row["reason"]) == expected
    assert not server.requests


def test_a_reply_that_numbers_a_sentence_twice_is_no_verdict(server):
    twice = {"sentences": [{"number": 1, "claims": [claim("supported", 1)]}] * 2}
    row = one("strict_faithfulness", scripted(server, claims=twice), answer="One. Two.")
    assert (row["status"], row["reason"]) == ("error", "bad_reply")
