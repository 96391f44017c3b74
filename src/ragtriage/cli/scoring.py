"""list-metrics, eval and agentic."""

from __future__ import annotations

from argparse import Namespace

import polars as pl

from ragtriage.base.errors import UserError
from ragtriage.cli.outputs import Outputs, run_all
from ragtriage.config.composing import comma_separated
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.report.document import Table
from ragtriage.report.flat import FORMATS
from ragtriage.report.terminal import show
from ragtriage.runs.preparing import prepare


def list_metrics(arguments: Namespace) -> None:
    rows = [
        (metric.name, ", ".join(metric.needs), "yes" if metric.judged else "no", metric.description)
        for metric in BUILT_IN.values()
    ]
    rows += [(name, "agentic mode", "", one.description) for name, one in COMPOSITES.items()]
    show([Table(pl.DataFrame(rows, schema=["Metric", "Needs", "Judge", "Score"], orient="row"))])


def evaluate(arguments: Namespace) -> int:
    [source], overrides = arguments.paths, arguments.overrides
    formats = comma_separated(arguments.format.lower())
    if unknown := set(formats) - set(FORMATS):
        raise UserError(f"There is no format {unknown.pop()!r}: use {', '.join(FORMATS)}.")
    agentic = arguments.command.name == "agentic"
    job = prepare(source, arguments.metrics, overrides=overrides, agentic=agentic)
    has_folder = bool(arguments.out or not arguments.out_base)
    work = [(job, Outputs(source, has_folder, arguments.out, arguments.out_base, formats))]
    if name := arguments.agentic_out:
        second = prepare(source, overrides=overrides, agentic=True)
        work.append((second, Outputs(source, has_folder, name, name, formats)))
    return run_all(work, arguments.no_cache, arguments.dry_run)
