"""The layout that a page draws a text by."""

from hypothesis import given
from hypothesis import strategies as st

from ragtriage.report.text_layout import layout_of, layout_of_answer

LINES = [
    "- a",
    "  - b",
    "2. c",
    "   d",
    "# e",
    "> f",
    "| g | h |",
    "|---|---|",
    "| ✓ | ✗ |",
    "```",
    "🎉",
    "",
]


def parts(text, layout=layout_of):
    return [(kind, text[start:end], *marks) for kind, start, end, *marks in layout(text)]


def test_plain_text_has_none():
    assert layout_of("It costs 3 - 1 dollars.\n\n1962. It opened, **then**.") == []


def test_an_item_is_told_from_the_next_paragraph_of_the_same_item():
    assert parts("- a\n\n  b\n- c\n  1. d") == [
        ("paragraph", "a", "-"),
        ("paragraph", "  b", ""),
        ("paragraph", "c", "-"),
        ("paragraph", "d", "", "1"),
    ]


def test_json_and_the_indent_of_code_are_kept():
    assert parts('{"a": "**b**"}') == [("code", '{"a": "**b**"}')]
    assert parts("```\n  a\nb\n```") == [("code", "  a\nb")]


def test_markdown_in_thinking_is_left_as_it_is():
    assert parts("<think>\n- a</think>- b", layout_of_answer) == [
        ("thought", "<think>\n- a</think>"),
        ("paragraph", "b", "-"),
    ]


@given(st.lists(st.sampled_from(LINES), max_size=12), st.sampled_from(["\n", "\r\n"]))
def test_every_letter_and_sign_is_shown_once_and_in_order(lines, ending):
    text = ending.join(["# e", *lines])
    shown = "".join(part[1] for part in parts(text))

    def content(text):
        return [letter for letter in text if letter.isalpha() or letter in "✓✗🎉"]

    assert content(shown) == content(text)
