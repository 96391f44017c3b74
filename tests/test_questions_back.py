"""When an answer asks the user something."""

import pytest

from ragtriage.judges.local.statements import Statement, asks
from ragtriage.text.units import units


@pytest.mark.parametrize(
    ("text", "roles", "expected"),
    [
        ("You can change:\n- Your address.", ["claim", "asks"], False),
        ("You can change it.\n- Which address?", ["claim", "asks"], True),
        ("You can change it. Name the address.", ["claim", "asks"], True),
        ("I need more:\n- Your address.", ["frame", "asks"], True),
        ("You can change it.", ["claim"], False),
    ],
)
def test_a_bare_item_among_claims_is_no_question_back(text, roles, expected):
    parts = [
        Statement(unit, unit.text, role) for unit, role in zip(units(text), roles, strict=True)
    ]
    assert asks(parts) == expected
