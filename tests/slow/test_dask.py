"""A real scheduler and two worker processes, on loopback."""

import subprocess
import threading
from contextlib import ExitStack

import pytest
from distributed import Client

import ragtriage
from benchmarks.harness import benchmark_items
from ragtriage.errors import UserError
from tests.helpers import free_port, running, shell, wait_until
from tests.scripted import error, stalling

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def items(tmp_path):
    return benchmark_items(40, tmp_path / "items.jsonl")


@pytest.fixture
def cluster(tmp_path):
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    with ExitStack() as stack:
        stack.enter_context(running(["dask", "scheduler", "--port", str(port), *LOOPBACK], **QUIET))
        worker = ["dask", "worker", address, "--no-nanny", "--nthreads", "1", *LOOPBACK, "--name"]
        workers = [
            stack.enter_context(running([*worker, name], cwd=tmp_path, **QUIET)) for name in "ab"
        ]
        with Client(address, timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        yield {"engine": "dask", "engine.address": address, "engine.partition": 5}, workers


def test_a_killed_worker_costs_its_partition_and_the_limits_are_shared(
    items, server, cluster, tmp_path
):
    engine, workers = cluster
    inline = ragtriage.evaluate(items, overrides=server.overrides())
    needed, server.requests, server.most_active = len(server.requests), [], 0
    server.script = lambda request: workers[0].kill() if len(server.requests) == 60 else None
    overrides = (
        server.overrides(requests_per_minute=2400, concurrency=4)
        | engine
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
    with pytest.raises(UserError, match="HTTP 401"):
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
    shell(command, tmp_path)
    run = ragtriage.load_run(tmp_path / "run")
    assert run._results.calls["cached"].sum() >= 15 * finished >= 30  # of 17, two may be shared
    assert run.scores.equals(ragtriage.evaluate(items, overrides=server.overrides()).scores)
    assert not list(tmp_path.glob("cache/partitions/*"))
