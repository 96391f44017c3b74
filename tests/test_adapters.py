"""The adapters of the entailment models: what they learn from, and how the judge uses them."""

import pytest
from safetensors.torch import save_file

from ragtriage.judges.local import models
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.states import states_of
from training import written
from training.adapt import PLANS, lessons_from
from training.adapter import Lesson, trained_adapter
from training.courses import calibrates, is_for_adapters, teaches
from training.documents import document_examples
from training.inputs import Example
from training.rows import MEETS, SUPPORTED, UNMET, lines_of
from training.validate import MEASURES

pytestmark = pytest.mark.xdist_group("local")
GROUPS = list(map(str, range(200)))


def own_odds_of_entailment(pinned, texts):
    def read(model, encoded):
        return [one.opinion[0] for one in states_of("support", pinned, model, encoded)]

    outputs = dict(models.in_batches(pinned, texts, read))
    return [float(outputs[place].value) for place in range(len(texts))]


def test_a_trained_adapter_changes_the_judges_model_and_not_the_taggers(tmp_path):
    published = shipped_profiles().english.models["support"].model_copy(update={"adapter": None})
    texts = [("The mill is red.", "The mill is red."), ("The mill is red.", "The mill is blue.")]
    # The labels are the wrong way round, so the public model's own opinion cannot give them.
    lessons = [
        Lesson("support", *texts[0], (False, True, True), 1.0),
        Lesson("support", *texts[1], (True, False, False), 1.0),
    ]
    tokenizer, model = models.pretrained(published)
    file = tmp_path / "adapter.safetensors"
    save_file(trained_adapter(tokenizer, model.float(), lessons, 30, 2e-3), file)
    same, other = own_odds_of_entailment(published.model_copy(update={"adapter": str(file)}), texts)
    assert same < 0 < other
    same, other = own_odds_of_entailment(published, texts)
    assert other < 0 < same


def test_outputs_that_were_cached_without_an_adapter_are_not_used_with_it():
    pinned = shipped_profiles().english.models["support"]
    assert pinned.cached_as != pinned.model_copy(update={"adapter": None}).cached_as


def test_each_shipped_adapter_has_one_plan():
    profiles = shipped_profiles()
    shipped = {model.adapter for one in profiles for model in one.models.values()} - {None}
    planned = [getattr(profiles, one.language).models[one.model_of] for one in PLANS.values()]
    assert sorted(model.adapter for model in planned) == sorted(shipped)


def test_no_adapter_learns_from_a_set_that_measures_the_judge():
    assert not any(is_for_adapters(one.set, group) for one in MEASURES for group in GROUPS)


def test_a_written_row_teaches_either_an_adapter_or_the_head_that_reads_it():
    of_adapters = {group for group in GROUPS if is_for_adapters(written.LOGS, group)}
    of_the_head = {group for group in GROUPS if teaches("english", "support", written.LOGS, group)}
    assert of_the_head == set(GROUPS) - of_adapters
    assert 0 < len(of_the_head) < len(of_adapters)


@pytest.mark.parametrize("task", ["support", "meeting"])
def test_no_coefficient_is_fitted_on_a_row_that_an_adapter_saw(task):
    fitted = [group for group in GROUPS if calibrates("english", task, written.LOGS, group)]
    assert fitted
    assert not any(is_for_adapters(written.LOGS, group) for group in fitted)


def test_a_need_stands_in_the_place_of_a_claim_and_the_rarer_label_weighs_more():
    examples = [
        Example("set", "group", ("Who built it?", text), labels)
        for text, labels in (("Ada did.", MEETS), *[("It rains.", UNMET)] * 4)
    ]
    good, bad, *_ = lessons_from(examples, "meeting", shipped_profiles().english)
    assert good == Lesson("meeting", "Ada did.", "Who built it?", (True, False, False), 2.0)
    assert bad == Lesson("meeting", "It rains.", "Who built it?", (False, True, True), 0.5)


def test_each_claim_of_a_document_is_supported_just_where_its_premise_has_what_it_rests_on():
    files = ("documents.jsonl", "foreign-documents.jsonl")
    lines = [line for file in files for line in lines_of(written.EXAMPLES / file)]
    claims = [(line["source"], claim) for line in lines for claim in line["claims"]]
    examples = list(document_examples())
    assert len(examples) == 4 * len(claims) > 0
    for place, (source, claim) in enumerate(claims):
        for example in examples[4 * place : 4 * place + 4]:
            premise, text = example.texts
            is_the_right_one = text == claim["right"]
            needed = [source[key] for key in claim["rests_on"]]
            grounds = needed if is_the_right_one else claim["mend"][1:]
            assert all(one in premise for one in grounds) == (example.labels == SUPPORTED)
