"""The rank metrics from `reference_contexts`."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ragtriage
from ragtriage.metrics.overlap import shares_added
from tests.helpers import sample, score

METRICS = ["precision_at_k", "recall_at_k", "mrr", "ndcg_at_k"]
PASSAGE = "The Tessel Dam was finished in 1962. Marta Oyelaran designed its two spillways."
BEFORE, AFTER = "Walnuts ripen during autumn in the valley. ", " Ferries leave Tilbrook hourly."
CHINESE = "图书馆工作日九点开门，晚上八点关门。周六下午两点闭馆，周日不开放。"
THAI = "ห้องสมุดเปิดเวลาเก้าโมงเช้าในวันธรรมดาและปิดเวลาสองทุ่ม"
MARKED = (
    "1. Open the **billing** page in [your account](https://x.example/a).\n2. Press `Cancel plan`."
)


def ranked(chunks, passages=(PASSAGE,), **fields):
    item = sample(contexts=chunks, reference_contexts=tuple(passages), **fields)
    rows, _ = score([item], METRICS)
    return [rows["a", metric]["score"] for metric in METRICS]


@pytest.mark.parametrize(
    ("passage", "chunks"),
    [
        (PASSAGE, [BEFORE * 30 + PASSAGE + AFTER * 30]),
        (PASSAGE, [PASSAGE.replace(" ", " \n").upper()]),
        (PASSAGE, [PASSAGE.replace("finished", "ﬁn-\nished")]),
        (PASSAGE, [BEFORE + PASSAGE[:50], PASSAGE[30:] + AFTER]),
        (PASSAGE, [PASSAGE[:25], PASSAGE[25:55], PASSAGE[55:]]),
        (PASSAGE, [f"file: dams.md\npage: 2\n\n{part}" for part in (PASSAGE[:50], PASSAGE[50:])]),
        (PASSAGE, [PASSAGE.replace("Tessel Dam", "<a href='d'>Tessel</a> *Dam*")]),
        (MARKED, ["Open the billing page in your account.\nPress Cancel plan."]),
        (MARKED, [" ".join(MARKED.split())]),
        ("Open the billing page in your account. Press Cancel plan.", [MARKED]),
        ("| Plus | $25 |", ["Plan Price\nBasic $10\nPlus $25"]),
        (CHINESE, ["欢迎。" + CHINESE[:12], CHINESE[12:24], CHINESE[24:] + "谢谢。"]),
        (THAI, [THAI[:30], THAI[30:]]),
    ],
)
def test_a_passage_is_found_however_it_was_cut_and_laid_out(passage, chunks):
    assert ranked(chunks, [passage]) == [len(chunks) / 5, 1, 1, 1]


@pytest.mark.parametrize(
    ("passage", "chunk"),
    [
        (PASSAGE, "The Tessel Dam was finished in 1926. Omar Lind designed its two spillways."),
        (PASSAGE, BEFORE + "The Tessel"),
        (PASSAGE, ""),
        ("The Plus plan costs 25 euros a month.", "The Basic plan costs 25 euros a month."),
        (CHINESE, "游泳馆工作日七点开门，晚上十点关门。"),
    ],
)
def test_a_chunk_that_is_merely_alike_does_not_count(passage, chunk):
    assert ranked([chunk], [passage]) == [0, 0, 0, 0]


@given(st.integers(40, 200), st.integers(0, 20))
def test_any_chunking_that_is_all_retrieved_holds_most_of_the_passage(size, overlap):
    text = BEFORE + PASSAGE + AFTER
    chunks = [text[start : start + size + overlap] for start in range(0, len(text), size)]
    assert sum(added for _, added in shares_added(PASSAGE, chunks)) >= 0.8


def test_ranks_repeats_and_parts():
    other = "Story hour for children takes place every Wednesday."
    found = ranked([BEFORE, PASSAGE, PASSAGE], [PASSAGE, other])
    second = 1 / math.log2(3)
    assert found == pytest.approx([2 / 5, 1 / 2, 1 / 2, second / (1 + second)])
    assert ranked([f"{PASSAGE} {other}"], [PASSAGE, other]) == [1 / 5, 1, 1, 1]
    assert ranked([PASSAGE[:36]])[1] == pytest.approx(29 / 65)
    assert ranked([BEFORE] * 5 + [PASSAGE]) == [0, 0, 1 / 6, 0]
    assert ranked([]) == [0, 0, 0, 0]
    assert ranked([PASSAGE], []) == [None] * 4


def test_ids_come_first():
    assert ranked([PASSAGE], context_ids=("a",), relevant_ids={"b": 1}) == [0, 0, 0, 0]
    assert ranked([PASSAGE], relevant_ids={"b": 1}) == [1 / 5, 1, 1, 1]


def test_the_passages_tell_a_needless_refusal_from_a_miss(server):
    item = {"question": "Who designed the Tessel Dam?", "reference_contexts": [PASSAGE]}
    items = [item | {"contexts": [chunk], "answer": "I cannot say."} for chunk in (PASSAGE, BEFORE)]
    run = ragtriage.evaluate(items, ["answer_relevance"], overrides=server.overrides())
    assert list(run.diagnoses["cause"]) == ["over_refusal", "retrieval_miss"]


def test_an_empty_list_of_passages_costs_no_other_row_its_own(tmp_path):
    item = {"question": "Who?", "contexts": [PASSAGE]}
    items = [item | {"reference_contexts": passages} for passages in ([PASSAGE], [])]
    run = ragtriage.evaluate(items, ["recall_at_k"])
    assert list(run.scores["score"]) == [1, None]
    assert "no score for" not in (run.save(tmp_path) / "report.md").read_text()
