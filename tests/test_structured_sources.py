"""Tables in HTML, and which rows a claim is held to."""

import pytest

from ragtriage.judges.local.evidence import Sources, units_of
from ragtriage.judges.local.reading import reading
from ragtriage.text.units import units

PARCELS = """| Weight | Postage |
|---|---|
| up to 2 kg | £3 |
| 2.1–10 kg | £7 |
| over 10 kg | £15 |"""
KILNS = """| | Small kiln | Large kiln |
|---|---|---|
| Price | $400 | $900 |
| Timer | ✗ | ✓ |
| Weight | 12 kg | 31 kg |"""


def read(text):
    return [reading(unit) for unit in units_of([text])]


def rows_left(table, claim, question=""):
    left = Sources(units_of([table])).about(claim, question)
    return [unit.cells[0][1] for unit in left.spans]


@pytest.mark.parametrize("between", ["", "\n", "\n    "])
@pytest.mark.parametrize("header", ["th", "td", "TH"])
def test_a_table_in_html_is_read_as_one_in_markdown_is(between, header):
    tags = [
        '<table class="wide">',
        "<thead>",
        "<tr>",
        *(f"<{header}>{name}</{header}>" for name in ("Ferry", "Leaves", "Fare")),
        "</tr>",
        "</thead>",
        "<tbody>",
        '<tr><td>Heron</td><td align="right"><p><b>9:15</b></p></td><td>£4</td></tr>',
        "<tr><td>Tern</td><td></td><td>£6</td></tr>",
        "</tbody>",
        "</table>",
    ]
    markdown = "| Ferry | Leaves | Fare |\n|---|---|---|\n| Heron | 9:15 | £4 |\n| Tern | | £6 |"
    text = f"Summer sailings\n{between.join(tags)}\nDogs go free."
    assert read(text) == read(f"Summer sailings\n{markdown}\n\nDogs go free.")
    assert all(text[unit.start : unit.end] == unit.text for unit in units(text))


def test_a_row_in_html_takes_no_headers_that_are_not_its_own():
    first = "<table><tr><th>Ferry</th><th>Fare</th></tr><tr><td colspan=2>None</td></tr></table>"
    second = "<table><tr><th>Built</th><td>1902</td></tr></table>"
    assert read(first + second) == ["None.", "Built; 1902."]


def test_html_in_a_code_block_and_a_row_that_is_cut_off_keep_their_text():
    row = "<tr><td>Heron</td><td>£4</td></tr>"
    assert [unit.kind for unit in units(f"```html\n{row}\n```")] == ["code"]
    assert "Tern" in read(f"{row}<tr><td>Tern</td><td>£")[-1]


def test_a_tick_and_a_cross_are_read_as_words():
    assert read(KILNS)[1] == "Timer; Small kiln: no; Large kiln: yes."


@pytest.mark.parametrize(
    ("weight", "row"), [("500 g", "up to 2 kg"), ("6 kg", "2.1–10 kg"), ("25 kg", "over 10 kg")]
)
def test_a_claim_on_the_users_number_is_held_to_the_row_whose_range_has_it(weight, row):
    assert rows_left(PARCELS, f"A parcel of {weight} costs £15.", f"Mine is {weight}.") == [row]


@pytest.mark.parametrize(
    ("claim", "question"),
    [("A parcel of 6 kg costs £7.", "What is postage?"), ("6 boxes cost £15.", "I have 6 boxes.")],
)
def test_a_number_chooses_no_range_unless_the_user_gave_it_for_that_column(claim, question):
    assert len(rows_left(PARCELS, claim, question)) == 3


def test_a_claim_that_names_one_feature_keeps_the_row_of_a_value_that_it_gives():
    assert rows_left(KILNS, "The large kiln has a timer, for $900.") == ["Price", "Timer"]
