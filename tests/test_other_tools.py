"""Files as other tools save them. Those in data/files are model-written."""

import gzip
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from ragtriage.samples.reading.loading import load_samples
from tests.helpers import ROOT
from tests.test_readers import DATASET, load, saved

FILES = ROOT / "tests/data/files"
EXPECTED = json.loads((FILES / "expected.json").read_bytes())
Q, A, R = "When does the tip close?", "It closes at 5 pm.", "At 5 pm."
CHUNKS = ["The tip closes at 5 pm.", "Vans need a permit."]
WHOLE = {"question": Q, "answer": A, "contexts": CHUNKS, "reference": R}
GOLDEN = WHOLE | {"answer": None, "contexts": None}
LOGGED = WHOLE | {"reference": None}
DOCUMENTS = [{"page_content": text, "metadata": {}, "type": "Document"} for text in CHUNKS]


def fields(samples):
    return samples.select(*WHOLE).to_dicts()


def as_csv(*rows):
    return pd.DataFrame(rows).to_csv(index=False)


def laid_out(text):
    values = [json.loads(text)] if text.count("\n") < 2 else map(json.loads, text.splitlines())
    return "\n".join(json.dumps(value, indent=2) for value in values)


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_file_gives_its_rows_however_it_was_saved(name, encoding, tmp_path):
    text = (FILES / name).read_text()
    other_layout = text.replace(",", ";") if name.endswith("csv") else laid_out(text)
    for content in (text, other_layout.replace("\n", "\r\n") + "\r\n"):
        assert fields(saved(tmp_path, name, content.encode(encoding))) == EXPECTED[name]
    packed = gzip.compress(text.encode(encoding))
    assert fields(saved(tmp_path, f"{name}.gz", packed)) == EXPECTED[name]


@pytest.mark.parametrize("name", [name for name in EXPECTED if "json" in name])
def test_a_file_too_long_to_decode_at_once_gives_the_same_rows(name, monkeypatch):
    monkeypatch.setattr("ragtriage.samples.reading.json_stream._PIECE", 16)
    assert fields(load(FILES / name)) == EXPECTED[name]


def test_passages_that_a_spreadsheet_has_sorted_find_their_question(tmp_path):
    table = pd.read_csv(FILES / (name := "one_row_per_passage.csv"))
    table = table.sort_values("passage_id", ascending=False, kind="stable")
    found = saved(tmp_path, "a.xlsx", lambda path: table.to_excel(path, index=False))
    assert fields(found) == EXPECTED[name]
    assert found["context_ids"].to_list() == [["1", "2"]] * 2


def test_passages_under_merged_cells_find_their_question(tmp_path):
    table = pd.read_csv(FILES / (name := "one_row_per_passage.csv"))
    table.loc[[1, 3], ["query_id", "query", "query_run"]] = None
    assert fields(saved(tmp_path, "a.csv", table.to_csv())) == EXPECTED[name]


def parts(text):
    return {"content": [{"text": text}]}


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        pytest.param(
            {"inputs": {"question": Q}, "outputs": {"answer": R}, "dataset_id": "d"},
            GOLDEN,
            id="LangSmith's example",
        ),
        pytest.param(
            {"inputs.question": Q, "outputs.answer": A, "outputs.documents": DOCUMENTS}
            | {"reference.answer": R, "feedback.correct": 1, "execution_time": 1.5},
            WHOLE,
            id="LangSmith's results",
        ),
        pytest.param(
            {"id": "e", "inputs": json.dumps({"input": Q})}
            | {"outputs": json.dumps({"output": A, "context": DOCUMENTS})}
            | {"reference_outputs": json.dumps({"answer": R})},
            WHOLE,
            id="LangSmith's experiment",
        ),
        pytest.param(
            {"id": "t", "timestamp": "2026-03-01T10:00:00.000Z", "input": json.dumps({"query": Q})}
            | {"output": json.dumps({"answer": A, "contexts": CHUNKS})},
            LOGGED,
            id="Langfuse's trace",
        ),
        pytest.param(
            {"input": json.dumps(json.dumps({"args": [Q], "kwargs": {}})), "output": A},
            LOGGED | {"contexts": None},
            id="Langfuse's decorator, encoded twice",
        ),
        pytest.param(
            {"input": {"messages": [{"role": "user", "content": Q}]}}
            | {"output": {"role": "assistant", "content": A}},
            LOGGED | {"contexts": None},
            id="Langfuse's chat",
        ),
        pytest.param(
            {"input": {"question": Q}, "expectedOutput": {"answer": R}, "status": "ACTIVE"},
            GOLDEN,
            id="Langfuse's dataset",
        ),
        pytest.param(
            {"inputs.query": Q, "inputs.response": "Old.", "outputs.response": A}
            | {"outputs.context": CHUNKS, "inputs.ground_truth": R, "outputs.f1.result": "pass"},
            WHOLE,
            id="Azure's target",
        ),
        pytest.param(
            {
                "conversationTurns": [
                    {
                        "inputRecord": {"prompt": parts(Q), "referenceResponses": [parts(R)]},
                        "output": {
                            "retrievedResults": {
                                "retrievalResults": [{"content": {"text": c}} for c in CHUNKS]
                            }
                        },
                    }
                ]
            },
            WHOLE | {"answer": None},
            id="Bedrock's retrieval job",
        ),
        pytest.param(
            {
                "user_input": [
                    {"content": Q, "type": "human"},
                    {"content": "", "type": "ai", "tool_calls": [{"name": "s", "args": {}}]},
                    {"content": json.dumps(CHUNKS), "type": "tool", "metadata": None},
                    {"content": A, "type": "ai"},
                ],
                "reference": R,
            },
            WHOLE,
            id="RAGAS's turns",
        ),
        pytest.param(
            {"Question": Q, "Output": A, "Source 2": CHUNKS[1], "Source 1": CHUNKS[0]}
            | {"Source 3": "", "Gold answer": R},
            WHOLE,
            id="numbered sources",
        ),
        pytest.param(
            {"query": Q, "result": A, "source_documents": DOCUMENTS}, LOGGED, id="RetrievalQA"
        ),
        pytest.param(
            {"question": Q, "result": "pass", "sources": ["a.pdf", "https://example.org/a b c"]},
            GOLDEN | {"reference": None},
            id="a grade and links",
        ),
    ],
)
def test_a_shape_is_read_from_json_and_from_a_csv(row, expected, tmp_path):
    assert fields(saved(tmp_path, "a.jsonl", json.dumps(row))) == [expected]
    assert fields(saved(tmp_path, "a.csv", as_csv(row))) == [expected]


@pytest.mark.parametrize(
    ("rows", "field", "expected"),
    [
        (
            [{"user_question": Q, "intent": "x"}, {"user_question": "How?", "intent": "question"}],
            "question",
            [Q, "How?"],
        ),
        ([{"question": Q, "Result": "Fail - it names the wrong tip."}], "answer", [None]),
        ([{"question": Q, "sources": "Town Handbook 2024, Section 3"}], "contexts", [None]),
        ([{"question": Q, "response": '{"answer": "5"}'}], "answer", ['{"answer": "5"}']),
        (
            [{"input": Q, "output": out} for out in ({"answer": A}, {"answer": A}, "Sorry.")],
            "answer",
            [A, A, "Sorry."],
        ),
        (
            [{"id": n, "question": Q, "chunk_id": 1, "chunk": CHUNKS[0]} for n in (1, 2)],
            "contexts",
            [CHUNKS[:1]] * 2,
        ),
        (
            [{"question": Q, "context": CHUNKS[0], "context 2": CHUNKS[1], "context 3": "N/A"}],
            "contexts",
            [CHUNKS],
        ),
        (
            [{"query": Q, "output": A}] * 55 + [{"query": Q, "generated_answer": R}],
            "answer",
            [A] * 55 + [R],
        ),
        (
            [{"trace_id": "t", "type": "faq", "start_time": "x", "input": Q, "actual_output": A}],
            "answer",
            [A],
        ),
        ([{"question": Q, "keywords": "1962.0", "relevant": "()"}], "keywords", [["1962"]]),
    ],
)
def test_look_alikes_are_not_misread(rows, field, expected, tmp_path):
    assert saved(tmp_path, "a.json", json.dumps(rows))[field].to_list() == expected
    assert saved(tmp_path, "a.csv", as_csv(*rows))[field].to_list() == expected


def test_a_wrapper_may_have_a_query_of_its_own(tmp_path):
    assert fields(
        saved(tmp_path, "a.json", json.dumps({"query": "select 1", "results": [WHOLE]}))
    ) == [WHOLE]


def test_a_guess_takes_no_usual_names_place_and_its_column_stays():
    found = load([{"question": Q, "answer": A, "output": "Other.", "expected_answer": R}])
    assert found["answer", "reference", "output", "expected_answer"].row(0) == (A, R, "Other.", R)


@pytest.mark.parametrize(
    ("content", "setting", "field"),
    [
        (
            {"inputs": {"question": Q}, "outputs": {"answer": A}},
            "columns.answer=outputs.answer",
            "answer",
        ),
        (
            {"inputs": {"question": Q}, "outputs": {"answer": R}},
            "columns.reference=outputs.answer",
            "reference",
        ),
        ({"event": {"asked": Q, "n": 1}}, "columns.question=event.asked", "question"),
        (
            {"question": Q, "answer": {"kind": "x", "said": A}},
            "columns.answer=answer.said",
            "answer",
        ),
        (
            {"question": Q, "contexts": [{"body": c} for c in CHUNKS]},
            "columns.contexts=contexts.body",
            "contexts",
        ),
        ({"train": [{"question": Q}], "test": [{"question": "Why?"}]}, "rows=train", "question"),
    ],
)
def test_where_a_guess_is_unsafe_the_message_has_a_setting_that_works(
    content, setting, field, tmp_path
):
    with pytest.raises(UserError) as refusal:
        saved(tmp_path, "a.json", json.dumps(content))
    assert f"dataset.{setting}" in str(refusal.value)
    found = saved(tmp_path, "a.json", json.dumps(content), **dict([setting.split("=")]))
    assert fields(found)[0][field] == WHOLE[field]
    assert found["answer"].count() + found["reference"].count() <= 1


def test_fields_by_path_chunks_from_several_columns_and_ignored_columns(tmp_path):
    rows = [
        {"ID": 1, "log": {"turns": [{"q": Q}], "on": "2026-03-01"}, "a": CHUNKS[0], "b": CHUNKS[1:]}
    ] * 2
    columns = {"question": "log.turns.0.q", "contexts": "a,b", "generated_at": "log.on"}
    with pytest.raises(UserError, match=r"duplicate of row 2.*dataset\.ignore=id"):
        saved(tmp_path, "a.csv", as_csv(*rows), columns=columns)
    found = saved(tmp_path, "a.csv", as_csv(*rows), columns=columns, ignore="id")
    assert found["question", "contexts"].rows() == [(Q, CHUNKS)] * 2
    assert found["generated_at"][0].day == 1
    assert saved(tmp_path, "b.csv", f"ID,question,ID\n1,{Q},2", ignore="ID")["question"][0] == Q


@pytest.mark.parametrize("orient", ["columns", "index", "split", "records", "table"])
def test_every_json_of_pandas(orient, tmp_path):
    assert (
        fields(saved(tmp_path, "a.json", pd.DataFrame([WHOLE] * 2).to_json(orient=orient)))
        == [WHOLE] * 2
    )


def test_deepevals_sources_and_tables_survive_its_bars():
    table = "Fees:\n| kind | fee |\n|---|--:|\n| van | 5 |"
    chunks = ["First.", table, "| a |\n| - |\n| b |", "Last."]
    assert (
        load([{"input": Q, "retrieval_context": "|".join(chunks)}])["contexts"][0].to_list()
        == chunks
    )
    marked = [f"deepeval_source=d{n}.md,deepeval_context={text}" for n, text in enumerate(chunks)]
    for cell in (marked, "|".join(marked)):
        found = load([{"input": Q, "retrieval_context": cell}])
        assert found["contexts", "context_ids"].row(0) == (chunks, [f"d{n}.md" for n in range(4)])


@pytest.mark.parametrize(
    "ids",
    [
        [np.int64(1), np.int64(2)],
        (1, 2),
        {1, 2},
        [1.0, 2.0],
        np.array([1.0, 2.0]),
        [np.str_("1"), "2"],
    ],
)
def test_ids_and_keywords_survive_pandas(ids, tmp_path):
    rows = [
        {"question": Q, "context_ids": ids, "relevant_ids": 1, "keywords": [1962, "Dam, the"]},
        {"question": Q, "context_ids": None, "relevant_ids": None, "keywords": ("a",)},
    ]
    assert saved(tmp_path, "a.csv", as_csv(*rows))[
        "context_ids", "relevant_ids", "keywords"
    ].rows() == [
        (["1", "2"], [{"id": "1", "grade": 1}], ["1962", "Dam, the"]),
        (None, None, ["a"]),
    ]


def test_a_workbook_is_read_as_it_shows_from_the_chosen_sheet_and_row(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["question"])
    sheet = book.create_sheet("March")
    for row in (
        ["question", "is the first column"],
        ["question", "id", "answer", "reference", "keywords", "share"],
    ):
        sheet.append(row)
    sheet.append([Q, 7, "=SUM adds cells.", 0.15, 1200.5, 0.5])
    for cell, shape in {"B3": "000", "D3": "0%", "E3": '"$"#,##0.00', "F3": "0%"}.items():
        sheet[cell].number_format = shape
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(UserError, match=r"several sheets.*dataset\.sheet=March"):
        load(path)
    found = load(path, sheet="march", header_row=2)
    assert found["id", "answer", "reference", "keywords", "share"].row(0) == (
        "007", "=SUM adds cells.", "15%", ["$1,200.50"], 0.5,
    )  # fmt: skip


def test_a_dry_run_says_what_was_read_and_what_is_lacking(tmp_path, capsys):
    row = {"inputs": {"query": Q}, "response": A, "prediction": R, "hits": CHUNKS}
    (path := tmp_path / "a.jsonl").write_text(json.dumps(row))
    dispatch(["eval", str(path), "--dry-run"])
    said = " ".join(capsys.readouterr().out.split())
    assert "Read 1 item from a.jsonl: question from inputs.query; answer from response." in said
    assert "dataset.columns.answer=prediction" in said
    assert "no score for retrieval_relevance, retrieval_coverage, strict_faithfulness" in said
    assert "The likeliest is dataset.columns.contexts=hits" in said


def test_a_run_in_which_nothing_applies_says_so_first_and_last(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text(as_csv({"question": Q, "bot_said": A}))
    dispatch(["eval", str(path), "--out", str(tmp_path / "run"), "--metrics", "clarity"])
    out, err = (" ".join(text.split()) for text in capsys.readouterr())
    assert err.startswith("Nothing can be judged")
    assert out.endswith("add dataset.columns.answer=bot_said.")
    assert "etry" not in out


NAMES = st.sampled_from(
    "question input inputs output outputs answer text content contexts sources messages role user rows "
    "conversationTurns prompt passage passage_id id columns data history keywords relevant timestamp".split()
)
LEAVES = (
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | NAMES
    | st.text("a |[]{}\"'(,1", max_size=6)
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=4),
    max_leaves=12,
)


@given(st.lists(st.dictionaries(NAMES, VALUES, max_size=5), min_size=1, max_size=3), st.booleans())
def test_any_rows_give_samples_or_a_clear_error(tmp_path_factory, rows, asks):
    rows = [{"question": Q} | row if asks else row for row in rows]
    folder = tmp_path_factory.mktemp("any")
    files = {
        "a.jsonl": "\n".join(map(json.dumps, rows)),
        "a.json": json.dumps({"x": rows}),
        "a.csv": as_csv(*rows),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
        try:
            assert all(load_samples(folder / name, DATASET)[0]["question"])
        except UserError as error:
            assert name in str(error)
