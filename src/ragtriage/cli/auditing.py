"""audit and calibrate."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from ragtriage.analysis.statistics import statistics
from ragtriage.api import auditing
from ragtriage.api.run import results_of
from ragtriage.base.errors import UserError
from ragtriage.cli.outputs import Outputs
from ragtriage.cli.scoring import cache_of
from ragtriage.cli.terminal import show
from ragtriage.config.composing import parse_overrides
from ragtriage.report import audit_sections
from ragtriage.report.folder import check_run_folder, write_run
from ragtriage.report.label_sheet import export_sheet
from ragtriage.runs.job import prepare
from ragtriage.text.sentences import comma_separated


def audit(arguments: Namespace) -> None:
    [folder] = arguments.paths
    if arguments.export:
        if arguments.rows < 1:
            raise UserError("--rows must be at least 1.")
        rows = export_sheet(results_of(folder), arguments.export, arguments.rows)
        print(
            f"Wrote {rows} random items to {arguments.export}. Fill any label_ columns from the top, "
            f"1 for good and 0 for bad. Then: ragtriage audit {folder} --labels {arguments.export}"
        )
        return
    out = arguments.out or folder
    check_run_folder(out)
    results = auditing.audited(
        results_of(folder), arguments.labels, arguments.random, arguments.plant
    )
    tables = statistics(results)
    write_run(results, tables, out)
    for section in audit_sections.audit(results, tables):
        show(section.blocks)
    print(f"Report: {out}")


def calibrate(arguments: Namespace) -> int:
    [source] = arguments.paths
    job = prepare(source, arguments.metrics, overrides=parse_overrides(arguments.overrides))
    temperatures = comma_separated(arguments.temperatures)
    judges = list(arguments.judge)
    for draw, value in enumerate(temperatures):
        # A temperature that is given again asks for an independent draw at it.
        replicate = job.settings.judge.replicate + (draw if value in temperatures[:draw] else 0)
        judges.append(f"judge.temperature={value} judge.replicate={replicate}")
    outputs = Outputs(arguments.out or Path("reports", f"{job.settings.run.name}-calibration"))
    outputs.check(source)
    with cache_of(arguments) as with_cache:
        return outputs.finish(auditing.calibrated(with_cache(job), judges))
