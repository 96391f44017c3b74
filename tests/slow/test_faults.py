"""Crashes, bad servers, bad disks and other runs."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from random import Random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ragtriage
from benchmarks.harness import benchmark_items
from ragtriage.base import parquet
from ragtriage.base.errors import UserError
from ragtriage.judges.kinds.clarity import SCHEMA
from ragtriage.llm.failures import RequestFailed
from ragtriage.llm.replies import parse_reply
from ragtriage.runs.staging import staged
from tests.helpers import STORED, running, shell, wait_until
from tests.scripted import Raw, by_overlap, completion, error, stalling


@pytest.fixture
def items(tmp_path):
    return benchmark_items(30, tmp_path / "items.jsonl")


@pytest.fixture
def clean(items, server):
    """The scores with no fault, and how many requests they take."""
    scores = ragtriage.evaluate(items, overrides=server.overrides(replicate=9)).scores.drop(
        "call_ids"
    )
    sent, server.requests = len(server.requests), []
    return scores, sent


def command(items, server, name="run"):
    return [
        "ragtriage",
        "eval",
        str(items),
        "--out",
        str(items.parent / name),
        *server.arguments(concurrency=4),
    ]


def saved(items, name="run"):
    return ragtriage.load_run(items.parent / name).scores.drop("call_ids")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_after_a_kill_only_the_requests_in_flight_are_paid_twice(items, server, clean, stop, code):
    released = threading.Event()
    server.script = stalling(server, 50, released)
    allow_interrupts = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with running(
        command(items, server), stderr=subprocess.PIPE, text=True, **allow_interrupts
    ) as process:
        wait_until(lambda: len(server.requests) >= 50 and server.active == 4)
        process.send_signal(stop)
        assert process.wait(30) == code
        assert "Traceback" not in process.stderr.read()
    released.set()
    shell(command(items, server), items.parent)
    assert saved(items).equals(clean[0])
    assert len(server.requests) == clean[1] + 4


def test_with_three_replies_in_ten_faulty_no_row_is_lost_or_wrong(
    items, server, clean, quick_retries
):
    rng = Random(0)

    def faulty(request):
        whole = json.dumps(by_overlap(request))
        faults = [
            lambda: error(429, "Slow down."),
            lambda: error(500, "Oops."),
            lambda: time.sleep(1.5),
            lambda: Raw(200, completion(whole).body, cut=True),
            lambda: completion(whole[: len(whole) // 2], "length"),
            lambda: "As a language model, 7/10.",
        ]
        return rng.choice(faults)() if rng.random() < 0.3 else None

    server.script = faulty
    scores = ragtriage.evaluate(items, overrides=server.overrides(timeout=1)).scores.drop(
        "call_ids"
    )
    failed = scores["status"] == "error"
    assert scores.select("id", "metric").equals(clean[0].select("id", "metric"))
    assert scores.filter(~failed).equals(clean[0].filter(~failed))
    assert failed.mean() < 0.15
    assert len(server.requests) > 1.15 * clean[1]


def test_two_runs_share_a_cache(items, server, clean):
    server.delay = 0.02
    with running(command(items, server, "a")) as a, running(command(items, server, "b")) as b:
        assert (a.wait(200), b.wait(200)) == (0, 0)
    assert saved(items, "a").equals(clean[0])
    assert saved(items, "b").equals(clean[0])


def test_a_corrupt_entry_is_judged_again_and_a_corrupt_cache_is_named(
    items, server, clean, tmp_path, caplog
):
    overrides = server.overrides() | {"cache.dir": tmp_path / "cache"}
    ragtriage.evaluate(items, overrides=overrides)
    with sqlite3.connect(tmp_path / "cache/cache.db") as database:
        database.execute(
            "UPDATE Cache SET value = replace(value, '\"clarity\": 7', '\"clarity\": 1')"
        )
    assert ragtriage.evaluate(items, overrides=overrides).scores.drop("call_ids").equals(clean[0])
    assert "is corrupt" in caplog.text
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad/cache.db").write_text("not a database" * 100)
    with pytest.raises(UserError, match=r"Cannot use the cache in .*bad"):
        ragtriage.evaluate(items, overrides=overrides | {"cache.dir": tmp_path / "bad"})


def test_a_full_disk_leaves_the_earlier_run_intact(items, server):
    shell(command(items, server), items.parent)
    before = contents(items.parent / "run")
    small_files = {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    }
    done = shell(
        [*command(items, server), "scoring.tau=0.05"], items.parent, check=False, **small_files
    )
    assert done.returncode == 2
    assert done.stdout.splitlines()[-1].startswith(
        f"Error: Cannot write {items.parent / 'run'}: File too large"
    )
    assert contents(items.parent / "run") == before


@pytest.mark.parametrize("locked", ["run", "run/figures"])
def test_an_unwritable_folder_is_refused_before_the_judge_is_paid(items, server, locked):
    ragtriage.load_run(STORED / "run").save(items.parent / "run")
    before = contents(items.parent / "run")
    (items.parent / locked).chmod(0o555)
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = shell([*as_a_user, *command(items, server)], items.parent, check=False)
    (items.parent / locked).chmod(0o755)
    assert done.returncode == 2
    assert done.stdout.startswith(f"Error: Cannot write {items.parent / locked}: Permission denied")
    assert not server.requests
    assert contents(items.parent / "run") == before


def test_saving_replaces_and_deletes_only_its_own_files(tmp_path):
    run = ragtriage.load_run(STORED / "run")
    (tmp_path / "run/figures").mkdir(parents=True)
    for name in ("notes.txt", "figures/mine.png", "report.md"):
        (tmp_path / "run" / name).write_text("mine")
    with pytest.raises(UserError, match=r"report\.md exists"):
        run.save(tmp_path / "run")
    (tmp_path / "run/report.md").rename(tmp_path / "outside.md")
    run.save(tmp_path / "run")
    assert (tmp_path / "run/plan.parquet").exists()
    with (tmp_path / "run/.ragtriage-run-files").open("a") as ledger:
        ledger.write("\n../outside.md")
    ragtriage.evaluate(run.samples, ["mrr"]).save(tmp_path / "run")
    assert not (tmp_path / "run/plan.parquet").exists()
    kept = ("run/notes.txt", "run/figures/mine.png", "outside.md")
    assert [(tmp_path / name).read_text() for name in kept] == ["mine"] * 3


def test_saving_sweeps_up_after_a_crash_and_waits_for_a_run_that_is_still_writing(tmp_path):
    crash = "import os, pathlib, ragtriage.runs.staging as s\nwith s.staged(pathlib.Path()): os._exit(9)"
    shell([sys.executable, "-c", crash], tmp_path, check=False)
    (tmp_path / ".ragtriage-scratch/left.txt").touch()

    def save_second():
        with staged(tmp_path) as second:
            (second / "a.txt").write_text("second")

    with staged(tmp_path) as first:
        (waiting := threading.Thread(target=save_second)).start()
        waiting.join(0.3)
        (first / "a.txt").write_text("first")
    waiting.join()
    assert (tmp_path / "a.txt").read_text() == "second"
    assert not list(tmp_path.rglob("left.txt"))


def test_a_newer_format_is_refused_by_name(tmp_path):
    (tmp_path / "run.json").write_text('{"format_version": 3}')
    with pytest.raises(UserError, match=r"run\.json has format version 3.*Upgrade ragtriage"):
        ragtriage.load_run(tmp_path)


def test_a_newer_run_is_not_written_over_but_a_damaged_one_is(tmp_path):
    run = ragtriage.load_run(STORED / "run")
    run.save(tmp_path)
    (tmp_path / "run.json").write_text('{"format_version": 3}')
    before = contents(tmp_path)
    with pytest.raises(UserError, match=r"run\.json has format version 3"):
        run.save(tmp_path)
    assert contents(tmp_path) == before

    for name in ("run.json", "samples.parquet"):
        (tmp_path / name).write_text("{")
    assert ragtriage.load_run(run.save(tmp_path)).scores.equals(run.scores)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("run.json", lambda path: path.write_text('{"format_version": 1}')),
        ("run.json", lambda path: path.write_bytes(path.read_bytes()[:500])),
        ("scores.parquet", lambda path: path.write_bytes(path.read_bytes()[:500])),
        ("scores.parquet", lambda path: shutil.copy(path.with_name("calls.parquet"), path)),
        ("scores.parquet", lambda path: parquet.write(path, pl.read_parquet(path)[1:])),
        ("calls.parquet", lambda path: path.unlink()),
    ],
)
def test_a_damaged_run_folder_is_named(tmp_path, name, damage):
    folder = shutil.copytree(STORED / "run", tmp_path / "run")
    damage(folder / name)
    with pytest.raises(UserError, match=name):
        ragtriage.load_run(folder)


PIECES = st.lists(
    st.sampled_from(["{", "}", '"', "\\", "```", "</think>", "<think>", "[", " a", "\n", "é"])
).map("".join)
PROSE = st.text("ab `\n.:", max_size=20)


@given(PIECES, st.integers(0, 10), PROSE, PROSE)
def test_a_verdict_is_found_whatever_it_says_and_whatever_prose_surrounds_it(
    reason, clarity, before, after
):
    verdict = {"reason": reason, "clarity": clarity, "suggestions": []}
    assert parse_reply(before + json.dumps(verdict) + after, SCHEMA) == verdict


@given(PIECES, st.floats(0, 0.99))
def test_a_cut_verdict_is_never_read(reason, share):
    whole = json.dumps({"reason": reason, "clarity": 10, "suggestions": ["x"]})
    with pytest.raises(RequestFailed):
        parse_reply(whole[: int(share * len(whole))], SCHEMA)
