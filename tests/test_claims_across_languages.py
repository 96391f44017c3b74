"""How the multilingual judge weighs the wording of a claim, where a fit counts rewording against it."""

from ragtriage.judges.local.odds import Inquiry
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.support import decided
from tests.helpers import finished

SOURCE = "Die alte Mühle am Wehr mahlt seit vielen Jahren den Roggen für das ganze Dorf."


def chance_of(claim):
    inquiry = Inquiry(SOURCE, "", claim, (), (), 0)
    profile = shipped_profiles().multilingual
    profile.weights["claim"] |= {"reworded": -1.0, "translated": 0.0}
    steps = decided([inquiry], 1, "claim", profile)
    [check] = finished(steps, lambda task, premise, hypothesis: [0.5, -3.0])
    return check.chance


def test_words_of_its_own_count_against_a_claim():
    close = chance_of("Die alte Mühle am Wehr mahlt den Roggen für das Dorf.")
    assert chance_of("Die Mühle wird außerdem von zahlreichen Besuchern geschätzt.") < close


def test_sharing_no_word_costs_a_translation_less_than_another_claim():
    translated = chance_of("For years the old mill has been grinding all of the village's rye.")
    assert translated > chance_of("Zahlreiche Besucher schätzen außerdem ihre schöne Lage.")
