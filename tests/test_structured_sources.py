"""Tables and settings that are not in Markdown, and which rows a claim is held to."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
PIECES = [
    *("@", "\n", "\n", "\n\n", "  ", "- ", "# ", "```\n"),
    *("@: @\n", "@:\n", "  @: 1\n", "@ = @\n", "[@]\n"),
    *("@,@,@\n", "@\t@\t2\n", "@ | @\n", "|---|---|\n"),
    *("<table>", "<tr><td>@</td></tr>", "<tr></tr>", "<tr><th>@</th><th>@</th></tr>"),
]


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
    first = "<table><tr><th>Ferry</th><th>Fare</th></tr><tr><td>None</td></tr></table>"
    second = "<table><tr><th>Built</th><td>1902</td></tr></table>"
    assert read(first + second) == ["None.", "Built; 1902."]


def test_a_header_over_two_columns_is_that_of_both():
    table = (
        "<tr><th>Ferry</th><th colspan=2>Fare</th></tr><tr><td>Tern</td><td>4</td><td>9</td></tr>"
    )
    assert read(table) == ["Ferry: Tern; Fare: 4; Fare: 9."]


def test_a_row_is_not_named_by_a_number_that_only_counts_it():
    table = "id,name,stock\n1,Kettle,4\n2,Toaster,3\n3,Mixer,9"
    assert rows_left(table, "There are 3 of the Toaster in stock.") == ["2"]


@pytest.mark.parametrize("text", ["Use the <br> tag for a break.", "Stop if x<a and y>b holds."])
def test_prose_about_tags_or_signs_keeps_them(text):
    assert read(text) == [text]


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


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("joint", [",", ";", "\t", " | ", "    "])
def test_a_table_in_plain_text_is_read_as_one_in_markdown_is(joint, end):
    rows = [("Ferry", "Seats", "Fare"), ("Grey Heron", "120", "4.50"), ("Tern", "80", "6")]
    text = end.join(["Summer sailings", *map(joint.join, rows), "Dogs go free."])
    assert read(text) == [
        "Summer sailings",
        "Summer sailings: Ferry: Grey Heron; Seats: 120; Fare: 4.50.",
        "Summer sailings: Ferry: Tern; Seats: 80; Fare: 6.",
        "Dogs go free.",
    ]


def test_a_long_row_of_csv_keeps_its_quoted_words():
    note = 'The ""Heron"" sails, weather permitting. ' * 12
    found = read(f'ferry,fare,note\nHeron,4,"{note}Bring a coat."')
    assert found[-1] == "ferry: Heron; note: Bring a coat."


@pytest.mark.parametrize(
    "text",
    [
        "Fares | Harbour Ferries | Home\nFares | Harbour Ferries | Home",
        "Rye, oats, and barley are ground.\nWheat, spelt, and maize are not.",
        "It cost $1,200 to $3,400 then.\nIt costs $2,200 to $5,400 now.",
        "Heron,120,4.50\nTern,80,6\nSkua,60,7",
        "\tThe mill is old.\n\tIt grinds rye.\n\tIt opens daily.",
        "It is old.  It is red.  It is tall.\nIt grinds.  It turns.  It hums.\nGo.  See it.  Stay.",
        "- limit: rows on a page\n- after: an id\n- before: an id",
        "ada: is it down?\nben: it is, since noon.\nada: I will look.",
        "- Day | 5 trips | no car\n- Week | 50 trips | car\n- Year | 500 trips | car",
        "Monday\t9am-5pm\nTuesday\t9am-6pm\nSaturday\tClosed",
        "Run `ps | wc`\nThen `ls | wc`\nAnd `df | wc`",
        "退票需要七天,请联系码头,谢谢。\n运费不退,除非停航,请注意。",
        "title: Fares\npage: 3\ntext: Day tickets are\nnot refunded.",
        "rows = load(path)\nfirst = min(rows)\nlast = max(rows)",
        "```\nhost: db\nport: 5\nuser: ada\n```",
    ],
)
def test_what_only_looks_like_a_table_has_no_rows(text):
    assert not {unit.kind for unit in units(text, 0)} & {"header", "row"}


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (
            "web:\n  copies: 2\n  limits:\n    disk: 1G\n\n# Slow\njobs:\n  copies: 5",
            ["web copies: 2", "web limits disk: 1G", "jobs copies: 5"],
        ),
        (
            "[web]\ncopies = 2\ndebug = no\n[jobs]\ncopies = 5",
            ["web copies: 2; debug: no", "jobs copies: 5"],
        ),
        (
            "boats:\n- name: Heron\n  seats: 120\n- name: Tern\n  seats: 80",
            ["boats name: Heron; seats: 120", "boats name: Tern; seats: 80"],
        ),
        (
            "name: Heron\nseats: 120\nname: Tern\nseats: 80",
            ["name: Heron; seats: 120", "name: Tern; seats: 80"],
        ),
        ("DB_HOST=db\nDB_PORT=5\nDB_USER=ada", ["DB_HOST: db; DB_PORT: 5; DB_USER: ada"]),
    ],
)
def test_lines_of_keys_are_read_as_rows_that_say_where_they_stand(text, rows):
    assert [unit.said for unit in units(text, 0) if unit.kind == "row"] == rows
    assert "row" not in {unit.kind for unit in units(text)}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_rows_never_overlap_and_lose_no_word(pieces):
    numbers = iter(range(1000))
    text = re.sub("@", lambda _: f"w{next(numbers)}x", "".join(pieces))
    found = units(text, 0)
    assert all(text[unit.start : unit.end] == unit.text for unit in found)
    assert all(one.end <= after.start for one, after in pairwise(found))
    assert re.findall(r"w\d+x", " ".join(unit.text for unit in found)) == re.findall(r"w\d+x", text)


def test_the_marks_of_html_are_not_read_but_a_placeholder_and_code_are():
    text = "<p>Bake at <b>180&deg;C</b> on <host>, not in `<br>`.</p>"
    assert read(text) == ["Bake at 180°C on <host>, not in <br>."]


@pytest.mark.parametrize(
    ("claim", "has_the_year_before"),
    [
        ("Sales were $205 million in 2024.", False),
        ("Sales were $171 million in 2024, down from $205 million.", True),
        ("Sales were $205 million in 2023.", True),
        ("Sales fell from $205 million in 2024.", True),
        ("Sales fell by 20.5% in 2024.", True),
        ("Sales were once $205 million.", True),
    ],
)
def test_a_claim_on_one_period_is_not_borne_out_by_anothers_figure(claim, has_the_year_before):
    table = "| In millions | 2024 | 2023 |\n|---|---|---|\n| Sales | 171 | 205 |"
    assert ("205" in Sources(units_of([table])).about(claim).text) == has_the_year_before
