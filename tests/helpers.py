import json
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import yaml

from ragtriage.config.composing import load_settings
from ragtriage.judges.factory import set_up
from ragtriage.metrics.registry import resolve
from ragtriage.samples.sample import Sample
from ragtriage.scoring.runner import score_partition

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests/data/format-1"
CHUNKS = (
    "The Tessel Dam was finished in 1962. Marta Oyelaran designed the Tessel Dam.",
    "Walnuts ripen during autumn.",
)


def sample(id="a", **fields):
    defaults = {
        "question": "Who designed the Tessel Dam?",
        "contexts": CHUNKS,
        "answer": "Marta Oyelaran designed the Tessel Dam.",
    }
    fields = {**defaults, **fields}
    if fields["contexts"] is not None:
        fields["contexts"] = tuple(fields["contexts"])
    return Sample(id=id, **{"question_id": fields["question"], **fields})


def score(samples, metrics=None, overrides=None, judge=None):
    """{(id, metric): row}, with the evidence parsed, and the table of calls."""
    settings = load_settings(overrides)
    setup = set_up(settings.judge)
    judge = judge or setup.start(settings.cache.folder)
    chosen = resolve(metrics or settings.metrics)
    scores, calls = score_partition(
        samples, chosen, judge, setup.decided_by, settings.scoring, lambda rows: None
    )
    rows = scores.iter_rows(named=True)
    return {(r["id"], r["metric"]): r | {"details": json.loads(r["details"])} for r in rows}, calls


def one(metric, overrides=None, judge=None, **fields):
    return score([sample(**fields)], [metric], overrides, judge)[0]["a", metric]


def shell(command, cwd, check=True, **options):
    done = subprocess.run(
        command,
        cwd=cwd,
        shell=isinstance(command, str),
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **options,
    )
    assert not check or done.returncode == 0, done.stdout
    return done


def commit(folder):
    shell("git init -q && git config user.name test && git config user.email t@example.org", folder)
    shell("git add -A && git commit -q --allow-empty -m test", folder)


def clone(folder):
    """The repository as a new user gets it, with the work tree's uncommitted source."""
    listed = shell(["git", "ls-files", "--cached", "--others", "--exclude-standard"], ROOT).stdout
    for name in listed.splitlines():
        made_by_a_run = name.startswith(("reports/", "dvc.lock", "metrics.json"))
        if (ROOT / name).is_file() and not made_by_a_run:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    # A judge that was swapped in this work tree is not what a new user gets.
    (folder / "params.yaml").write_text(
        yaml.safe_dump(load_settings().as_written(), sort_keys=False)
    )
    commit(folder)
    return folder


def experiment(repo, *overrides, check=True):
    return shell(["dvc", "exp", "run", *(x for o in overrides for x in ("-S", o))], repo, check)


def latest(repo):
    return repo / (repo / "data/latest_report.txt").read_text().strip()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def answers_at(url):
    try:
        urllib.request.urlopen(url).close()
    except OSError:
        return False
    return True


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def finished(steps, output):
    """The result of a local judge's steps, where `output(task, *texts)` stands in for its models."""
    outputs = None
    while True:
        try:
            wanted = steps.send(outputs)
        except StopIteration as done:
            return done.value
        outputs = [output(*one) for one in wanted]
