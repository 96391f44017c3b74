"""The example system, broken in five ways, under the real local judge."""

import json
import runpy

import pytest

from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from tests.helpers import ROOT

pytestmark = pytest.mark.xdist_group("regressions")
EXAMPLE = ROOT / "examples/library"
UNANSWERABLE = ["Where can I park my car?", "Who is the head librarian?", "Is there a café?"]
REFUSAL = "I cannot find that in the documents."
answer = runpy.run_path(EXAMPLE / "rag.py")["answer"]


def invents(question):
    reply = answer(question)
    made_up = "The town council arranges that on Mondays, for a fee of 9 euros."
    return reply | {"answer": made_up} if reply["answer"] == REFUSAL else reply


def declines(question):
    return answer(question) | {"answer": REFUSAL}


def crashes(question):
    if [row["question"] for row in golden()].index(question) % 5 == 0:
        raise TimeoutError("the model is busy")
    return answer(question)


def has_no_retriever(question):
    return {"answer": REFUSAL, "contexts": []}


def golden():
    rows = map(json.loads, (EXAMPLE / "golden.jsonl").read_text().splitlines())
    return [*rows, *({"question": question, "answerable": False} for question in UNANSWERABLE)]


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")

    def score(system, rows, name, *options):
        questions, samples = folder / f"{name}.json", str(folder / f"{name}.parquet")
        questions.write_text(json.dumps(rows))
        function = f"generator.function={__name__}:{system}"
        dispatch(["freeze", str(questions), "--out", samples, "generator=python", function])
        dispatch(["agentic", samples, "--out", str(folder / name), f"cache.dir={folder}", *options])
        return str(folder / name)

    def gated(system, rows=None):
        run, summary = score(system, rows or golden(), "now"), folder / "summary.md"
        code = dispatch(["gate", run, "--baseline", baseline, "--summary", str(summary)])
        return code, summary.read_text().replace("\\", "")

    baseline = str(folder / "baseline.json")
    runs = [score("answer", golden(), "a"), score("answer", golden(), "b", "--no-cache")]
    dispatch(["baseline", *runs, "--out", baseline])
    return gated


def test_the_unchanged_system_passes(gate):
    assert gate("answer")[0] == 0


@pytest.mark.parametrize(
    ("system", "said"),
    [
        ("invents", "invents what the chunks do not say (unsupported); 3 of them used to decline"),
        ("declines", "declines although the answer was there (over_refusal)"),
        ("crashes", "was never given, as the system crashed (crashed)"),
        ("has_no_retriever", "as the retriever missed what it needed (retrieval_miss)"),
    ],
)
def test_the_gate_stops_a_regression_and_says_first_which_it_is(gate, system, said):
    code, summary = gate(system)
    assert code == 1
    assert said in next(line for line in summary.splitlines() if line.startswith("- "))


def test_half_of_the_questions_are_refused(gate):
    with pytest.raises(UserError, match=r"only 10 of the baseline's 19 items.*9 removed"):
        gate("answer", golden()[::2])
