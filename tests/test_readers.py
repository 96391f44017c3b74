"""The same two items, as people and their tools save them."""

import json
from random import Random

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ragtriage.base import parquet
from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings
from ragtriage.samples.reading import limits
from ragtriage.samples.reading.loading import load_samples

ITEMS = [
    {
        "id": "1",
        "question": "¿Qué es, “esto”?",
        "answer": 'It\'s "one";\ntwo, 三.',
        "contexts": ["It's a chunk, with\ntwo lines.", '[2] "Another"; one | two'],
        "context_ids": ["7", "d-8"],
        "reference": "=1+1",
    },
    {
        "id": "007",
        "question": "NA",
        "answer": "",
        "contexts": [],
        "context_ids": [],
        "reference": None,
    },
]
RAGAS = {
    "question": "user_input",
    "answer": "response",
    "contexts": "retrieved_contexts",
    "context_ids": "retrieved_context_ids",
}
FRAME = pd.DataFrame(ITEMS)
LINES = "\n".join(json.dumps(item, ensure_ascii=False) for item in ITEMS)


def load(items, **dataset):
    settings = load_settings({"dataset": "file", **{f"dataset.{k}": v for k, v in dataset.items()}})
    return load_samples(items, settings.dataset)[0]


def saved(tmp_path, name, content, **dataset):
    path = tmp_path / name
    if callable(content):
        content(path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load(path, **dataset)


def workbook(path):
    book = openpyxl.Workbook()
    book.active.append(["Notes about this file"])
    sheet = book.create_sheet("Items")
    for row in (["Evaluation, March"], [], [None, *(f"{name.upper()} " for name in ITEMS[0])]):
        sheet.append(row)
    for item, id in zip(ITEMS, (1.0, "007"), strict=True):
        sheet.append(
            [None, id, *(str(v) if isinstance(v, list) else v for v in list(item.values())[1:])]
        )
    sheet["G4"].data_type = "s"
    book.save(path)


def as_arrays(path):
    FRAME.assign(contexts=FRAME.contexts.map(np.array)).to_csv(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.JSONL", "\ufeff" + LINES.replace("\n", "\r\n\r\n") + "\r\n"),
        ("a.jsonl", LINES.encode("utf-16")),
        ("a.json", LINES),
        ("a.jsonl", json.dumps(ITEMS, indent=2)),
        ("a.json", json.dumps({"metadata": {"v": 1}, "samples": ITEMS})),
        ("a.json", json.dumps({"examples": ITEMS})),
        ("a.json", FRAME.to_json()),
        ("a.json", json.dumps({name: [item[name] for item in ITEMS] for name in ITEMS[0]})),
        ("a.csv", FRAME.rename(columns=RAGAS).to_csv(lineterminator="\r\n")),
        ("a.csv", FRAME.to_csv(index=False).replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", "sep=;\nMy title;;\n;;\n" + FRAME.to_csv(sep=";", index=False) + ";;;;;\n"),
        ("a.txt", FRAME.rename(columns=str.title).to_csv(sep="\t").encode("utf-16")),
        ("a.csv", as_arrays),
        ("a.xlsx", workbook),
        ("a.parquet", FRAME.to_parquet),
    ],
)
def test_every_shape_gives_the_same_samples(tmp_path, name, content):
    found = saved(tmp_path, name, content)
    assert found.select(*ITEMS[0]).to_dicts() == ITEMS
    assert found.equals(load(ITEMS))


@pytest.mark.parametrize("items", [FRAME, FRAME.set_index("id"), pl.DataFrame(ITEMS), iter(ITEMS)])
def test_frames_and_iterables(items):
    assert load(items).select(*ITEMS[0]).to_dicts() == ITEMS


@pytest.mark.parametrize(
    ("given_", "expected"),
    [
        ({"context": "[1] One chunk, [2] whole."}, {"contexts": ["[1] One chunk, [2] whole."]}),
        (
            {"contexts": [{"page_content": "a", "metadata": {}}, {"Content": "b"}]},
            {"contexts": ["a", "b"]},
        ),
        ({"contexts": [{"text": "a", "id": 4}]}, {"contexts": ["a"], "context_ids": ["4"]}),
        (
            {"context": ["ideal"], "retrieval_context": ["ours"]},
            {"contexts": ["ours"], "context": ["ideal"]},
        ),
        ({"context": ["ideal"], "retrieval_context": None}, {"contexts": None}),
        ({"retrieval_context": "a|b"}, {"contexts": ["a", "b"]}),
        ({"Actual Output": 42, "expected_output": 4.5}, {"answer": "42", "reference": "4.5"}),
        (
            {"ground_truths": ["r"], "answer": "a", "response": "a"},
            {"reference": "r", "answer": "a"},
        ),
        (
            {"relevant": [{"key": 3, "grade": 2}, "x"]},
            {"relevant_ids": [{"id": "3", "grade": 2}, {"id": "x", "grade": 1}]},
        ),
        ({"relevant_ids": '{"a": 2}'}, {"relevant_ids": [{"id": "a", "grade": 2}]}),
        (
            {"context_ids": "[1 2]", "keywords": "1,200 m, four"},
            {"context_ids": ["1", "2"], "keywords": ["1,200 m", "four"]},
        ),
        (
            {"keywords": "a, b; c", "meta": {"k": 1}},
            {"keywords": ["a, b", "c"], "meta": '{"k": 1}'},
        ),
        (
            {"faithfulness": "0.5", "code": "007"},
            {"faithfulness": 0.5, "code": "007", "answer": None},
        ),
    ],
)
def test_fields(given_, expected):
    assert load([{"question": "q", **given_}]).select(*expected).to_dicts() == [expected]


def test_two_answer_columns_need_a_mapping():
    rows = [{"question": "q", "answer": "old", "response": "new"}]
    with pytest.raises(UserError, match=r"answer and response.*dataset\.columns\.answer="):
        load(rows)
    assert load(rows, columns={"answer": "response"}).select("answer", "answer_original").row(
        0
    ) == ("new", "old")


def test_made_ids_survive_reordering():
    rows = [{"question": q} for q in ("a", "b", "a")]
    ids = load(rows)["id"].to_list()
    assert len(set(ids)) == 3
    assert load([{"question": "new"}, rows[1], rows[0]])["id"].to_list()[1:] == [ids[1], ids[0]]


def test_a_legacy_encoding_is_named_not_guessed(tmp_path):
    content = "question\n¿Qué?".encode("cp1252")
    with pytest.raises(UserError, match=r"line 2.*dataset\.encoding=windows-1252"):
        saved(tmp_path, "a.csv", content)
    assert saved(tmp_path, "a.csv", content, encoding="windows-1252")["question"][0] == "¿Qué?"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.jsonl",
            '{"question": "a"}\n\n{"question": "b"\n{"question": "c"}',
            "line 3: it is not valid JSON",
        ),
        ("a.jsonl", '{"question": "a"}\n{"question": " "}', "line 2, question: it is empty"),
        ("a.jsonl", '{"question": "a"}\n[1]', "line 2: expected an object"),
        ("a.jsonl", '{"question": "a", "answer": {"x": 1}}', "line 1, answer: expected text"),
        (
            "a.jsonl",
            '{"question": "a", "contexts": ["a", null]}',
            "line 1, contexts: a chunk is null",
        ),
        (
            "a.jsonl",
            '{"question": "a", "contexts": ["a"], "context_ids": [1, 2]}',
            "2 ids for 1 chunks",
        ),
        ("a.jsonl", '{"question": "a", "x": ' + "[" * 40 + "]" * 40 + "}", "nested more than 32"),
        ("a.json", "[" * 100_000, "nested more than 32"),
        (
            "a.json",
            '[{"id": 1, "query": "a"}, {"id": "1", "query": "b"}]',
            "row 2, id: '1' is a duplicate of row 1",
        ),
        (
            "a.csv",
            'question,contexts\na,b\nc,"[\'cut sho"',
            "row 3, contexts: .* starts like a list",
        ),
        (
            "a.csv",
            "question,contexts\na,[Document(page_content='x')]",
            "row 2, contexts: .* starts like a list",
        ),
        ("a.csv", "question,answer\na,b, c", "row 2: it has more cells"),
        ("a.csv", 'question,answer\na,"open\nb,c', "row 2: unexpected end of data"),
        ("a.csv", "question,answer,answer\na,b,c", "two columns named 'answer'"),
        ("a.csv", "prompt;answer\na;b", r"columns are: prompt, answer.*dataset\.columns\.question"),
        ("a.csv", "", "no rows"),
        ("a.xlsx", "not a workbook", "not a readable xlsx"),
        ("a.parquet", "not parquet", "Cannot read"),
        ("a.xls", "", "ends in .jsonl"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_is_named(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        saved(tmp_path, name, content)


def test_input_past_a_limit_is_refused(tmp_path):
    with (tmp_path / "big.jsonl").open("wb") as sparse:
        sparse.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(UserError, match="limit of 1 GiB"):
        load(tmp_path / "big.jsonl")
    with pytest.raises(UserError, match="row 1, contexts: the row is over the limit"):
        load([{"question": "q", "contexts": ["x" * 6_000_000] * 2}])


def test_frozen_samples_open_unchanged_with_their_provenance(tmp_path):
    samples = load(ITEMS).with_columns(response=pl.lit("a column of the user's"))
    parquet.write(tmp_path / "samples.parquet", samples, {"top_k": 3})
    found, header = load_samples(tmp_path / "samples.parquet", load_settings().dataset)
    assert found.equals(samples)
    assert header["top_k"] == 3


TEXT = st.text("ab ,;|\t\n\"'\\[]{}é中=", max_size=12)
DATASET = load_settings({"dataset": "file"}).dataset


@given(
    st.lists(st.tuples(TEXT.filter(str.strip), st.lists(TEXT, max_size=3)), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_a_csv(tmp_path_factory, rows, delimiter):
    items = [{"question": f"q{n}", "answer": a, "contexts": c} for n, (a, c) in enumerate(rows)]
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    pd.DataFrame(items).to_csv(path, sep=delimiter)
    assert load_samples(path, DATASET)[0].select(*items[0]).to_dicts() == items


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx", "a.parquet"])
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path, name):
    path, rng, refused = tmp_path / name, Random(0), 0
    writers = {".csv": FRAME.to_csv, ".xlsx": workbook, ".parquet": FRAME.to_parquet}
    writers.get(path.suffix, lambda path: path.write_text(LINES))(path)
    whole = path.read_bytes()
    for _ in range(120):
        at = rng.randrange(len(whole))
        path.write_bytes(whole[:at] + bytes([rng.choice(b'"[{,\n\0\xff')]) + whole[at + 1 :])
        try:
            assert load_samples(path, DATASET)[0].height > 0
        except UserError:
            refused += 1
    assert refused
