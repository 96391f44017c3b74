"""list-metrics, eval and agentic."""

from __future__ import annotations

import inspect
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl

from ragtriage.analysis.statistics import statistics
from ragtriage.cli.terminal import show
from ragtriage.config import parse_overrides
from ragtriage.errors import UserError
from ragtriage.evaluation import Job, prepare
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.report.document import Table
from ragtriage.report.flat import FORMATS, write_flat
from ragtriage.report.folder import RUN_FILES, write_run
from ragtriage.report.run_report import closing_summary, estimate_summary
from ragtriage.report.staging import check_writable
from ragtriage.scoring.results import Results


def list_metrics(arguments: Namespace) -> None:
    rows = [
        (metric.name, ", ".join(metric.needs), "yes" if metric.judged else "no", metric.description)
        for metric in BUILT_IN.values()
    ]
    rows += [(name, "agentic mode", "", inspect.getdoc(f) or "") for name, f in COMPOSITES.items()]
    show([Table(pl.DataFrame(rows, schema=["Metric", "Needs", "Judge", "Score"], orient="row"))])


def evaluate(arguments: Namespace) -> int:
    [source], overrides = arguments.paths, parse_overrides(arguments.overrides)
    formats = [name.strip().lower() for name in arguments.format.split(",")]
    if unknown := set(formats) - set(FORMATS):
        raise UserError(f"There is no format {unknown.pop()!r}: use {', '.join(FORMATS)}.")
    job = prepare(
        source, arguments.metrics, overrides=overrides, agentic=arguments.name == "agentic"
    )
    default = None if arguments.out_base else Path("reports", str(job.settings.run.name))
    work = [(job, arguments.out or default, arguments.out_base)]
    if second := getattr(arguments, "agentic_out", None):
        work.append(
            (prepare(source, overrides=overrides, agentic=True), work[0][1] and second, second)
        )
    for _, folder, base in [] if arguments.dry_run else work:
        _check_outputs(source, folder, base, formats)
    errors = 0
    with cache_of(arguments) as fresh:
        for job, folder, base in work:
            if arguments.dry_run:
                show(estimate_summary(job.samples.height, fresh(job).estimate()))
            else:
                errors += finish(fresh(job).run(), folder, base, formats)
    return int(errors > 0)


@contextmanager
def cache_of(arguments: Namespace) -> Iterator[Callable[[Job], Job]]:
    """--no-cache is an empty cache for this command alone, so equal requests still go once."""
    with tempfile.TemporaryDirectory(prefix="ragtriage-") as empty:
        yield lambda job: replace(job, cache_folder=Path(empty)) if arguments.no_cache else job


def _check_outputs(
    source: Path, folder: Path | None, base: Path | None, formats: list[str]
) -> None:
    if folder:
        check_writable(folder, RUN_FILES)
    if base:
        check_writable(base.parent)
        if source.resolve() in {Path(f"{base}.{suffix}").resolve() for suffix in formats}:
            raise UserError(
                f"The exports named {base} would replace the input. Choose another name."
            )


def finish(
    results: Results, folder: Path | None, base: Path | None = None, formats: Sequence[str] = ()
) -> int:
    """Write and sum up a run, and return its count of errors."""
    tables = statistics(results)
    if folder:
        write_run(results, tables, folder)
    written = write_flat(results, tables, base, formats) if base else []
    show(closing_summary(results, tables))
    show([f"Wrote {path}" for path in written] + [f"Report: {folder}"] * bool(folder))
    return results.errors
