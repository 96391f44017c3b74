"""A real scheduler and two worker processes, on loopback."""

import os
import signal
import subprocess
import threading
from contextlib import ExitStack

import pytest
from distributed import Client

import ragtriage
from benchmarks.harness import benchmark_items
from ragtriage.base.errors import UserError
from ragtriage.judges.local import models
from ragtriage.runs.preparing import prepare
from ragtriage.scoring.inline import Recipe, score_inline
from ragtriage.scoring.partitions import Partitions
from tests.helpers import ROOT, free_port, running, shell, wait_until
from tests.scripted import error, stalling
from tests.test_fit import CROPS, orchard

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def items(tmp_path):
    return benchmark_items(40, tmp_path / "items.jsonl")


class Cluster:
    """Each worker has a home of its own, as it would on another machine."""

    def __init__(self, stack, folder):
        self._stack, self._folder = stack, folder
        address = f"tcp://127.0.0.1:{(port := free_port())}"
        self.engine = {"engine": "dask", "engine.address": address, "engine.partition": 5}
        self.scheduler = self._start("scheduler", "--port", str(port))
        self.client = stack.enter_context(Client(address, timeout=90, set_as_default=False))

    def add_worker(self, name, wait=True):
        home = {"XDG_CACHE_HOME": str(self._folder / name)}
        words = [self.engine["engine.address"], "--no-nanny", "--nthreads", "1", "--name", name]
        count = len(self.client.nthreads())
        worker = self._start("worker", *words, env=os.environ | home)
        if wait:
            self.client.wait_for_workers(count + 1, timeout=90)
        return worker

    def _start(self, *words, **options):
        command = ["dask", *words, *LOOPBACK]
        return self._stack.enter_context(running(command, cwd=self._folder, **QUIET, **options))


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path)


def test_a_killed_worker_costs_its_partition_and_the_limits_are_shared(
    items, server, cluster, tmp_path
):
    workers = [cluster.add_worker(name) for name in "ab"]
    inline = ragtriage.evaluate(items, overrides=server.overrides())
    needed, server.requests, server.most_active = len(server.requests), [], 0
    server.script = lambda request: workers[0].kill() if len(server.requests) >= 60 else None
    overrides = (
        server.overrides(requests_per_minute=2400, concurrency=4)
        | cluster.engine
        | {"cache.dir": tmp_path / "cache"}
    )
    assert ragtriage.evaluate(items, overrides=overrides).scores.equals(inline.scores)
    assert workers[0].poll() is not None
    assert needed <= len(server.requests) <= 8 * 17 + 17  # 8 partitions of 17 requests, one lost
    assert server.most_active <= 4
    assert server.requests[59].at - server.requests[0].at >= 55 / 40
    assert len(list(tmp_path.glob("cache/workers/*/cache.db"))) == 2
    assert not (tmp_path / "cache/cache.db").exists()

    server.script = lambda request: error(401, "No.")
    with pytest.raises(UserError, match=r"On the worker .*-b: .*HTTP 401"):
        ragtriage.evaluate(items, overrides=overrides | {"judge.model": "other"})


def test_a_killed_driver_keeps_its_finished_partitions(items, server, tmp_path):
    released = threading.Event()
    server.script = stalling(server, 80, released)
    settings = [
        *server.arguments(),
        "engine=dask",
        "engine.workers=2",
        "engine.partition=5",
        "cache.dir=cache",
    ]
    command = ["ragtriage", "eval", str(items), "--out", "run", *settings]
    with running(command, cwd=tmp_path, **QUIET):
        wait_until(
            lambda: (
                len(server.requests) >= 80
                and len(list(tmp_path.glob("cache/partitions/*/?.parquet"))) >= 2
            )
        )
    released.set()
    finished = len(list(tmp_path.glob("cache/partitions/*/?.parquet")))
    (tmp_path / "cache/workers").rename(tmp_path / "lost-with-the-nodes")
    server.script = lambda request: None
    assert "INFO" not in shell(command, tmp_path).stdout
    run = ragtriage.load_run(tmp_path / "run")
    assert run._results.calls["cached"].sum() >= 15 * finished >= 30  # of 17, two may be shared
    assert run.scores.equals(ragtriage.evaluate(items, overrides=server.overrides()).scores)
    assert not list(tmp_path.glob("cache/partitions/*"))


def test_a_worker_that_joins_late_gets_work_and_its_own_cache(items, server, cluster, tmp_path):
    cluster.add_worker("early")
    once = threading.Lock()

    def joins(request):
        with once:
            if len(cluster.client.nthreads()) == 1:
                cluster.add_worker("late")

    server.script, server.delay = joins, 0.02
    run = ragtriage.evaluate(items, overrides=server.overrides(concurrency=2) | cluster.engine)
    assert server.most_active <= 2
    assert run.scores.equals(ragtriage.evaluate(items, overrides=server.overrides()).scores)
    for home in ("early", "late"):
        assert len(list(tmp_path.glob(f"{home}/ragtriage/workers/*/cache.db"))) == 1


def test_the_local_judge_scores_as_inline_and_each_worker_loads_a_model_once(cluster):
    for name in "ab":
        cluster.add_worker(name)
    logged, metrics = ROOT / "examples/library/logged.jsonl", ["retrieval_coverage"]
    run = ragtriage.evaluate(logged, metrics, overrides=cluster.engine | {"engine.partition": 3})
    assert run.scores.equals(ragtriage.evaluate(logged, metrics).scores)
    for hits, loads, _, models_held in cluster.client.run(
        lambda: tuple(models.load.cache_info())
    ).values():
        assert hits >= loads == models_held > 0


def test_a_scheduler_that_dies_is_named(items, server, cluster):
    cluster.add_worker("a")
    server.script = lambda request: cluster.scheduler.kill() if len(server.requests) >= 20 else None
    with pytest.raises(UserError, match="finished partitions are kept"):
        ragtriage.evaluate(items, overrides=server.overrides() | cluster.engine)


def test_code_that_the_cluster_lacks_is_named(items, cluster):
    cluster.add_worker("a")
    with pytest.raises(UserError, match="need the same ragtriage, and your own code"):
        ragtriage.evaluate(items, ["clarity"], KnownOnlyHere(), cluster.engine)


class KnownOnlyHere:
    def judge(self, questions):
        return [ragtriage.CannotJudge()] * len(questions)


def test_a_kept_partition_is_not_reused_once_the_users_metric_has_changed(items):
    def recipe(value):
        @ragtriage.metric()
        def own(sample, scoring):
            return ragtriage.Score(value)

        job = prepare(items, [own])
        return Recipe(job.metrics, job.settings.scoring, job.judge, job.cache)

    samples, first = prepare(items).samples, recipe(1)
    crashed = Partitions(samples, first, 5)
    crashed.finish(0, score_inline(crashed.waiting[0], first))
    assert list(Partitions(samples, recipe(1), 5).done) == [0]
    assert not Partitions(samples, recipe(0), 5).done


def test_ctrl_c_ends_a_local_cluster_with_one_line(items, server, tmp_path):
    released = threading.Event()
    server.script = stalling(server, 1, released)
    command = ["ragtriage", "eval", str(items), *server.arguments(), "engine=dask"]
    as_in_a_terminal = {
        "start_new_session": True,
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    with running(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, **as_in_a_terminal
    ) as process:
        wait_until(lambda: server.requests)
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    released.set()
    assert process.returncode == 130
    assert said.splitlines()[-1].startswith("Interrupted.")
    assert "Traceback" not in said


def test_a_cascade_and_its_profile_reach_a_worker_that_lacks_the_file(server, cluster, tmp_path):
    items, metrics = orchard(CROPS[:12]), ["strict_faithfulness"]
    file = ragtriage.fit(ragtriage.evaluate(items, metrics)).save(tmp_path / "profile.yaml")
    overrides = server.overrides(profile=file, sample=3) | {"judge": "cascade"}
    inline = ragtriage.evaluate(items, metrics, overrides=overrides)
    job = prepare(items, metrics, overrides=overrides | cluster.engine)
    file.unlink()
    cluster.add_worker("a")
    verdicts = ("id", "score", "decided_by")
    assert job.run().scores[verdicts].equals(inline.scores[verdicts])
    assert inline.scores["score"].to_list() == [0, 1] * 12
    assert set(inline.scores["decided_by"]) == {"local", "llm"}
