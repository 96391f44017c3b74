"""How the local judge settles a yes or a no, given what its model says."""

import pytest

from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.local.claims import Reading
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.statements import Statement, asks
from ragtriage.text.spans import Span
from ragtriage.text.units import units
from tests.helpers import finished

QUESTION = "Can I pay by card?"
RESTATED = "You can pay by card."
ASIDE = "The shop opens at nine."
SURE, SILENT, AGAINST, FIRMLY_AGAINST = [5.0, -5.0], [-0.5, -3.0], [-1.0, 1.5], [-5.0, 5.0]


def verdict_on_a_yes(grounds, by_the_sources, by_the_grounds=SILENT, is_grounded=True):
    """The outputs are the log-odds of support and of contradiction."""
    parts = [Statement(Span(0, 4, "Yes,"), "Yes", "yes")]
    parts += [Statement(Span(5, 9, text), text, "claim") for text in grounds]
    sources = ("Cards are welcome at every till.",)
    asked = ClaimsQuestion(QUESTION, "Yes", sources)
    steps = Reading(asked, parts, [], shipped_profiles().english).check(parts[0])

    def output(task, premise, hypothesis):
        if hypothesis in grounds:
            return SURE if is_grounded else FIRMLY_AGAINST
        return by_the_grounds if premise in grounds else by_the_sources

    return finished(steps, output).verdict


def test_beside_grounds_a_conclusion_is_refuted_only_beyond_doubt():
    assert verdict_on_a_yes([ASIDE], AGAINST) == "unverifiable"
    assert verdict_on_a_yes([ASIDE], FIRMLY_AGAINST) == "unsupported"
    assert verdict_on_a_yes([], AGAINST) == "unsupported"


def test_a_yes_stands_with_the_supported_claim_that_spells_it_out():
    assert verdict_on_a_yes([RESTATED], SILENT, SURE) == "supported"


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param(([ASIDE], SILENT, SURE), id="the claim is about something else"),
        pytest.param(([RESTATED], SILENT, SURE, False), id="the claim is unsupported"),
        pytest.param(([RESTATED], SILENT, FIRMLY_AGAINST), id="the claim means no"),
        pytest.param(([RESTATED], AGAINST, SURE), id="the sources lean to no"),
    ],
)
def test_no_other_claim_settles_a_yes(arguments):
    assert verdict_on_a_yes(*arguments) == "unverifiable"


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
