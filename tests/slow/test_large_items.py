"""The evidence, or the fault, is at the very end: only a judge that reads the whole can find it."""

from base64 import b64encode
from random import Random

import pytest

from tests.helpers import one

FACT = "Marta Oyelaran designed the Tessel Dam."
FILLER = [f"Walnuts ripen during autumn inside grove {n}." for n in range(299)]


@pytest.fixture(params=["local", "llm"])
def judge(request, server):
    return server.overrides(context_tokens=8000) if request.param == "llm" else {}


def test_two_hundred_chunks(judge):
    contexts = [*FILLER[:199], FACT]
    assert one("retrieval_relevance", judge, contexts=contexts)["score"] == 1 / 200
    assert one("strict_faithfulness", judge, contexts=contexts)["score"] == 1


def test_a_chunk_of_two_hundred_kilobytes(judge):
    contexts = ["Walnuts ripen during autumn inside sheltered groves. " * 3900 + FACT]
    assert len(contexts[0]) > 200_000
    [aspect] = one("retrieval_coverage", judge, contexts=contexts)["details"]["aspects"]
    assert aspect["span"]["text"] == FACT
    assert (
        one(
            "strict_faithfulness",
            judge,
            contexts=contexts,
            answer=f"{FACT} Wolves guard everything.",
        )["score"]
        == 1 / 2
    )


def test_an_answer_of_three_hundred_sentences(judge):
    answer = " ".join([*FILLER, FACT])
    assert (
        one("strict_faithfulness", judge, contexts=[" ".join(FILLER)], answer=answer)["score"]
        == 299 / 300
    )
    assert one("answer_completeness", judge, answer=answer)["score"] == 1


def test_a_chunk_with_an_embedded_image(judge):
    image = b64encode(Random(0).randbytes(6000)).decode()
    contexts = [f"This is a picture of the valley as it was before the flood.\n{image}\n{FACT}"]
    assert one("retrieval_coverage", judge, contexts=contexts)["score"] == 1
