"""What the local judge's model is given to read for a claim, a need, and a yes or a no."""

import pytest

from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.local.evidence import Sources, units_of
from ragtriage.judges.local.needs import is_open, is_polar, needs
from ragtriage.judges.local.passages import needs_in
from ragtriage.text.conversation import Turn
from tests.helpers import finished

CROPS = "apples pears plums figs quinces cherries walnuts olives lemons grapes".split()
ORCHARD = [
    f"The orchard on the southern slope of the valley has long grown {c} for sale." for c in CROPS
]
WEATHER = [
    f"Rain fell on day {day} of the harvest, and the pickers stayed home." for day in range(30)
]

HISTORY = (Turn("user", "Tell me about dog schools"), Turn("assistant", "There are two."))


def premise_for(claim):
    sources = Sources(units_of([" ".join([*WEATHER, *ORCHARD])]))
    return finished(sources.premise(claim), lambda task, text: [1.0])


def test_a_claim_in_new_words_gets_more_to_read_than_one_in_the_sources_words():
    close = premise_for("The orchard has grown figs.")
    reworded = premise_for("Farmers cultivate figs commercially.")
    assert ORCHARD[3] in close.text
    assert ORCHARD[3] in reworded.text
    assert len(reworded.text) > 2 * len(close.text)


def test_the_wider_premise_keeps_the_first_and_is_left_out_if_the_sources_have_no_more():
    premise = premise_for("The orchard has grown figs.")
    assert all(sentence in premise.wider for sentence in ORCHARD)
    assert 3 * len(premise.text) < len(premise.wider) < 1650
    steps = Sources(units_of(ORCHARD[2:4])).premise("The orchard has grown figs.")
    assert finished(steps, lambda task, text: [1.0]).wider == ""


@pytest.mark.parametrize(
    ("need", "in_english", "is_read_alone"),
    [
        ("Which breeds herd sheep?", True, True),
        ("What is the price?", True, False),
        ("Wie viel kostet das?", False, False),
        ("Welche Rassen eignen sich zum Hüten von Schafen?", False, True),
    ],
)
def test_a_need_is_read_after_the_turn_before_only_if_it_says_too_little(
    need, in_english, is_read_alone
):
    [found] = needs_in(ClaimsQuestion(need, "", (), history=HISTORY), [need], in_english)
    assert found.in_context == (need if is_read_alone else f"Tell me about dog schools. {need}")


@pytest.mark.parametrize(
    ("question", "read"),
    [
        ("I lost my locker key. What now?", ["I lost my locker key. What now?"]),
        ("Who can help? My locker is stuck", ["My locker is stuck. Who can help?"]),
        (
            "It is stuck. Who mends lockers? Who pays fees?",
            ["It is stuck. Who mends lockers?", "Who pays fees?"],
        ),
        ("Thanks! And the price?", ["Tell me about dog schools Thanks! And the price?"]),
        ("I lost my key. The locker is shut.", ["I lost my key. The locker is shut?"]),
    ],
)
def test_the_first_need_is_read_after_the_situation_that_the_user_describes(question, read):
    found = needs_in(ClaimsQuestion(question, "", (), history=HISTORY), needs(question), True)
    assert [need.in_context for need in found] == read


@pytest.mark.parametrize(
    ("said", "message", "is_a_reply"),
    [
        ("How old is the dog?", "She turned four last week", True),
        ("There are two.", "She turned four last week", False),
        ("Anything else?", "where can i park my van", False),
    ],
)
def test_a_reply_to_a_question_back_is_read_after_the_turn_before(said, message, is_a_reply):
    asked = ClaimsQuestion(message, "", (), history=(HISTORY[0], Turn("assistant", said)))
    [found] = needs_in(asked, needs(message), True)
    assert ("dog schools" in found.context) == is_a_reply


def test_a_sentence_on_another_subject_is_not_read():
    steps = Sources(units_of([ORCHARD[3], WEATHER[0]])).premise("Farmers cultivate figs.")
    assert finished(steps, lambda task, text: [float("figs" in text)]).text == ORCHARD[3]


def test_a_list_that_gathers_many_sentences_is_read_beside_them_all():
    premise = premise_for(f"The orchard grows {', '.join(CROPS)}.")
    assert [span.text for span in premise.evidence] == ORCHARD
    assert all(sentence in premise.text for sentence in ORCHARD)


@pytest.mark.parametrize(
    "question",
    [
        "Is the kettle quiet?",
        "So can I pay by card?",
        "Can't I pay by card?",
        "If I cancel, do I get a refund?",
    ],
)
def test_a_question_takes_a_yes_whatever_opens_it(question):
    assert is_polar(question)
    assert not is_open(question)


@pytest.mark.parametrize("question", ["About fees, what is due?", "What, if anything, is due?"])
def test_an_open_question_takes_no_yes_whatever_opens_it(question):
    assert is_open(question)
    assert not is_polar(question)
