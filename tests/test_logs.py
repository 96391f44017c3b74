"""Logs that are big and dirty: many files, samples, dates and bad rows."""

import gzip
import json
import resource

import pytest

import ragtriage
from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings
from ragtriage.runs.reading_notes import what_was_left_out
from ragtriage.samples.reading import limits
from ragtriage.samples.reading.loading import load_samples
from tests.helpers import shell
from tests.test_readers import load, saved

ROWS = [
    {"question": f"Why {n}?", "answer": "So.", "timestamp": f"2026-03-{n % 20 + 1:02}T12:00:00Z"}
    for n in range(100)
]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_a_folder_or_a_pattern_reads_each_file_by_its_own_columns(tmp_path):
    (tmp_path / "march").mkdir()
    (tmp_path / "a.jsonl").write_text(lines(ROWS[:2]))
    (tmp_path / "march/b.csv.gz").write_bytes(gzip.compress(b"query,output,team\nHow?,Thus.,7\n"))
    for other in (".hidden.json", "notes.txt", "README.md"):
        (tmp_path / other).write_text("?")
    assert load(tmp_path)["question", "answer", "team"].rows() == [
        ("Why 0?", "So.", None), ("Why 1?", "So.", None), ("How?", "Thus.", 7),
    ]  # fmt: skip
    assert load(tmp_path / "**/*.gz")["question"].to_list() == ["How?"]
    with pytest.raises(UserError, match="has no file"):
        load(tmp_path / "*.parquet")
    (tmp_path / "march/c.jsonl").write_text('{"question": ""}')
    with pytest.raises(UserError, match=r"march/c\.jsonl, line 1, question: it is empty"):
        load(tmp_path)
    (tmp_path / "a.jsonl.1").write_text(lines(ROWS[2:3]))
    (tmp_path / "meta.json").write_text('{"version": 1}')
    skipping = load_settings({"dataset": "file", "dataset.skip_bad_rows": True}).dataset
    samples, source = load_samples(tmp_path, skipping)
    assert samples.height == 4
    assert "Skipped 1 of the files. meta.json: no column" in " ".join(what_was_left_out(source))


def test_a_sample_is_seeded_uniform_and_in_the_files_order():
    def drawn(seed):
        return [int(text[4:-1]) for text in load(ROWS, sample=20, seed=seed)["question"]]

    assert drawn(0) == drawn(0) == sorted(drawn(0)) != drawn(1)
    every = [n for seed in range(20) for n in drawn(seed)]
    assert len(every) == 400
    assert 160 < sum(n < 50 for n in every) < 240
    assert load(ROWS, sample=500).height == 100


def test_a_sample_has_no_turn_without_those_before_it():
    rows = [{"question": f"{n}", "conversation_id": f"c{n % 10}"} for n in range(30)]
    found = load(rows, sample=8).group_by("conversation_id").agg("question")["question"].to_list()
    assert sorted([int(n) // 10 for n in turns] for turns in found) == [
        [0, 1],
        [0, 1, 2],
        [0, 1, 2],
    ]


def test_a_file_past_the_limit_can_still_be_sampled(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    for name, content in {
        "a.jsonl": lines(ROWS),
        "a.jsonl.gz": gzip.compress(lines(ROWS).encode()),
    }.items():
        with pytest.raises(UserError, match=r"over the limit.*dataset\.sample"):
            saved(tmp_path, name, content)
        assert saved(tmp_path, name, content, sample=5).height == 5


def test_a_range_of_dates_has_both_of_its_days():
    assert load(ROWS, since="2026-03-02", until="2026-03-03").height == 10
    assert load(ROWS, until="2026-03-02T13:00:00+02:00").height == 5
    in_milliseconds = [{"question": "Why?", "at": 1772366400000}]
    assert load(in_milliseconds, since="2026-03-01", columns={"generated_at": "at"}).height == 1
    with pytest.raises(UserError, match=r"needs each row's time.*dataset\.columns\.generated_at"):
        load(in_milliseconds, since="2026-03-01")
    with pytest.raises(UserError, match="no rows within the dates, of 100"):
        load(ROWS, since="2027-01-01")
    with pytest.raises(UserError, match="row 1: its time cannot be read"):
        load([{"question": "Why?", "date": "01/02/2026"}], since="2026-01-01")
    with pytest.raises(UserError, match="a date such as"):
        load(ROWS, since="March")


def test_bad_rows_are_skipped_on_request_and_the_report_counts_them(tmp_path):
    bad = [b'wer": "cut"}', b'{"question": " "}', b'{"question": ""}', b'{"question": "cut', b"[1]"]
    bad += [b'{"question": "caf\xe9"}', b'{"question": "a", "id": 1}']
    good = [json.dumps(row | {"id": n}).encode() for n, row in enumerate(ROWS[:7])]
    (path := tmp_path / "log.jsonl").write_bytes(
        b"\n".join(x for pair in zip(bad, good, strict=True) for x in pair)
    )
    with pytest.raises(
        UserError, match=r"line 1: it is not valid JSON.*dataset\.skip_bad_rows=true"
    ):
        load(path)
    run = ragtriage.evaluate(path, ["keyword_coverage"], overrides={"dataset.skip_bad_rows": True})
    assert run.samples["question"].to_list() == [row["question"] for row in ROWS[:7]]
    report = (run.save(tmp_path / "run") / "report.md").read_text()
    assert "Skipped 7 bad rows." in report
    assert "2 like log.jsonl, line 3: question: it is empty." in report
    assert "not in the encoding utf-8" in report


def test_broken_lines_in_a_row_are_each_counted(tmp_path):
    (path := tmp_path / "log.jsonl").write_text(
        lines(ROWS[:1]) + "Traceback\n  File\nError\n" + lines(ROWS[1:2])
    )
    run = ragtriage.evaluate(path, ["keyword_coverage"], overrides={"dataset.skip_bad_rows": True})
    assert run._results.manifest["samples"]["reading"]["skipped"][0]["rows"] == 3


def test_a_stray_quotation_mark_is_never_skipped(tmp_path):
    with pytest.raises(UserError, match="Check its quotation marks"):
        saved(tmp_path, "a.csv", 'question,answer\na,"open\nb,c\nd,e', skip_bad_rows=True)


def test_a_column_has_one_type_however_many_rows_are_built_at_once(monkeypatch):
    columns = {
        "a": [1, 2.5, None],
        "b": ["1", "2", "x"],
        "c": [None, 1, "x"],
        "d": [[], None, ["x"]],
    }
    rows = [
        {"question": "Why?"} | {name: own[n] for name, own in columns.items()} for n in range(3)
    ]
    whole = load(rows)
    monkeypatch.setattr("ragtriage.samples.reading.building._ROWS_AT_ONCE", 1)
    assert load(rows).equals(whole)
    assert load(rows).schema == whole.schema


def test_running_out_of_memory_is_one_line(tmp_path):
    (tmp_path / "greedy.py").write_text(
        "import ragtriage.samples.reading.loading as loading\n"
        "loading.table_of = lambda *arguments: bytearray(1 << 40)\n"
        "from ragtriage.cli.main import main\n"
        "main()\n"
    )
    (tmp_path / "a.jsonl").write_text(lines(ROWS))
    done = shell(
        ["python", "greedy.py", "eval", "a.jsonl"],
        tmp_path,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 36, 1 << 36)),
    )
    assert (done.returncode, done.stdout.count("\n")) == (2, 1)
    assert "not enough memory" in done.stdout
