"""What the local judge takes a message to ask for, and to tell of the user."""

import pytest

from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.local.claims import judge_claims
from ragtriage.judges.local.needs import is_stated, needs
from ragtriage.judges.local.own_case import bearing_on, own_case
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.text.spans import Span
from tests.helpers import finished


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "Where is the ferry, when does it sail, and how do I pay?",
            ["Where is the ferry?", "When does it sail?", "How do I pay?"],
        ),
        (
            "is the pool heated and can i hire a towel",
            ["Is the pool heated?", "Can i hire a towel?"],
        ),
        ("Towel hire? also whats the deposit", ["Towel hire?", "Also whats the deposit?"]),
        ("we arrive late. is the gate locked", ["Is the gate locked?"]),
        (
            "Who founded Tarnware and where is it based?",
            ["Who founded Tarnware?", "Where is Tarnware based?"],
        ),
    ],
)
def test_the_things_that_a_message_asks(message, expected):
    assert list(needs(message)) == expected


@pytest.mark.parametrize(
    "question",
    [
        "If I cancel, will I be repaid?",
        "When hiring a van, can I add a driver?",
        "Can my aunt, who is 84, hire a van?",
        "Can I park in the yard, where it is dry?",
        "Can my brother go and do it for me?",
        "Is it open on Sundays, or is it shut?",
    ],
)
def test_a_comma_or_an_and_inside_one_question_does_not_split_it(question):
    assert needs(question) == (question,)


@pytest.mark.parametrize(
    "situation", ["My voucher ends in December.", "Hello. The voucher is old and I forgot."]
)
def test_a_capital_in_the_situation_does_not_take_the_place_of_a_pronoun(situation):
    assert needs(f"{situation} Do I lose it?") == ("Do I lose it?",)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("My terrier is nine. Can he board?", ["Your terrier is nine."]),
        ("i'm 17, can i hire a van", ["You are 17."]),
        ("I joined in May and I heard that the fee is waived. Is it?", ["You joined in May."]),
        ("I want to know why the mill burned down.", []),
        ("The fee is $50. Is that right?", []),
        ("Is my terrier too old?", []),
        ("How do I move my flat to plan 2.1?", ["You want to move your flat to plan 2.1."]),
    ],
)
def test_users_are_believed_only_on_their_own_case(message, expected):
    assert own_case(message) == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [("Why the mill burned in 1902", False), ("did it burn", False), ("My mill is old.", True)],
)
def test_an_earlier_question_without_its_mark_states_nothing(said, expected):
    assert is_stated(Span(0, len(said), said)) == expected


def test_a_claim_is_read_with_just_those_sentences_that_it_needs_and_has_room_for():
    case = ["Your terrier is nine.", "You live in Leeds."]
    assert bearing_on("Your terrier can board.", "Dogs can board.", case) == case[:1]
    assert bearing_on("Dogs can board.", "Dogs can board.", case) == []
    assert bearing_on("Your terrier can board.", "Dogs can board. " * 90, case) == []


@pytest.mark.parametrize("user_is_a_source", [True, False])
def test_the_users_case_reaches_the_model_only_where_the_user_is_a_source(user_is_a_source):
    premises = []

    def models(task, *texts):
        premises.extend(texts[:1] * (task == "support"))
        return {"roles": [[0, "claim", 1.0]], "embedding": [1.0], "support": [5.0, -5.0]}[task]

    asked = ClaimsQuestion(
        "I have a terrier. Which pets may board?",
        "Your terrier is welcome on board at any time.",
        ("Dogs are welcome on board.",),
        user_is_a_source=user_is_a_source,
    )
    finished(judge_claims(asked, shipped_profiles().english), models)
    assert premises == ["Dogs are welcome on board." + " You have a terrier." * user_is_a_source]
