"""audit and calibrate."""

from __future__ import annotations

from argparse import Namespace

from ragtriage.api import auditing
from ragtriage.api.run import results_of
from ragtriage.base.errors import UserError
from ragtriage.cli.outputs import Outputs, run_all
from ragtriage.config.composing import comma_separated
from ragtriage.report import audit_sections
from ragtriage.report.document import Headline
from ragtriage.report.label_sheet import export_sheet
from ragtriage.report.lead import overruled_by_people
from ragtriage.report.review_section import review
from ragtriage.report.terminal import show
from ragtriage.runs.folder import check_run_folder
from ragtriage.runs.preparing import as_calibration, prepare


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
    found = auditing.audit(folder, arguments.labels, random=arguments.random, plant=arguments.plant)
    found.save(out)
    results, tables = found._results, found._tables
    if results.rulings:
        show([Headline(str(found.outcomes)), *overruled_by_people(results)])
    for section in [*review(tables), *audit_sections.audit(results, tables)]:
        show(section.blocks)
    print(f"Report: {out}")


def calibrate(arguments: Namespace) -> int:
    [source] = arguments.paths
    job = prepare(source, arguments.metrics, overrides=arguments.overrides)
    temperatures = comma_separated(arguments.temperatures)
    judges = list(arguments.judge)
    for draw, value in enumerate(temperatures):
        # A temperature that is given again asks for an independent draw at it.
        replicate = job.settings.judge.replicate + (draw if value in temperatures[:draw] else 0)
        judges.append(f"judge.temperature={value} judge.replicate={replicate}")
    outputs = Outputs(source, chosen_folder=arguments.out)
    return run_all([(as_calibration(job, judges), outputs)], arguments.no_cache)
