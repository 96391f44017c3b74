"""The local judge's networks, and the training that makes its heads."""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

from ragtriage.judges.cache import Cache
from ragtriage.judges.local import models
from ragtriage.judges.local.deberta import states_by_layer
from ragtriage.judges.local.int8 import in_int8
from ragtriage.judges.local.passages import Need, as_passage, in_text
from ragtriage.judges.local.profile import SHIPPED, shipped_profiles
from ragtriage.judges.local.retrieval import chance_that_one_meets, coverage
from ragtriage.judges.local.steps import Runner
from ragtriage.text.units import units
from tests.helpers import finished
from training.courses import COURSES, Course
from training.fitting import trained_head
from training.inputs import Example, need_in_doubt, passage_examples
from training.parts import PARTS, WHOLE
from training.public import FAITHFULNESS
from training.rows import MEETS, SPLITS, UNMET, UNRELATED, Row, Split
from training.store import Store
from training.train import ship
from training.workshop import Workshop

pytestmark = pytest.mark.xdist_group("local")


@pytest.mark.parametrize("depth", [12, 8])
def test_our_way_through_deberta_gives_the_states_of_transformers(depth):
    tokenizer, model = models.pretrained(shipped_profiles().english.models["support"])
    premises = ["The mill by the weir grinds rye. " * 20, "Dogs bark."]  # far, and padded
    encoded = tokenizer(
        premises, ["It grinds.", "Dogs are loud."], padding=True, return_tensors="pt"
    )
    is_real, is_read = encoded["attention_mask"].bool(), encoded["token_type_ids"].bool()
    with torch.inference_mode():
        theirs = model.float().eval()(**encoded, output_hidden_states=True).hidden_states
        ours = list(states_by_layer(model.deberta, encoded, is_read, depth))
    assert is_read.any()
    compared = [*[is_real] * depth, is_read]
    for one, other, tokens in zip(ours, theirs[: depth + 1], compared, strict=True):
        assert torch.allclose(one[tokens], other[tokens], atol=1e-3)


def test_int8_keeps_a_product_beside_huge_numbers_and_whatever_else_is_in_the_batch():
    torch.manual_seed(0)
    encoder = torch.nn.Sequential(torch.nn.Linear(256, 64))
    encoder[0].weight.data[:, 7] = 0
    states = torch.randn(2, 5, 256)
    states[..., 7] = 100  # rounding on this number's scale would lose a quarter of the others
    states[1] *= 1000
    states[1, 0] = 0
    with torch.inference_mode():
        exact = encoder(states)
        in_int8(SimpleNamespace(base_model=SimpleNamespace(encoder=encoder)))
        rounded, alone = encoder(states), encoder(states[:1])
    errors = (rounded - exact).norm(dim=-1) / exact.norm(dim=-1)
    assert 0 < errors.max() < 0.1
    assert torch.allclose(alone, rounded[:1], atol=1e-4)


def test_int8_does_not_overflow_on_a_cpu_that_adds_in_16_bits():
    """Once rotated, every weight and every input is the largest that there can be."""
    script = """
import torch
torch.cpu._is_vnni_supported = lambda: False
from ragtriage.judges.local.int8 import _Linear
exact, states = torch.nn.Linear(256, 64), torch.zeros(16, 256)
exact.weight.data[:] = exact.bias.data[:] = 0
exact.weight.data[:, ::32] = states[:, ::32] = 1
print(float(_Linear(exact)(states).mean()))
"""
    avx2 = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=avx2)
    assert float(printed) == pytest.approx(8, abs=0.1)


def test_this_machines_fastest_numbers_give_the_log_odds_of_float32():
    pinned = shipped_profiles().english.models["support"]
    premise = "The mill by the weir grinds rye on weekdays. Ada Lind built it in 1902."
    claims = ("Rye is ground at the mill.", "The mill grinds on Sundays.", "Ada Lind was a baker.")
    fast, exact = (
        dict(models.infer("support", one, [(premise, claim) for claim in claims]))
        for one in (pinned, pinned.model_copy(update={"may_be_rounded": False}))
    )
    for place in range(len(claims)):
        assert fast[place].value[0] == pytest.approx(exact[place].value[0], abs=0.4)


def test_a_text_has_one_output_whatever_is_read_with_it():
    pinned = shipped_profiles().english.models["meeting"]
    texts = [("Who built the mill?", "Ada built it. " + "It rains. " * n) for n in range(12)]
    together = dict(models.infer("meeting", pinned, texts))
    for place, pair in enumerate(texts):
        [(_, alone)] = models.infer("meeting", pinned, [pair])
        assert alone.value == together[place].value


def test_a_head_that_is_trained_on_stored_states_serves_the_judge(tmp_path):
    pinned, store = shipped_profiles().english.models["meeting"], Store(tmp_path / "states")
    # The labels are the wrong way round, so the public model's own opinion cannot give them.
    examples = [
        Example("set", thing, (f"Who built the {thing}?", text), labels)
        for thing in ("mill", "dam", "pier", "barn")
        for text, labels in ((f"Ada Lind built the {thing}.", UNRELATED), ("It rains.", MEETS))
    ]
    head = tmp_path / "head.safetensors"
    store.fill("meeting", pinned, [example.texts for example in examples])
    head.write_bytes(trained_head("meeting", pinned, examples, Course(epochs=40), store))
    trained, texts = pinned.model_copy(update={"head": str(head)}), [e.texts for e in examples]
    for infer in (models.infer, store.infer):
        outputs = dict(infer("meeting", trained, texts))
        assert [outputs[n].value[0] > 0 for n in range(8)] == [e.labels == MEETS for e in examples]


@pytest.mark.parametrize("name", FAITHFULNESS)
def test_a_row_is_kept_apart_once_with_its_fold_and_once_with_its_set(name):
    for group in map(str, range(20)):
        apart = [split.leaves_out(name) for split in SPLITS if split.keeps_apart(name, group)]
        assert sorted(apart) == [False, True]


def test_the_package_holds_just_the_weights_that_its_profiles_name():
    pinned = [model for profile in shipped_profiles() for model in profile.models.values()]
    named = {file for model in pinned for file in model.own_files}
    files = list(SHIPPED.glob("*.safetensors"))
    assert {file.name for file in files} == named
    assert sum(file.stat().st_size for file in files) < 20e6


def test_one_part_is_trained_and_the_other_stays_as_it_is_shipped(tmp_path):
    workshop, shipped = Workshop(tmp_path, tmp_path, 1, PARTS["needs"]), shipped_profiles().english
    assert (set(WHOLE.tasks), set(WHOLE.decisions)) == (
        {task for task, model in shipped.models.items() if model.head},
        set(shipped.weights),
    )
    for split in (Split(), SPLITS[0]):
        (tmp_path / split.name).mkdir()
        for task in WHOLE.tasks:
            (tmp_path / split.name / f"english-{task}-0.safetensors").touch()
    found = workshop.profile("english", SPLITS[0], WHOLE.tasks)
    changed = {task for task, model in found.models.items() if model != shipped.models[task]}
    assert changed == {"asking", "lists", "meeting", "rereading"}


@pytest.mark.parametrize(
    ("small", "asked", "meets"),
    [(5.0, ["meeting"], 5), (-5.0, ["meeting"], -5), (-1.0, ["meeting", "rereading"], 1)],
)
def test_the_larger_model_reads_only_what_the_small_one_doubts(small, asked, meets):
    english = shipped_profiles().english
    steps = in_text(Need("Who built it?"), units("Ada built it."), as_passage, "passage", english)
    replies, tasks = {"meeting": [small, 0.0, 0.0], "rereading": [3.0, 0.0]}, []

    def output(task, *texts):
        tasks.append(task)
        return replies[task]

    assert finished(steps, output).features["meets"] == meets
    assert tasks == asked


def test_the_first_opinion_stands_if_the_text_is_too_long_for_the_larger_model(tmp_path):
    def infer(task, pinned, inputs):
        yield 0, models.Output([1.0, 0.0, 0.0], 0.0, 0) if task == "meeting" else models.TooLong()

    english = shipped_profiles().english
    steps = in_text(Need("Who?"), units("Ada built it."), as_passage, "passage", english)
    [(found, _)] = Runner(english, Cache(tmp_path), infer=infer).run([steps])
    assert found.features["meets"] == 1


@pytest.mark.parametrize(("small", "is_taught"), [(1.0, True), (-1.0, True), (5.0, False)])
def test_the_larger_model_is_taught_just_what_the_judge_would_give_it(small, is_taught):
    need, sentences, english = Need("Who?"), units("Ada built it."), shipped_profiles().english
    given = []

    def output(task, *texts):
        given.extend([texts] * (task == "rereading"))
        return [small, 0.0, 0.0] if task == "meeting" else [0.0, 0.0]

    finished(in_text(need, sentences, as_passage, "passage", english), output)
    example = Example("set", "group", as_passage(need, sentences), MEETS)
    assert [one.texts for one in finished(need_in_doubt(example, english), output)] == given
    assert bool(given) == is_taught


@pytest.mark.parametrize(("best", "reread"), [(5.0, ["Rain"]), (1.2, ["Ada", "Fog", "Rain"])])
def test_once_a_chunk_covers_the_need_only_a_deep_doubt_about_another_is_reread(best, reread):
    small, given = {"Fog": 1.0, "Ada": best, "Rain": 0.1, "Snow": -5.0}, []
    steps = coverage(Need("Who?"), [f"{word} came." for word in small], shipped_profiles().english)

    def output(task, first, second):
        if task == "meeting":
            return [small[second.split()[1]], 0.0, 0.0]
        given.append(first.split()[1])
        return [small[given[-1]], 0.0]

    chances = finished(steps, output).chances
    assert given == reread
    assert sorted(range(4), key=chances.__getitem__) == [3, 2, 0, 1]


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ([0.6], 0.6),
        ([0.6, 0.01, 0.02], 0.6),  # chunks on other things cost nothing
        ([0.6, 0.2, 0.2], 0.4),  # odds of 3/2, 1/4 and 1/4
        ([0.03, 0.05], 0.05),
        ([1.0, 0.2], 1.0),
    ],
)
def test_a_weak_best_chunk_among_near_misses_does_not_cover_the_question(chances, expected):
    assert chance_that_one_meets(chances) == pytest.approx(expected, abs=1e-4)


def test_a_multilingual_fold_borrows_the_english_head_of_the_same_fold(tmp_path):
    (folder := tmp_path / SPLITS[0].name).mkdir()
    for language, task in COURSES:
        (folder / f"{language}-{task}-0.safetensors").touch()
    part = PARTS["support"]
    found = Workshop(tmp_path, tmp_path, 1, part).profile("multilingual", SPLITS[0], part.tasks)
    assert found.models["rechecking"].head == str(folder / "english-rechecking-0.safetensors")
    assert found.models["support"].head == str(folder / "multilingual-support-0.safetensors")


def test_shipping_a_judge_unchanged_leaves_its_file_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr("training.train.SHIPPED", shutil.copytree(SHIPPED, tmp_path / "trained"))
    ship("multilingual", shipped_profiles().multilingual)
    written = (tmp_path / "trained" / "multilingual.json").read_text()
    assert written == (SHIPPED / "multilingual.json").read_text()
    assert "english-" not in written


def test_one_judge_is_measured_and_the_other_keeps_its_figures(tmp_path):
    workshop = Workshop(tmp_path, tmp_path, 1, PARTS["needs"], ("multilingual",))
    assert workshop.measures("nomiracl", "retrieval_coverage")
    assert not workshop.measures("clapnq", "retrieval_coverage")
    assert not workshop.measures("nomiracl", "strict_faithfulness")


@pytest.mark.parametrize(
    ("labels", "chunk_labels", "expected"),
    [
        (MEETS, None, {"0": MEETS}),
        (UNMET, None, dict.fromkeys("0123", UNMET)),
        (
            MEETS,
            (UNMET, (), MEETS, UNMET, UNMET, MEETS),
            {"0": UNMET, "2": MEETS, "3": UNMET, "5": MEETS},
        ),
    ],
)
def test_a_row_teaches_by_its_good_chunks_and_its_hardest_bad_ones(labels, chunk_labels, expected):
    row = Row("set", "group", "Who?", labels, contexts=tuple("012345"), chunk_labels=chunk_labels)
    steps = passage_examples(row, shipped_profiles().multilingual)
    examples = finished(steps, lambda task, need, text: [0.0, 0.0, -int(text[-1])])
    assert {one.texts[1][-1]: one.labels for one in examples} == expected


@pytest.mark.parametrize(("others", "is_covered"), [(0, True), (6, False)])
def test_chunks_read_together_contend_with_those_left_out(others, is_covered):
    chunks = ["Ada built a mill.", "The mill is by the weir.", *["Rain fell."] * others]
    profile = shipped_profiles().multilingual
    profile.weights["passage"] = {"meets": 1.0}  # so that a new training cannot move the outcome
    steps = coverage(Need("Who built the weir mill?"), chunks, profile)

    def output(task, *texts):
        text = texts[task == "meeting"]
        meets = 0.8 if "Ada" in text and "weir" in text else -1.0
        return [meets, 0.0, 0.0] if task == "meeting" else [meets, 0.0]

    assert (finished(steps, output).chance >= 0.5) == is_covered
