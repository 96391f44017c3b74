"""No run, label or paid verdict is lost, and no folder holds two runs."""

import json
import shutil
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import ragtriage
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from tests.gating import USUAL, scored
from tests.scripted import error
from tests.test_library import FULL


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("v1/answers.json", [FULL])


@pytest.fixture
def evaluated(server, capsys):
    def run(*words):
        assert dispatch(["eval", "--metrics", "clarity", *server.arguments(), *words]) == 0
        return Path(capsys.readouterr().out.rpartition("Report: ")[2].strip())

    return run


def write(name, rows):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(json.dumps(rows))
    return name


def created(folder):
    return json.loads((folder / "run.json").read_text())["created"]


def test_another_run_gets_another_folder_and_the_same_run_the_same(evaluated):
    first = evaluated("v1/answers.json")
    assert first.name.startswith("answers-v1-openai-scripted-")
    made = created(first)
    others = [
        evaluated(write("v2/answers.json", [FULL])),
        evaluated("v1/answers.json", "--no-cache"),
        evaluated("v1/answers.json", "--no-cache"),
    ]
    assert evaluated("v1/answers.json", "judge.concurrency=3", "judge.timeout=9") == first
    assert created(first) == made < created(others[-1])
    others.append(evaluated(write("v1/answers.json", [FULL | {"answer": "Another."}])))
    assert len({first, *others}) == len(list(Path("reports").iterdir())) == 5
    assert ragtriage.load_run(first).samples["answer"][0] == FULL["answer"]
    assert evaluated("v1/answers.json", "run.name=mine") == Path("reports/mine")


def test_the_name_differs_with_whatever_makes_another_experiment():
    from ragtriage.runs.preparing import prepare

    changes = [
        {},
        {"judge.model": "a/b"},
        {"judge.model": "c/b"},
        {"judge.temperature": 0.7},
        {"judge.base_url": "http://127.0.0.1:1/v1"},
        {"judge.replicate": 1},
        {"judge.context_tokens": 2000},
        {"generator.version": 2},
        {"scoring.tau": 0.5},
        {"diagnosis.low": 0.4},
        {"metrics": ["clarity"]},
        {"ragas": "on"},
    ]
    names = {prepare([FULL], judge="openai", overrides=change).name for change in changes}
    assert len(names) == len(changes)


def test_labels_outlive_the_same_run_again_and_another_run_in_their_folder(evaluated):
    folder = evaluated("v1/answers.json")
    sheet = write("sheet.json", [{"id": "full", "label_clarity": 0}])
    dispatch(["audit", str(folder), "--labels", sheet])
    assert evaluated("v1/answers.json") == folder
    assert (folder / "tables/audit_agreement.csv").exists()
    assert ragtriage.audit(folder).disagreements["id"].to_list() == ["full"]

    evaluated(write("v2/answers.json", [FULL | {"answer": "Another."}]), "--out", str(folder))
    assert not (folder / "tables/audit_agreement.csv").exists()
    evaluated("v1/answers.json", "--out", str(folder))
    assert (folder / "tables/audit_agreement.csv").exists()


def test_an_audit_does_not_bring_back_the_run_that_a_later_one_replaced():
    folder = scored(USUAL).save("run")
    audited = ragtriage.audit(folder, write("sheet.json", [{"id": 0, "label_given": 1}]))
    later = scored([0.5] * 3)
    later.save(folder)
    with pytest.raises(UserError, match="scored again meanwhile"):
        audited.save(folder)
    assert ragtriage.load_run(folder).scores.equals(later.scores)


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SystemExit])
def test_a_stop_while_files_move_in_leaves_one_whole_run(monkeypatch, stop):
    folder, later = scored(USUAL).save("run"), scored([0.5] * 20)
    replace = Path.replace

    def stopping(source, target):
        if Path(target) == folder / "samples.parquet":
            monkeypatch.setattr(Path, "replace", replace)
            raise stop
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", stopping)
    with pytest.raises(stop):
        later.save(folder)
    assert ragtriage.load_run(folder).scores.equals(later.scores)


def test_the_files_of_two_runs_are_not_taken_for_one():
    shutil.copy(scored([0.5] * 20).save("b") / "scores.parquet", scored(USUAL).save("a"))
    with pytest.raises(UserError, match=r"scores\.parquet is not of the run"):
        ragtriage.load_run("a")


def test_a_draw_that_runs_out_of_credit_resumes_and_is_still_independent(server, evaluated):
    items = write("many.json", [{"question": "q", "answer": f"A {n}."} for n in range(15)])
    broke = error(429, "You exceeded your current quota.", code="insufficient_quota")
    server.script = lambda request: broke if len(server.requests) > 10 else None
    with pytest.raises(UserError):
        evaluated(items, "--no-cache", "judge.concurrency=1")
    server.script, server.requests = lambda request: None, []
    first = evaluated(items, "--no-cache")
    assert len(server.requests) == 5
    second = evaluated(items, "--no-cache")
    assert len(server.requests) == 20
    assert dispatch(["baseline", str(first), str(second)]) == 0


def test_half_a_surrogate_pair_and_control_characters_are_kept_as_text():
    odd = "a\ud83db\x1b[2J\x00c"

    @ragtriage.metric()
    def own(sample, scoring):
        return ragtriage.Score(0, odd, {"odd": odd})

    rows = [{"id": odd, "question": odd, "answer": odd, "contexts": [odd], "team": odd}]
    folder = ragtriage.evaluate(write("odd.json", rows), [own]).save("run")
    run = ragtriage.load_run(folder)
    assert run.samples["id"][0] == run.scores["explanation"][0] == "a\\ud83db\x1b[2J\x00c"
    for name in ("report.md", "report.html"):
        assert not {"\x1b", "\x00"} & set((folder / name).read_text())

    dispatch(["audit", "run", "--export", "sheet.xlsx"])
    book = openpyxl.load_workbook("sheet.xlsx")
    book.active.cell(2, book.active.max_column, 1)
    book.save("sheet.xlsx")
    dispatch(["audit", "run", "--labels", "sheet.xlsx"])
    assert pl.read_parquet("run/labels.parquet")["id"][0] == run.samples["id"][0]


def test_no_secret_is_stored_or_shown(server, monkeypatch, capsys, caplog):
    monkeypatch.setenv("VECTOR_DB_PASSWORD", "hunter2-of-the-db")
    Path("mine.py").write_text(
        "import os, ragtriage\n"
        "@ragtriage.metric()\n"
        "def leaky(sample, scoring):\n"
        "    raise OSError(os.environ['VECTOR_DB_PASSWORD'] + ' at db://me:hunter2-in-a-url@db')\n"
    )
    server.script = lambda request: error(500, "Oops.")
    system = ["generator=http", f"generator.url={server.url}?code=hunter2-in-a-query"]
    assert dispatch(["freeze", "v1/answers.json", *system]) == 1
    assert "hunter2" in server.requests[0].path
    assert dispatch(["eval", "v1/answers.json", "--metrics", "mine.py:leaky", "--out", "a"]) == 1
    assert dispatch(["eval", "samples.parquet", "--metrics", "mrr", "--out", "b"]) == 1
    with pytest.raises(UserError) as refusal:
        dispatch(["eval", "v1/answers.json", *server.arguments(base_url="http://me:hunter2@db")])

    stored = [path for path in Path().rglob("*") if path.is_file() and "mine" not in path.name]
    tables = [pl.read_parquet(path).write_json() for path in stored if path.suffix == ".parquet"]
    shown = [*capsys.readouterr(), caplog.text, str(refusal.value)]
    assert "OSError" in "".join(tables)
    assert "hunter2" not in "".join([*tables, *shown])
    assert not [path for path in stored if b"hunter2" in path.read_bytes()]


def test_a_sheet_of_earlier_answers_is_not_taken_for_labels_of_the_new_ones(evaluated):
    sheet = write("sheet.json", [{"id": "full", "answer": FULL["answer"], "label_clarity": 0}])
    assert ragtriage.audit(evaluated("v1/answers.json"), sheet).disagreements.height == 1
    mended = evaluated(write("v1/answers.json", [FULL | {"answer": FULL["reference"]}]))
    with pytest.raises(UserError, match="the answer is not that of item full"):
        ragtriage.audit(mended, sheet)


def test_a_lasting_error_does_not_make_every_draw_the_same_one(server):
    items = write("many.json", [{"question": "q", "answer": f"A {n}."} for n in range(3)])
    server.script = lambda request: error(400, "No.") if "A 2" in request.user else None
    words = ["eval", items, "--metrics", "clarity", "--no-cache", *server.arguments(concurrency=1)]
    # The refused request goes in four formats, and where nothing has worked also with no effort.
    assert [(dispatch(words), len(server.requests))[1] for _ in range(3)] == [6, 14, 20]
    assert len(list(Path("reports").iterdir())) == 2


def test_a_draw_needs_no_writable_cache(evaluated):
    assert evaluated("v1/answers.json", "--no-cache", "cache.dir=v1/answers.json/cache").exists()
