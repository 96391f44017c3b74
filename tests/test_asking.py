"""Which sentences of a message the local judge takes to ask for something."""

import pytest

from ragtriage.judges.local.asking import described_in, things_asked
from tests.helpers import finished, one
from training.asking import ASKING_KEPT_APART, asking_examples, messages_in

pytestmark = pytest.mark.xdist_group("local")


def asked(*sentences):
    """The things asked, if the tagger gives each (sentence, chance) that it reads that chance."""

    def output(task, shown):
        if task == "lists":
            return [[0, "shared", 1.0]]
        return [
            [shown.index(text), "asks" if chance >= 0.5 else "other", max(chance, 1 - chance)]
            for text, chance in sentences
            if text in shown
        ]

    return finished(things_asked(" ".join(text for text, _ in sentences), True), output)


@pytest.mark.parametrize(
    ("joke", "form", "expected"),
    [
        (0.05, 0.95, ("Send me the form?", "Where do I post it?")),
        (0.3, 0.8, ("Is this a joke?", "Where do I post it?")),
    ],
)
def test_the_tagger_overrules_the_wording_only_when_it_is_sure(joke, form, expected):
    message = ("Is this a joke?", joke), ("Send me the form.", form), ("Where do I post it?", 0.99)
    assert asked(*message) == expected


def test_if_the_tagger_finds_no_request_the_questions_stand():
    assert asked(("The kiln cracked.", 0.0), ("What now?", 0.0)) == ("What now?",)


def test_a_question_may_follow_another_in_lower_case():
    assert asked(("seriously??", 0.0), ("where is my kiln", 0.99)) == ("Where is my kiln?",)


def test_a_long_report_that_asks_nothing_is_one_need():
    lines = [(f"The kiln stopped at step {step} of the firing.", 0.0) for step in range(60)]
    [need] = asked(*lines)
    assert need.endswith("step 59 of the firing?")
    assert len(need) < 320


def test_a_question_in_the_unread_middle_of_a_long_message_counts():
    lines = [(f"The kiln stopped at step {step} of the firing.", 0.0) for step in range(60)]
    message = *lines[:30], ("Is the fuse blown?", 0.0), *lines[30:], ("Send me the form.", 0.99)
    assert asked(*message) == ("Is the fuse blown?", "Send me the form?")


def test_one_sentence_asks_no_model():
    assert finished(things_asked("kiln fuse rating", True), None) == ("Kiln fuse rating?",)


def test_the_situation_is_what_neither_asks_nor_is_worded_as_a_question():
    message = "My kiln cracked. Is this a joke? Send me the form and the label."
    assert described_in(message, ["Send me the form?", "Send me the label?"]) == [
        "My kiln cracked."
    ]


def test_no_message_that_is_kept_apart_is_taught():
    messages = [message for file in ASKING_KEPT_APART for message in messages_in(file)]
    apart = {" ".join("".join(text for _, text in message).split()) for message in messages}
    assert len(apart) > 200
    assert apart.isdisjoint(example.texts[0] for example in asking_examples())


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "My Orla kiln has cracked again, can you believe it? Tell me how to claim on the warranty.",
            ["Tell me how to claim on the warranty?"],
        ),
        (
            "I bought an Orla kiln. Explain the first firing. How hot does it get? Thanks!",
            ["Explain the first firing?", "How hot does it get?"],
        ),
        (
            "Mein Brennofen ist schon wieder kaputt, ist das zu fassen? Nenn mir die Garantiezeit.",
            ["Nenn mir die Garantiezeit?"],
        ),
    ],
)
def test_the_judge_looks_for_what_is_really_asked(message, expected):
    row = one("answer_completeness", question=message, answer="The warranty lasts two years.")
    assert [aspect["aspect"] for aspect in row["details"]["aspects"]] == expected
