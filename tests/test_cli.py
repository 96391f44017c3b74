import csv
import json

import pytest

from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from tests.helpers import shell
from tests.test_library import FULL, only


@pytest.fixture(autouse=True)
def items(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [FULL, only("2", "contexts") | {"answer": "=1+1"}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))


def test_the_papers_spellings_write_flat_files_for_both_modes(server, tmp_path, capsys):
    words = [
        "eval",
        "--inputs",
        "in.jsonl",
        "--out-base",
        "m",
        "--format",
        "json,md,csv",
        "--agentic-out",
        "a",
    ]
    assert dispatch([*words, *server.arguments()]) == 0
    assert "Strict faithfulness" in capsys.readouterr().out
    assert {p.name for p in tmp_path.iterdir()} == {
        "in.jsonl",
        *(f"{n}.{s}" for n in "ma" for s in ("json", "md", "csv")),
    }
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (rows[1]["answer"], rows[1]["mrr"], rows[1]["mrr_status"]) == (
        "'=1+1",
        "",
        "not_applicable: missing_field",
    )
    first = json.loads((tmp_path / "m.json").read_text())["items"][0]
    assert (
        first["scores"]["strict_faithfulness"]["details"]["claims"][1]["verdict"] == "unsupported"
    )


def test_a_dry_run_calls_nothing_and_predicts_the_requests(server, tmp_path, capsys):
    words = [
        "eval",
        "in.jsonl",
        "--out-base",
        "m",
        *server.arguments(),
        "judge.price.input=1e6",
        "judge.price.output=0",
    ]
    dispatch([*words, "--dry-run", "judge.api_key_env=UNSET_KEY"])
    said = capsys.readouterr().out
    assert not server.requests
    assert not (tmp_path / "m.md").exists()
    tokens = int(said.split("About ")[1].split()[0].replace(",", ""))
    assert f"Estimated cost: {tokens}.0000" in said
    dispatch(words)
    assert f"{len(server.requests)} requests to send" in said
    sent = sum(
        len(json.dumps([r.body["messages"], r.body["response_format"]])) for r in server.requests
    )
    assert tokens == pytest.approx(sent / 4, rel=0.25)
    dispatch([*words, "--dry-run"])
    assert "0 requests to send, and 8 already cached" in capsys.readouterr().out


def test_no_cache_is_an_independent_draw_that_still_shares_requests(server):
    words = ["eval", "in.jsonl", "--out-base", "m", *server.arguments()]
    counts = [
        (dispatch(words + more), len(server.requests))[1] for more in ([], ["--no-cache"], [])
    ]
    assert counts == [8, 16, 16]


def test_exit_codes(server, tmp_path):
    server.script = lambda request: "?"
    done = shell(
        [
            "ragtriage",
            "eval",
            "in.jsonl",
            "--metrics",
            "clarity",
            *server.arguments(),
            "--out",
            "run",
        ],
        tmp_path,
        False,
    )
    assert done.returncode == 1
    assert "2 checks ended in an error, on 2 of 2 items" in (tmp_path / "run/report.md").read_text()
    done = shell(["ragtriage", "eval", "absent.csv"], tmp_path, False)
    assert (done.returncode, done.stdout) == (
        2,
        "Error: Cannot read absent.csv: No such file or directory.\n",
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("eval", "takes FILE"),
        ("eval in.jsonl --metrics clarty", "Did you mean clarity"),
        ("eval in.jsonl --outt x", "unknown argument --outt"),
        ("eval in.jsonl --format pdf", "no format 'pdf'"),
        ("eval in.jsonl report.slice_by=tem", "the columns are: .*team"),
        ("eval in.jsonl --out in.jsonl", "Cannot write in.jsonl"),
        ("eval in.jsonl generator=openai", "Run `ragtriage freeze` first"),
    ],
)
def test_bad_arguments_are_refused_before_the_judge_is_paid(server, words, message):
    with pytest.raises(UserError, match=message):
        dispatch([*words.split(), *server.arguments()])
    assert not server.requests


def test_list_metrics(capsys):
    dispatch(["list-metrics"])
    assert {"ndcg_at_k", "strict_faithfulness", "answer_overall"} < set(
        capsys.readouterr().out.split()
    )


def test_a_column_that_was_not_recognised_is_pointed_out(server, tmp_path, capsys):
    (tmp_path / "odd.csv").write_text("question,bot_said\nWhy?,Because.\n")
    words = ["eval", "odd.csv", "--metrics", "clarity", "--out-base", "m", *server.arguments()]
    dispatch(words)
    said = capsys.readouterr().out
    assert "No item has a value for answer" in said
    assert "(bot_said), name it, as in dataset.columns.answer=NAME" in said
    dispatch([*words, "dataset.columns.answer=bot_said"])
    assert "No item has" not in capsys.readouterr().out
