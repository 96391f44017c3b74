"""A question that lists several things asks for each of them."""

import pytest

from ragtriage.judges.local.lists import listed_in
from tests.helpers import finished, one
from training.lists import LISTS_KEPT_APART, examples_in, list_examples

pytestmark = pytest.mark.xdist_group("local")


def split(*stretches, chance=0.95, in_english=True):
    """The needs, if the tagger cuts the text into these (label, words)."""
    tagged, need = [], ""
    for label, words in stretches:
        tagged.append([len(need), label, chance])
        need += words
    return finished(listed_in(need, in_english), lambda task, text: tagged)


KILN = (
    ("shared", "What are the"),
    ("item", " height"),
    ("joint", " and"),
    ("item", " weight"),
    ("shared", " of the kiln?"),
)


def test_each_item_keeps_the_words_around_the_list():
    assert split(*KILN) == ["What are the height of the kiln?", "What are the weight of the kiln?"]


def test_a_list_in_doubt_stays_whole():
    assert split(*KILN, chance=0.7) == ["What are the height and weight of the kiln?"]


def test_a_script_without_spaces_gets_none():
    stretches = (
        ("shared", "窑的"),
        ("item", "高度"),
        ("joint", "和"),
        ("item", "重量"),
        ("shared", "是多少?"),
    )
    assert split(*stretches, in_english=False) == ["窑的高度是多少?", "窑的重量是多少?"]


@pytest.mark.parametrize(
    "stretches",
    [
        [("shared", "Give the"), ("item", " height and weight?")],
        [("item", "Height"), ("joint", " and"), ("item", " we"), ("shared", "ight of it?")],
        [("item", "Height"), ("shared", " of the kiln and"), ("item", " weight?")],
        [("item", "Giá"), ("joint", " &"), ("item", " trọng lư"), ("shared", "ợng của lò?")],
        [("shared", "Say"), ("item", " who built it"), ("joint", " and"), ("item", " why?")],
        [*[("item", "Kiln"), ("joint", ", ")] * 8, ("item", "wheel?")],
    ],
    ids=["one", "cut word", "shared inside", "cut accented word", "names nothing", "too many"],
)
def test_tags_that_make_no_list_leave_the_need_whole(stretches):
    assert split(*stretches) == ["".join(words for _, words in stretches)]


def test_english_with_no_joint_asks_no_model():
    assert finished(listed_in("How tall is the kiln?", True), None) == ["How tall is the kiln?"]


def test_no_request_that_is_kept_apart_is_taught():
    apart = {example.texts for file in LISTS_KEPT_APART for example in examples_in(file)}
    assert len(apart) > 300
    assert apart.isdisjoint(example.texts for example in list_examples())


@pytest.mark.parametrize(
    ("question", "things"),
    [
        ("What are the height, weight and price of the Orla kiln?", 3),
        ("Tell me the opening hours and the address of the Orla pottery.", 2),
        ("Quels sont le poids et le prix du four Orla ?", 2),
        ("What are the terms and conditions of the Orla pottery?", 1),
        ("What is the difference between stoneware and porcelain?", 1),
        ("Can I fire glass and clay together?", 1),
    ],
)
def test_the_judge_counts_the_things_asked_for(question, things):
    row = one("answer_completeness", question=question, answer="The Orla kiln weighs 80 kg.")
    assert len(row["details"]["aspects"]) == things
