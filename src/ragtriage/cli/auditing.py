"""audit and calibrate."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from ragtriage import auditing
from ragtriage.cli.scoring import cache_of, finish
from ragtriage.cli.terminal import show
from ragtriage.config import parse_overrides
from ragtriage.errors import UserError
from ragtriage.evaluation import prepare
from ragtriage.report import audit_sections
from ragtriage.report.folder import RUN_FILES
from ragtriage.report.label_sheet import export_sheet
from ragtriage.report.staging import check_writable
from ragtriage.run import results_of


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
    found = auditing.audit(folder, arguments.labels, random=arguments.random, plant=arguments.plant)
    saved = found.save(arguments.out or folder)
    for section in audit_sections.audit(found._results, found._tables):
        show(section.blocks)
    print(f"Report: {saved}")


def calibrate(arguments: Namespace) -> int:
    job = prepare(
        arguments.paths[0], arguments.metrics, overrides=parse_overrides(arguments.overrides)
    )
    judges = list(arguments.judge)
    if arguments.temperatures:
        for draw, value in enumerate(
            values := [t.strip() for t in arguments.temperatures.split(",")]
        ):
            repeat = f" judge.replicate={job.settings.judge.replicate + draw}" * (
                value in values[:draw]
            )
            judges.append(f"judge.temperature={value}{repeat}")
    folder = arguments.out or Path("reports", f"{job.settings.run.name}-calibration")
    check_writable(folder, RUN_FILES)
    with cache_of(arguments) as fresh:
        return int(finish(auditing.calibrated(fresh(job), judges), folder) > 0)
