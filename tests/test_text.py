import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ragtriage.judges.kinds.prompting import shown
from ragtriage.text.thinking import thoughts, without_thoughts
from ragtriage.text.units import units
from ragtriage.text.words import share_found, words

PROSE = [
    "The dam opened in 1962.",
    "Marta Oyelaran designed it!",
    "It holds 3.5 million litres.",
    "Add 2 tsp. salt to `my.list` first.",
    "Is it older than the tunnel?",
    "Its wall is tall [1].",
    "Walnuts are rich in vitamin E.",
]
LAYOUTS = {
    "paragraph": " ".join,
    "list": lambda said: "\n".join(f"- {one}" for one in said),
    "numbered": lambda said: "\n".join(f"{n}. {one}" for n, one in enumerate(said, 1)),
    "each in bold": lambda said: " ".join(f"**{one}**" for one in said),
    "all in bold": lambda said: f"**{' '.join(said)}**",
    "bold lines": lambda said: "\n\n".join(f"**{one}**" for one in said),
    "under a heading": lambda said: "## Overview\n" + " ".join(said),
    "quoted": lambda said: "> " + " ".join(said),
}
# Each @ becomes a word of its own. The fence's language and the footnote's label are not visible.
BLOCKS = [
    "@ @. @ **@** `@.@` @",
    "# @ @",
    "@\n===",
    "- @\n  - @ @\n- @",
    "1. @\n\n   @\n2. @",
    "@: 1. @. 2. @.",
    "• @\n• @",
    "> @\n> > @",
    "| @ | @ |\n|---|---|\n| @ | @ \\| @ | @ |",
    "| @ |\n|---|",
    "```python\n@.@(@)\n\n  @\n```",
    "```\n@",
    "- ~~~\n  @\n  ~~~",
    "    @ = @",
    "[^1]: @ @\n    @",
    "[@]: @",
    "<div>@</div>",
    "<think>@. @</think>",
    "[@](#) @",
    ">" * 30 + " @",
]
JSON = st.recursive(
    st.sampled_from(["@", "@ @. @ @.\n@", 'a "@" é', 5, None, True]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["@", "@ @"]), inner)
    ),
    max_leaves=8,
)


def with_words(template):
    numbers = iter(range(10_000))
    return re.sub("@", lambda _: f"W{next(numbers)}x", template)


def assert_each_word_is_in_one_unit(text, longest):
    found = units(without_thoughts(text), None, longest)
    assert all(text[unit.start : unit.end] == unit.text for unit in found)
    places = [*((unit.start, unit.end) for unit in found), *thoughts(text)]
    for word in re.finditer(r"W\d+x", text):
        assert sum(start <= word.start() and word.end() <= end for start, end in places) == 1
        holders = [unit for unit in found if unit.start <= word.start() < unit.end]
        assert all(word.group() in shown(unit) for unit in holders)


@given(
    st.lists(st.sampled_from(BLOCKS), max_size=6),
    st.sampled_from(["\n", "\n\n", "\r\n\r\n"]),
    st.sampled_from([60, 1000]),
)
def test_every_visible_word_lies_in_exactly_one_unit(blocks, between, longest):
    assert_each_word_is_in_one_unit(with_words(between.join(blocks)), longest)


@given(JSON, st.sampled_from([None, 2]))
def test_every_word_of_a_record_lies_in_exactly_one_unit(value, indent):
    assert_each_word_is_in_one_unit(with_words(json.dumps({"@": value}, indent=indent)), 1000)


@given(st.text("ab é。!?.\n\r\t-1)\"'😀|#>*_{}[]^:", max_size=120), st.integers(5, 50))
def test_spans_point_into_any_text_and_lose_no_letter(text, longest):
    found = units(text, None, longest)
    assert all(text[u.start : u.end] == u.text for u in found)
    if "[^" not in text:
        assert [c for u in found for c in u.text if c.isalpha()] == list(filter(str.isalpha, text))


@given(st.lists(st.sampled_from(PROSE), min_size=1, max_size=5), st.sampled_from(list(LAYOUTS)))
def test_layout_does_not_change_the_sentences(said, layout):
    found = [unit for unit in units(LAYOUTS[layout](said)) if unit.kind == "sentence"]
    assert [unit.text.strip("*") for unit in found] == said


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lee paid $3.50. She left", ["Dr. Lee paid $3.50.", "She left"]),
        ("Steps:\r\n1. Mix\r\n- bake well\n* serve", ["Steps:", "Mix", "bake well", "serve"]),
        ("大坝建于1962年。它很高！真的吗", ["大坝建于1962年。", "它很高！", "真的吗"]),
        ("¿Quién vino? Vino José.", ["¿Quién vino?", "Vino José."]),
        ("The line was\nwrapped here. Next.", ["The line was\nwrapped here.", "Next."]),
        ("42.", ["42."]),
        ("1962. It was a wet year.", ["1962.", "It was a wet year."]),
        ("The answer is no. See No. 5 again.", ["The answer is no.", "See No. 5 again."]),
        ("How many? 42. That is all.", ["How many?", "42.", "That is all."]),
        (
            "Use 5 lbs. of flour. It weighs 2 lbs. It is flat.",
            ["Use 5 lbs. of flour.", "It weighs 2 lbs.", "It is flat."],
        ),
        ("Add 1 tbsp. Dijon mustard.", ["Add 1 tbsp. Dijon mustard."]),
        ("Kale has vitamin C. Oranges do too.", ["Kale has vitamin C.", "Oranges do too."]),
        ("Heat to 425° F. Combine all.", ["Heat to 425° F.", "Combine all."]),
        ("John F. Kennedy met J. K. Rowling.", ["John F. Kennedy met J. K. Rowling."]),
        ("It is red.[1] It is old. [2] Yes.", ["It is red.[1]", "It is old. [2]", "Yes."]),
        ("It is sold in\nEurope for\n$20.", ["It is sold in\nEurope for\n$20."]),
        ("---\n\n", []),
    ],
)
def test_where_a_sentence_ends(text, expected):
    assert [unit.text for unit in units(text)] == expected


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (
            "Prices:\n| Plan | Fee |\n|-|-|\n| Pro | $20 |",
            "(table row after “Prices:”) Plan: Pro; Fee: $20",
        ),
        ("To reset it:\n\n1. Unplug it.\n2. Wait.", "(list item after “To reset it:”) 2. Wait."),
        ("Do this: 1. Unplug it. 2. Wait.", "(list item after “Do this:”) 2. Wait."),
        ("Do this: 1.  Unplug it.  2.  Wait.", "(list item after “Do this:”) 2. Wait."),
        ("Pack these: 1. Boots 2. Rope 3. A map", "(list item after “Pack these:”) 3. A map"),
        (
            "To lock: 1. Shut. 2. Turn. To open: 1. Turn. 2. Pull.",
            "(list item after “To open:”) 2. Pull.",
        ),
        ("Set it to 1. Then set it to 2. Wait.", "Wait."),
        ("These are free.\n\n- SSO", "(list item after “These are free.”) SSO"),
        ("# Pro\n\nLimits:\n- 5 GB", "(list item under “Pro” after “Limits:”) 5 GB"),
        ("1. Pro is big. Pay by card.\n   - SSO", "(list item after “Pro is big.”) SSO"),
        ('[{"name": "Pro", "fee": 5}]', "(field after “[0].name: Pro”) [0].fee: 5"),
        ("- Pro\n  - SSO", "(list item after “Pro”) SSO"),
        ('{"shop": {"hours": [{"day": "Caf\\u00e9"}]}}', "(field) shop.hours[0].day: Café"),
        ('```json\n{"fee": 5}\n```', "(field) fee: 5"),
        ("```py\nif a.b:\n    c. D()\n```", "(code) if a.b: ⏎     c. D()"),
        ("It is.[^a]\n\n[^a]: In 1962.", "(footnote a) In 1962."),
    ],
)
def test_a_unit_is_shown_in_its_place(text, last):
    assert shown(units(text)[-1]) == last


@pytest.mark.parametrize(
    ("answer", "aloud"),
    [
        ("<think>Hm.</think>Yes.", "Yes."),
        ("<reasoning>\nHm.\n</reasoning>\nYes. <THINK>No?</THINK>", "Yes."),
        ("Hm.</think>Yes.", "Yes."),
        ("<think>Or </reasoning>? No.</think>Yes.", "Yes."),
        ("It ends in a </think> tag.", "It ends in a </think> tag."),
        ("<think>Hm, and then", ""),
        ("Strip `<think>` and `</think>`.", "Strip `<think>` and `</think>`."),
        ("Like so:\n```\n<think>a</think>\n```", "Like so:\n```\n<think>a</think>\n```"),
        ("It opens with <think> always.", "It opens with <think> always."),
    ],
)
def test_thinking_is_told_from_a_mention_of_its_tag(answer, aloud):
    assert without_thoughts(answer).strip() == aloud
    assert len(without_thoughts(answer)) == len(answer)


def test_a_vowel_sign_does_not_cut_a_word_in_two():
    assert len(words("किताब पुरानी है")) == 3
    assert share_found("किताब", "कि ताब") == 0
