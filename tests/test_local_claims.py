"""Which model reads which claim, and how a yes or a no is settled. The models' outputs are scripted."""

import pytest

from ragtriage.judges.kinds.claims import ClaimsQuestion
from ragtriage.judges.local.claims import judge_claims
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.statements import statements
from tests.helpers import finished
from training.inputs import support_examples, verdict_examples
from training.rows import ABSENT, CONTRADICTED, SUPPORTED, UNSUPPORTED, Row

ENGLISH, MULTILINGUAL = shipped_profiles()
QUESTION = "Is the mill open on Sundays?"
SOURCE = "The mill by the weir admits visitors on weekdays only."
SHUT = "You will find the mill shut at the weekend."
TOURS = "Guides show visitors round the mill on every weekday."
SURE, DOUBTFUL, WRONG = [5.0, -5.0], [-0.5, -3.0], [-5.0, -3.0]
YES, NO, NEITHER = [5.0, -6.0], [-6.0, 5.0], [-1.5, -1.5]


class Models:
    def __init__(self, support, rechecking=None, concluding=None):
        self.support, self.replies = support, {"rechecking": rechecking, "concluding": concluding}
        self.read = {"rechecking": [], "concluding": []}

    def __call__(self, task, *texts):
        if task == "roles":
            return [[0, {"Yes.": "yes", "No.": "no"}.get(texts[0], "claim"), 1.0]]
        if task == "embedding":
            return [1.0]
        if task == "support":
            return self.support[texts[1]]
        self.read[task].append(texts)
        return self.replies[task]


def verdicts_on(answer, models, is_a_reference=False, question=QUESTION, profile=ENGLISH):
    asked = ClaimsQuestion(question, answer, (SOURCE,), is_a_reference)
    return [claim.verdict for claim in finished(judge_claims(asked, profile), models).claims]


@pytest.mark.parametrize(("recheck", "is_supported"), [(4.0, True), (-4.0, False)])
def test_the_larger_model_settles_just_the_claim_that_is_in_doubt(recheck, is_supported):
    models = Models({SHUT: DOUBTFUL, TOURS: SURE}, rechecking=[recheck, -5.0])
    shut, tours = verdicts_on(f"{SHUT} {TOURS}", models)
    assert (shut == "supported", tours) == (is_supported, "supported")
    assert models.read["rechecking"] == [(SOURCE, SHUT)]


@pytest.mark.parametrize(
    ("beside", "is_a_reference"),
    [(WRONG, False), (SURE, True)],
    ids=["beside a sure failure", "in a reference"],
)
def test_where_a_claim_in_doubt_is_not_read_again(beside, is_a_reference):
    models = Models({SHUT: DOUBTFUL, TOURS: beside}, rechecking=[4.0, -5.0])
    assert len(verdicts_on(f"{SHUT} {TOURS}", models, is_a_reference)) == 2
    assert not models.read["rechecking"]


@pytest.mark.parametrize(
    ("said", "found", "expected"),
    [
        ("Yes.", YES, "supported"),
        ("Yes.", NO, "unsupported"),
        ("Yes.", NEITHER, "unverifiable"),
        ("No.", YES, "unsupported"),
        ("No.", NO, "supported"),
        ("No.", NEITHER, "unverifiable"),
    ],
)
def test_one_reading_of_the_question_settles_a_yes_and_a_no(said, found, expected):
    models = Models({SHUT: SURE}, concluding=found)
    assert verdicts_on(f"{said} {SHUT}", models) == [expected, "supported"]
    assert models.read["concluding"] == [(f"{SOURCE} {SHUT}", f"{QUESTION} Yes")]


@pytest.mark.parametrize(
    ("first", "larger", "expected"),
    [
        (NEITHER, NO, "unsupported"),
        (NEITHER, YES, "supported"),
        (NO, [2.0, -3.0], "unverifiable"),
        (YES, None, "supported"),
        (NO, None, "unsupported"),
    ],
)
def test_outside_english_both_models_settle_a_yes_or_the_first_if_the_text_is_too_long(
    first, larger, expected
):
    models = Models({SHUT: SURE, f"{QUESTION} Yes": first}, concluding=larger)
    assert verdicts_on(f"Yes. {SHUT}", models, profile=MULTILINGUAL) == [expected, "supported"]


@pytest.mark.parametrize(
    ("answer", "asked"),
    [
        (f"No. {SHUT} Yes. {TOURS}", [QUESTION, "Are there guides?"]),
        (f"{SHUT} Yes. {TOURS}", ["Are there guides?"]),
        (f"Yes. {TOURS} No. {SHUT}", ["Are there guides?", QUESTION]),
        (f"No. {TOURS}", [QUESTION]),
    ],
)
def test_each_yes_or_no_is_held_to_its_own_question(answer, asked):
    models = Models({SHUT: SURE, TOURS: SURE}, concluding=NEITHER)
    verdicts_on(answer, models, question=f"{QUESTION} Are there guides?")
    assert [texts[1] for texts in models.read["concluding"]] == [f"{one} Yes" for one in asked]


@pytest.mark.parametrize(
    ("headers", "read"),
    [("Item | Detail", "Entry: weekdays"), ("Item | Free on", "Item: Entry; Free on: weekdays")],
)
def test_a_name_and_its_value_are_read_without_headers_that_only_lay_them_out(headers, read):
    table = f"| {headers} |\n|---|---|\n| Entry | weekdays |"
    assert verdicts_on(table, Models({read: SURE})) == ["supported"]


def test_a_label_of_one_word_is_judged_with_its_items_and_not_alone():
    models = Models({})
    label, item = finished(statements("**Limits**\n- Weekdays"), models)
    assert (label.role, item.text) == ("frame", "Limits: Weekdays")


def test_beside_grounds_a_yes_is_refuted_only_beyond_doubt():
    models = Models({SHUT: SURE}, concluding=[-1.5, 1.5])
    assert verdicts_on(f"Yes. {SHUT}", models) == ["unverifiable", "supported"]
    assert verdicts_on("Yes.", models) == ["unsupported"]


def test_a_claim_that_is_not_supported_is_no_ground_for_a_yes():
    models = Models({SHUT: SURE, TOURS: WRONG}, concluding=NEITHER)
    verdicts_on(f"Yes. {TOURS} {SHUT}", models)
    assert models.read["concluding"] == [(f"{SOURCE} {SHUT}", f"{QUESTION} Yes")]


def test_a_bare_yes_that_the_sources_leave_open_is_unsupported():
    assert verdicts_on("Yes.", Models({}, concluding=NEITHER)) == ["unsupported"]


@pytest.mark.parametrize(
    ("said", "labels", "of_a_yes"),
    [
        ("Yes.", CONTRADICTED, CONTRADICTED),
        ("No.", SUPPORTED, CONTRADICTED),
        ("No.", ABSENT, ABSENT),
        ("No.", UNSUPPORTED, ABSENT + SUPPORTED),
    ],
)
def test_a_verdict_is_taught_as_a_yes_and_to_its_own_head_alone(said, labels, of_a_yes):
    row = Row("set", "group", QUESTION, labels, f"{said} {SHUT}", (SOURCE,), spans=[(0, 2)])
    [verdict] = finished(verdict_examples(row, ENGLISH), Models({}))
    [claim] = finished(support_examples(row, ENGLISH), Models({}))
    assert (verdict.texts, verdict.labels) == ((f"{SOURCE} {SHUT}", f"{QUESTION} Yes"), of_a_yes)
    assert (claim.texts, claim.labels) == ((SOURCE, SHUT), SUPPORTED)


@pytest.mark.parametrize(
    ("text", "tagged", "expected"),
    [
        ("No, it can't go by post.", [(0, "no"), (13, "claim")], ["No", "it can't go by post."]),
        ("Yes it goes by post.", [(0, "yes"), (4, "claim")], ["Yes", "it goes by post."]),
        ("Good, don't post it.", [(0, "chat"), (10, "claim")], ["Good", "don't post it."]),
        ("Well, 7.2 kg is fine.", [(0, "chat"), (8, "claim")], ["Well", "7.2 kg is fine."]),
        ("Sadly, no.", [(0, "claim"), (7, "no")], ["no."]),
    ],
)
def test_where_a_sentence_is_cut_when_the_tagger_is_a_little_off(text, tagged, expected):
    parts = finished(statements(text), lambda *_: [[*stretch, 1.0] for stretch in tagged])
    assert [part.text for part in parts] == expected


def test_short_replies_to_several_questions_are_each_read_after_their_own():
    models = Models(
        {"When is it open? On weekdays.": SURE, "Where is it? By the weir.": SURE}, SURE
    )
    found = verdicts_on(
        "On weekdays. By the weir.", models, question="When is it open? Where is it?"
    )
    assert found == ["supported", "supported"]
