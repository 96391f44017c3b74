"""Reports quote a figure only for the judge that it was measured on."""

import json

from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.setup import MEASURED
from training.record import renewed

RECORD = json.loads(MEASURED.read_bytes())
FAITHFULNESS = [one for one in RECORD["measured"] if one["metric"] == "strict_faithfulness"]


def with_another_bias(language, decision):
    shipped = shipped_profiles()
    getattr(shipped, language).weights[decision]["bias"] += 1
    return shipped


def test_the_figures_are_those_of_the_shipped_judge():
    assert renewed(RECORD, RECORD["measured"], shipped_profiles()) == RECORD


def test_english_figures_outlast_a_change_to_the_other_judge():
    versions = renewed(RECORD, [], with_another_bias("multilingual", "claim"))["versions"]
    changed = {kind for kind in versions if versions[kind] != RECORD["versions"][kind]}
    assert changed == {"claims", "citations"}


def test_a_changed_judge_is_not_vouched_for_until_it_is_measured():
    changed = with_another_bias("english", "claim")
    assert renewed(RECORD, [], changed) == RECORD
    versions = renewed(RECORD, FAITHFULNESS, changed)["versions"]
    assert versions["claims"] != RECORD["versions"]["claims"]
    assert versions["citations"] == RECORD["versions"]["citations"]


def test_measuring_one_language_does_not_vouch_for_a_change_in_the_other():
    foreign = [one for one in RECORD["measured"] if one["set"] == "nomiracl"]
    found = renewed(RECORD, foreign, with_another_bias("english", "passage"))
    assert found["versions"] == RECORD["versions"]
