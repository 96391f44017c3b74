"""Real LangChain, LlamaIndex and Haystack systems: frozen as they are, and read from their traces."""

import json
import sys

import pytest

from ragtriage.cli.main import dispatch
from ragtriage.samples.reading.loading import load_samples
from ragtriage.samples.table import from_frame
from tests.helpers import shell
from tests.slow import frameworks
from tests.test_readers import DATASET

pytestmark = pytest.mark.xdist_group("frameworks")
EXPECTED = [
    (question, answer, tuple(frameworks.PAGES[id] for id in ids), ids)
    for (question, answer), ids in zip(
        frameworks.ANSWERS.items(), [("tip", "vans"), ("plots", "water")], strict=True
    )
]


def read(path):
    return list(from_frame(load_samples(path, DATASET)[0]))


def said(samples):
    return [(one.question, one.answer, one.contexts, one.context_ids) for one in samples]


def frozen(name, folder):
    (folder / "golden.json").write_text(json.dumps({"question": list(frameworks.ANSWERS)}))
    system = ["generator=python", f"generator.function={frameworks.__name__}:the_{name}"]
    dispatch(["freeze", str(folder / "golden.json"), "--out", str(folder / "s.parquet"), *system])
    return read(folder / "s.parquet")


@pytest.mark.parametrize(
    ("name", "tokens"),
    [
        ("langchain", 40),
        ("langchain_text", 40),
        ("langchain_message", 40),
        ("langchain_qa", 40),
        ("langchain_function", None),
        ("langchain_stream", None),
        ("llamaindex", None),
        ("llamaindex_stream", None),
        ("haystack", 40),
        ("haystack_function", 40),
    ],
)
def test_a_system_is_frozen_as_it_is(name, tokens, tmp_path):
    samples = frozen(name, tmp_path)
    assert [one.generation_error for one in samples] == [None, None]
    assert said(samples) == EXPECTED
    assert [one.generation_prompt_tokens for one in samples] == [tokens] * 2


@pytest.mark.parametrize(("name", "systems"), [("langchain", 6), ("llamaindex", 2)])
def test_its_traces_give_the_same_samples(name, systems, tmp_path):
    shell([sys.executable, frameworks.__file__, name, "spans.json"], tmp_path)
    samples = frozen(name, tmp_path)
    traced = read(tmp_path / "spans.json")
    assert said(traced) == said(samples) * systems
    assert {one.generation_prompt_tokens for one in traced} == {samples[0].generation_prompt_tokens}
    assert all(
        one.generation_seconds > 0 and len(one.trace_id) == 32 and not one.history for one in traced
    )
    from_the_console = read(tmp_path / "spans.console.json")
    assert [one.id for one in from_the_console] == [one.id for one in traced]
    assert said(from_the_console) == said(traced)


def test_ragtriage_imports_none_of_them(tmp_path):
    code = "import sys, ragtriage.generators.freeze; print(*sys.modules)"
    loaded = {
        name.partition(".")[0]
        for name in shell([sys.executable, "-c", code], tmp_path).stdout.split()
    }
    assert not loaded & {"langchain_core", "llama_index", "haystack", "opentelemetry"}
