"""Answers that decline or ask, and say other things besides."""

import pytest

import ragtriage
from ragtriage.judges.local.answers import in_answer
from ragtriage.judges.local.passages import Need
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.statements import Statement, asks
from ragtriage.text.spans import Span
from tests.helpers import finished

REFUSAL = ("declines", "The guide gives no price.")
CLAIM = ("claim", "The tour starts at the quay.")


def parts_of(*said):
    return [Statement(Span(0, len(text), text), text, role, 0.9) for role, text in said]


@pytest.mark.parametrize(
    ("said", "relevance_of_the_refusal", "is_met"),
    [
        ((REFUSAL, CLAIM), 4.0, False),
        ((("chat", "Good question!"), REFUSAL, CLAIM), 4.0, False),
        ((REFUSAL, CLAIM), -4.0, True),
        ((CLAIM, REFUSAL), 4.0, True),
    ],
)
def test_an_opening_refusal_outweighs_what_follows_if_it_is_about_the_need(
    said, relevance_of_the_refusal, is_met
):
    steps = in_answer(Need("What does it cost?"), parts_of(*said), shipped_profiles().english)

    def output(task, need, text):
        return [5.0, -5.0, relevance_of_the_refusal if REFUSAL[1] in text else 0.0]

    assert (finished(steps, output).chance >= 0.5) == is_met


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ((CLAIM, ("asks", "No ticket yet?"), CLAIM), False),
        ((CLAIM, ("asks", "No ticket yet?")), True),
        ((("asks", "The morning tour?"), CLAIM), True),
        ((CLAIM, ("asks", "Which tour is yours?"), CLAIM), True),
        ((CLAIM, ("asks", "Do you mean the tour that leaves at noon?"), CLAIM), True),
    ],
)
def test_a_short_question_between_claims_is_a_condition(said, expected):
    assert asks(parts_of(*said)) == expected


@pytest.mark.xdist_group("local")
def test_a_refusal_with_related_facts_and_a_referral_is_still_a_refusal():
    chunks = ["Harbour tours leave from the east quay at ten and at two, and last an hour."]
    answers = [
        "I couldn't find whether dogs are allowed on the harbour tour. The tours leave from the "
        "east quay at ten and at two. It would be best to ask the ticket office.",
        "I can't see your booking, but the harbour tours leave from the east quay.",
    ]
    questions = ["Are dogs allowed on the harbour tour?", "Where do the harbour tours leave from?"]
    run = ragtriage.evaluate(
        [
            {"question": question, "contexts": chunks, "answer": answer}
            for question, answer in zip(questions, answers, strict=True)
        ]
    )
    assert run.diagnoses["cause"].to_list() == ["justified_refusal", "ok"]
