"""What the local judge settles, or narrows down, without a model."""

import pytest

from ragtriage.judges.local.evidence import Sources, units_of
from ragtriage.judges.local.reading import told_back
from ragtriage.judges.local.structured import check_code, check_row
from ragtriage.judges.local.values import lacking_values

MANUAL = 'Run `tern tag <host> --note "text" --mail <address> --mode "safe"` with `--since 5m`.'
FARES = "| Ticket | Price |\n|---|---|\n| Tower ticket | 14 |\n| Old Crypt ticket | 11 |"


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("tern tag db7 --since 30m", "supported"),
        ("tern tag db7 --last 30m", "unsupported"),
        ('tern tag db7 --note "Moved to a new rack"', "supported"),
        ('tern tag db7 --mode "fast"', "unsupported"),
        ('tern tag db7 --mode "Super Admin"', "unverifiable"),
        ('tern tag db7 --mode "Read only"', "unverifiable"),
        ("tern tag db7 -f", "unsupported"),
        ("tern tag db7 --mail ada@example.com", "supported"),
        ("tern tag db7 --mail ops@tern.io", "unsupported"),
    ],
)
def test_code_may_have_the_users_values_and_plain_examples_but_no_new_option(code, verdict):
    asked = "Tag db7 for the last 30 minutes"
    assert check_code(code, Sources(units_of([MANUAL])), asked).verdict == verdict


@pytest.mark.parametrize(
    ("code", "source"),
    [
        ("tape.seek(-offset)", "Give `tape.seek` an offset, which may be negative."),
        ("tape.seek(-offset)", "Call `tape.seek(-offset)` to go back."),
        ("step = -offset", "The offset may be negative."),
        ("rows[-n]", "`rows[n]` counts from the end if n is negative."),
        ("tern list -v -q", "Options of tern list: -v, -q."),
        ('grant("Super Admin")', "Call grant with the role Super Admin."),
    ],
)
def test_a_minus_sign_is_no_option_and_a_quoted_name_may_be_the_sources(code, source):
    assert check_code(code, Sources(units_of([source])), "").verdict == "supported"


@pytest.mark.parametrize(
    ("amount", "is_known"), [("$78 thousand", True), ("$78 million", True), ("$78 billion", False)]
)
def test_the_scales_of_two_tables_do_not_multiply(amount, is_known):
    source = "Sales (in millions): 78. Fees, in thousands: 12. Rent ($000s): 5."
    assert (lacking_values(f"Sales were {amount}.", source, "", True) == []) == is_known


@pytest.mark.parametrize(
    ("caption", "cell", "is_refuted"),
    [
        ("Sales (in millions)", "$640M", False),
        ("Sales, in thousands of dollars", "$0.64 million", False),
        ("Sales (in millions)", "$310M", True),
        ("Sales", "$640M", True),
        ("Sales ($000)", "0", True),
    ],
)
def test_a_row_may_spell_out_the_scale_that_its_table_gives_above(caption, cell, is_refuted):
    table = f"{caption}\n| Unit | Revenue |\n|---|---|\n| Tools | $640 |\n| Hire | $310 |"
    found = check_row([("Unit", "Tools"), ("Revenue", cell)], Sources(units_of([table])), True)
    assert (found is not None and found.contradicted) == is_refuted


def test_a_turkish_letter_is_not_the_word_i():
    assert told_back("I typed ı and İ, and my Iğdır") == "you typed ı and İ, and your Iğdır"


@pytest.mark.parametrize(
    ("claim", "has_the_crypt"),
    [("A tower ticket is 11.", False), ("A tower ticket is 14, and the crypt is 11.", True)],
)
def test_a_claim_that_names_one_row_keeps_another_that_it_names_in_part(claim, has_the_crypt):
    assert ("Crypt" in Sources(units_of([FARES])).about(claim).text) == has_the_crypt


def test_a_scale_of_money_in_the_sources_gives_no_cell_its_currency():
    table = "Sales are given in £m.\n\n| Model | Weight |\n|---|---|\n| Kiln | 12 |"
    sources = Sources(units_of([table]))
    assert check_row([("Model", "Kiln"), ("Weight", "12 kg")], sources, True) is None


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("kiln = Kiln(vent=True, lock=False, minutes=90)", "supported"),
        ("kiln = Kiln(vent=False, lock=True, minutes=90)", "unsupported"),
        ("kiln = Kiln(\n    shelves=20,\n)", "unsupported"),
        ("fire --ramp 3", "unsupported"),
        ("kiln = Kiln(minutes=3)", "unverifiable"),
        ("kiln = Kiln(light=False)", "unverifiable"),
        ("kiln = Kiln(minutes=45)", "supported"),
        ("kiln = Kiln(racks=90)", "supported"),
    ],
)
def test_a_setting_may_not_take_the_value_of_another_unless_words_call_for_it(code, verdict):
    source = (
        "```\nkiln = Kiln(vent=True, lock=False, light=True, minutes=90, shelves=3, racks=3)\n"
        "fire --ramp 20\n```\nThe largest model takes up to 90 racks. Turn the light off at night."
    )
    found = check_code(code, Sources(units_of([source])), "How do I fire for 45 minutes?")
    assert found.verdict == verdict
