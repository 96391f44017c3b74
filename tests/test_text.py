import pytest
from hypothesis import given
from hypothesis import strategies as st

from ragtriage.text.sentences import sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lee paid $3.50. She left", ["Dr. Lee paid $3.50.", "She left"]),
        ("Steps:\r\n1. Mix\r\n- bake well\n* serve", ["Steps:", "Mix", "bake well", "serve"]),
        ("大坝建于1962年。它很高！真的吗", ["大坝建于1962年。", "它很高！", "真的吗"]),
        ("¿Quién vino? Vino José.", ["¿Quién vino?", "Vino José."]),
        ("The line was\nwrapped here. Next.", ["The line was\nwrapped here.", "Next."]),
        ("42.", ["42."]),
        ("The answer is no. See No. 5 again.", ["The answer is no.", "See No. 5 again."]),
        ("How many? 42. That is all.", ["How many?", "42.", "That is all."]),
        ("---\n\n", []),
    ],
)
def test_every_part_of_a_text_is_a_sentence(text, expected):
    assert [span.text for span in sentences(text)] == expected


@given(st.text("ab é。!?.\n-1)\"'😀", max_size=120), st.integers(5, 50))
def test_spans_point_into_the_text_and_lose_no_letter(text, longest):
    spans = sentences(text, longest=longest)
    assert all(text[s.start : s.end] == s.text and len(s.text) <= longest for s in spans)
    assert [c for s in spans for c in s.text if c.isalpha()] == [c for c in text if c.isalpha()]
