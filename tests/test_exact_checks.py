"""What the local judge settles, or narrows down, without a model."""

import pytest

from ragtriage.judges.local.evidence import Sources, units_of
from ragtriage.judges.local.structured import check_code

MANUAL = 'Run `tern tag <host> --note "text" --mail <address> --mode "safe"` with `--since 5m`.'
FARES = "| Ticket | Price |\n|---|---|\n| Tower ticket | 14 |\n| Old Crypt ticket | 11 |"


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("tern tag db7 --since 30m", "supported"),
        ("tern tag db7 --last 30m", "unsupported"),
        ('tern tag db7 --note "Moved to a new rack"', "supported"),
        ('tern tag db7 --mode "fast"', "unsupported"),
        ("tern tag db7 --mail ada@example.com", "supported"),
        ("tern tag db7 --mail ops@tern.io", "unsupported"),
    ],
)
def test_code_may_have_the_users_values_and_plain_examples_but_no_new_option(code, verdict):
    asked = "Tag db7 for the last 30 minutes"
    assert check_code(code, Sources(units_of([MANUAL])), asked).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "has_the_crypt"),
    [("A tower ticket is 11.", False), ("A tower ticket is 14, and the crypt is 11.", True)],
)
def test_a_claim_that_names_one_row_keeps_another_that_it_names_in_part(claim, has_the_crypt):
    assert ("Crypt" in Sources(units_of([FARES])).about(claim).text) == has_the_crypt
