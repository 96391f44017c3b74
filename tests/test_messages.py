"""One error, in the words of each door."""

import ast
import pickle
import threading

import pytest

import ragtriage
from ragtriage.base.errors import UserError
from ragtriage.base.messages import COMMAND_LINE, Message, Setting
from ragtriage.base.threads import Stopped, stopped_by
from ragtriage.report.run_report import estimate_summary
from ragtriage.runs.preparing import prepare
from ragtriage.ui.tasks import Watch
from ragtriage.ui.wording import APP, LABELS
from tests.helpers import ROOT, wait_until
from tests.scripted import completion, error, stalling

ITEMS = [
    {
        "question": f"Who built dam {n}?",
        "contexts": [f"Marta built dam {n}."],
        "answer": f"Marta, {n}.",
    }
    for n in range(12)
]


def refusal(items, overrides=None, api_key=None):
    with pytest.raises(UserError) as raised:
        prepare(items, overrides=overrides, api_key=api_key).run(lambda rows: None)
    return raised.value


@pytest.mark.parametrize(
    ("name", "content", "overrides", "typed", "in_the_app"),
    [
        (
            "a.csv",
            b"Frage\nWer?",
            {},
            "as in dataset.columns.question=",
            "Name it under “Question”",
        ),
        (
            "a.csv",
            b"question\nO\xf9?",
            {},
            "dataset.encoding=windows-1252",
            "under “Encoding”, such",
        ),
        ("a.csv", b"Title\nFrage,Text\nWer?,Er.", {}, "dataset.header_row=2", "under “Header row”"),
        ("a.csv", b"question,n\n,1", {}, "add dataset.skip_bad_rows=true", "tick “Skip bad rows”"),
        (
            "a.csv",
            b"question,n,n\nWho?,1,2",
            {},
            "dataset.ignore=n",
            "“Columns to leave out” (in “More",
        ),
        (
            "a.csv",
            b"question\nWho?",
            {"dataset.header_row": 9},
            "dataset.header_row is 9",
            "“Header row” is 9",
        ),
        (
            "a.csv",
            b"question,answer,Actual Output\nWho?,A,B",
            {},
            "'dataset.columns.answer=Actual Output'",
            "Choose one under “Answer”, such as “Actual Output”",
        ),
        (
            "a.json",
            b'{"a": [{"question": "Who?"}], "b": [{"question": "Why?"}]}',
            {},
            "dataset.rows=a,b",
            "under “Lists to read”: a, b.",
        ),
        (
            "a.csv",
            b"question\nWho?",
            {"rules.1": "Be kind."},
            "rules.1: name",
            "“Your rules”: name",
        ),
        (
            "a.csv",
            b"question\nWho?",
            {"judge": "openai", "judge.base_url": "http://127.0.0.1:1/v1?key=abc"},
            "judge.base_url: a URL is saved with the run: put its key in the variable of api_key_env.",
            "“Endpoint”: a URL is saved with the run: put its key under “API key”.",
        ),
    ],
)
def test_each_door_names_what_its_user_can_change(
    tmp_path, name, content, overrides, typed, in_the_app
):
    (tmp_path / name).write_bytes(content)
    found = refusal(tmp_path / name, overrides)
    for one in (found, pickle.loads(pickle.dumps(found))):
        assert typed in str(one)
        assert typed in COMMAND_LINE.words(one)
        assert in_the_app in APP.words(one)
        assert "dataset." not in APP.words(one)


def test_a_users_own_words_are_never_reworded():
    said = APP.words(refusal([{"dataset.sheet": "judge.model", "{0}": "x"}]))
    assert "The columns are: dataset.sheet, {0}. Name it under “Question”" in said


def test_the_app_names_an_upload_without_its_folder(tmp_path):
    (path := tmp_path / "a.xlsx").write_text("no workbook")
    assert str(refusal(path)).startswith(f"{path} is not")
    assert APP.words(refusal(path)).startswith("a.xlsx is not")


def test_a_refused_key_is_named_by_where_it_came_from(server, monkeypatch):
    server.script = lambda request: error(401, "Incorrect API key")
    overrides = server.overrides(api_key_env="OPENAI_API_KEY")
    assert "OPENAI_API_KEY is not set" in str(unset := refusal(ITEMS, overrides))
    assert APP.words(unset).startswith("There is no key. Paste one under “API key”.")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-the-machine")
    assert "Check the key in OPENAI_API_KEY." in str(exported := refusal(ITEMS, overrides))
    assert "in OPENAI_API_KEY, or paste another under “API key”." in APP.words(exported)
    pasted = APP.words(refusal(ITEMS, overrides, "sk-that-was-pasted"))
    assert "Check the key under “API key”." in pasted
    assert "OPENAI_API_KEY" not in pasted


def test_a_stopped_judge_says_how_to_go_on_at_each_door(server):
    server.script = lambda request: error(401, "Incorrect API key") if server.requests[3:] else None
    found = refusal(ITEMS, server.overrides(concurrency=1))
    assert "Run the same command again" in COMMAND_LINE.words(found)
    assert "Call it again" in str(found)
    assert "Start it again" in APP.words(found)


def test_a_setting_keeps_its_name_through_the_errors_that_quote_it(server):
    server.script = lambda request: completion("<think>Hm", finish="length")
    found = refusal(ITEMS, server.overrides())
    assert "judge.max_tokens (4096): raise it, or set judge.reasoning_effort=none" in str(found)
    assert "“Reply size” (in “More judge settings”) (4096)" in APP.words(found)


def test_notes_and_warnings_are_worded_too_and_a_run_stores_plain_words(server):
    items = [{"question": "Who?", "answer": "Marta.", "found": "Marta built it."}]
    job = prepare(items, overrides=server.overrides(max_tokens=20_000))
    said = APP.words((*job.reading_notes(), *job.warnings(), *estimate_summary(1, job.estimate())))
    for words in ("name it under “Chunks”", "a third of “Context size”", "Set “Prompt price”"):
        assert words in said
    assert "dataset." not in said
    [warning] = job.run(lambda rows: None).manifest["warnings"]
    assert type(warning) is str
    assert warning.startswith("judge.max_tokens is cut")


def test_every_setting_that_a_message_names_has_a_control_or_is_out_of_the_apps_reach():
    calls = (
        node
        for file in (ROOT / "src").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("Setting", "as_in")
    )
    keys = {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}
    assert keys - LABELS.keys() == {"cache.dir", "report.slice_by"}


def test_a_plain_error_is_as_it_was():
    assert ragtriage.UserError("No {0}.").args == ("No {0}.",)
    assert str(UserError("Set ", Message(Setting("judge.model")), ".")) == "Set judge.model."


def test_a_stop_does_not_wait_for_a_hung_request_and_sends_no_other(server):
    released, stop, ended = threading.Event(), threading.Event(), []
    server.script = stalling(server, 1, released)
    job = prepare(ITEMS, overrides=server.overrides(concurrency=2))

    def work():
        with stopped_by(stop), pytest.raises(Stopped):
            job.run(lambda rows: None)
        ended.append(True)

    threading.Thread(target=work).start()
    wait_until(lambda: server.active == 2)
    stop.set()
    wait_until(lambda: ended, seconds=30)
    released.set()
    wait_until(lambda: job.estimate()["cold"]["calls"] - job.estimate()["spent"]["calls"] == 2)
    assert len(server.requests) == 2


def test_the_time_left_is_by_the_pace_after_what_was_cached():
    now = [0.0]
    watch = Watch(clock=lambda: now[0])
    for now[0], done in ((0, 0), (0.1, 10), (0.2, 50)):
        watch.progress("Scoring", done, 100)
    assert watch.seconds_left is None
    now[0] = 20.2
    watch.progress("Scoring", 60, 100)
    assert watch.seconds_left == pytest.approx(80)
