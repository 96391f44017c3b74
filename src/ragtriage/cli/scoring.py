"""list-metrics, eval and agentic."""

from __future__ import annotations

import inspect
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from ragtriage.base.errors import UserError
from ragtriage.cli.outputs import Outputs
from ragtriage.cli.terminal import show
from ragtriage.config.composing import parse_overrides
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.report.document import Table
from ragtriage.report.flat import FORMATS
from ragtriage.report.run_report import estimate_summary
from ragtriage.runs.job import Job, prepare
from ragtriage.text.sentences import comma_separated


def list_metrics(arguments: Namespace) -> None:
    rows = [
        (metric.name, ", ".join(metric.needs), "yes" if metric.judged else "no", metric.description)
        for metric in BUILT_IN.values()
    ]
    rows += [(name, "agentic mode", "", inspect.getdoc(f) or "") for name, f in COMPOSITES.items()]
    show([Table(pl.DataFrame(rows, schema=["Metric", "Needs", "Judge", "Score"], orient="row"))])


def evaluate(arguments: Namespace) -> int:
    [source], overrides = arguments.paths, parse_overrides(arguments.overrides)
    formats = comma_separated(arguments.format.lower())
    if unknown := set(formats) - set(FORMATS):
        raise UserError(f"There is no format {unknown.pop()!r}: use {', '.join(FORMATS)}.")
    agentic = arguments.command.name == "agentic"
    job = prepare(source, arguments.metrics, overrides=overrides, agentic=agentic)
    default = None if arguments.out_base else Path("reports", str(job.settings.run.name))
    work = [(job, Outputs(arguments.out or default, arguments.out_base, formats))]
    if name := arguments.agentic_out:
        folder = name if arguments.out or default else None
        second = prepare(source, overrides=overrides, agentic=True)
        work.append((second, Outputs(folder, name, formats)))

    with cache_of(arguments) as with_cache:
        if arguments.dry_run:
            for job, _ in work:
                show(estimate_summary(job.samples.height, with_cache(job).estimate()))
            return 0
        for _, outputs in work:
            outputs.check(source)
        return max(outputs.finish(with_cache(job).run()) for job, outputs in work)


@contextmanager
def cache_of(arguments: Namespace) -> Iterator[Callable[[Job], Job]]:
    """--no-cache is an empty cache for this command alone, so equal requests still go once."""
    if not arguments.no_cache:
        yield lambda job: job
        return
    with tempfile.TemporaryDirectory(prefix="ragtriage-", ignore_cleanup_errors=True) as empty:
        yield lambda job: job.using(cache=Path(empty))
