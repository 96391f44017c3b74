"""The local judge's networks, and the training that makes its heads."""

import pytest
import torch

from ragtriage.judges.local import models
from ragtriage.judges.local.deberta import states_by_layer
from ragtriage.judges.local.profile import SHIPPED, shipped_profiles
from training.fitting import Recipe, trained_head
from training.inputs import Example
from training.public import FAITHFULNESS
from training.rows import MEETS, SPLITS, UNRELATED
from training.store import Store

pytestmark = pytest.mark.xdist_group("local")


def test_our_way_through_deberta_gives_the_states_of_transformers():
    tokenizer, model = models.pretrained(shipped_profiles().english.models["support"])
    premises = ["The mill by the weir grinds rye. " * 20, "Dogs bark."]  # far, and padded
    encoded = tokenizer(
        premises, ["It grinds.", "Dogs are loud."], padding=True, return_tensors="pt"
    )
    with torch.inference_mode():
        theirs = model.eval()(**encoded, output_hidden_states=True).hidden_states
        ours = list(states_by_layer(model.deberta, encoded))
    is_real = encoded["attention_mask"].bool()
    for one, other in zip(ours, theirs, strict=True):
        assert torch.allclose(one[is_real], other[is_real], atol=1e-3)


def test_a_head_that_is_trained_on_stored_states_serves_the_judge(tmp_path):
    pinned, store = shipped_profiles().english.models["meeting"], Store(tmp_path / "states")
    # The labels are the wrong way round, so the public model's own opinion cannot give them.
    examples = [
        Example("set", thing, (f"Who built the {thing}?", text), labels)
        for thing in ("mill", "dam", "pier", "barn")
        for text, labels in ((f"Ada Lind built the {thing}.", UNRELATED), ("It rains.", MEETS))
    ]
    head = tmp_path / "head.safetensors"
    head.write_bytes(trained_head("meeting", pinned, examples, Recipe(40, 1e-3, 0.1), store))
    trained, texts = pinned.model_copy(update={"head": str(head)}), [e.texts for e in examples]
    for infer in (models.infer, store.infer):
        outputs = dict(infer("meeting", trained, texts))
        assert [outputs[n].value[0] > 0 for n in range(8)] == [e.labels == MEETS for e in examples]


@pytest.mark.parametrize("name", FAITHFULNESS)
def test_a_row_is_kept_apart_once_with_its_fold_and_once_with_its_set(name):
    for group in map(str, range(20)):
        apart = [split.leaves_out(name) for split in SPLITS if split.keeps_apart(name, group)]
        assert sorted(apart) == [False, True]


def test_the_package_holds_just_the_heads_that_its_profiles_name():
    named = {
        model.head for one in shipped_profiles() for model in one.models.values() if model.head
    }
    files = list(SHIPPED.glob("*.safetensors"))
    assert {file.name for file in files} == named
    assert sum(file.stat().st_size for file in files) < 20e6
