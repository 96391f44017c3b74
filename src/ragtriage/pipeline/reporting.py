"""The stages that read the scores. They import what is slow to load, so that the others need not."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import polars as pl

from ragtriage.base import parquet
from ragtriage.base.files import FORMAT_VERSION, write_json, write_text
from ragtriage.pipeline.project import read_job, remove_all_but, score_stages
from ragtriage.pipeline.scoring import offer_retry, retry_command
from ragtriage.runs.job import Job
from ragtriage.runs.results import Results
from ragtriage.runs.score_files import read_score_set


def stats(frozen: Path, scores: Path, tables: Path, means: Path) -> None:
    from ragtriage.analysis.outcomes import outcomes_of
    from ragtriage.analysis.plots import plots
    from ragtriage.analysis.statistics import statistics

    job = read_job(frozen)
    results = _results(job, scores)
    remove_all_but((path for pair in _files(job, scores) for path in pair), scores, "*.parquet")
    found = statistics(results)
    for name, table in found.items():
        parquet.write(tables / f"{name}.parquet", table)
    for name, table in plots(results, found).items():
        write_json(tables / "plots" / f"{name}.json", table.to_dicts())
    outcomes = outcomes_of(found["diagnoses"], results.samples).as_numbers()
    scored = found["summary"].drop_nulls("mean").select("metric", pl.col("mean").round(4))
    write_json(means, {**outcomes, **dict(scored.iter_rows()), "errors": results.errors})


def report(frozen: Path, scores: Path, tables: Path, reports: Path, pointer: Path) -> None:
    from ragtriage.report import terminal
    from ragtriage.report.lead import lead
    from ragtriage.report.saving import save_run

    job = read_job(frozen)
    results = _results(job, scores)
    stored = {path.stem: parquet.read(path) for path in tables.glob("*.parquet")}
    is_current = all(header["format_version"] == FORMAT_VERSION for _, header in stored.values())
    known = {name: table for name, (table, _) in stored.items()} if is_current else None
    folder = reports / results.manifest["name"]
    results, found = save_run(results, folder, known)
    write_text(pointer, f"{folder.as_posix()}\n")
    terminal.show(lead(results, found))
    offer_retry(results.scores, job.settings)
    print(f"Report: {folder}")


def _files(job: Job, folder: Path) -> list[tuple[Path, Path]]:
    return [
        (folder / f"{stage.stem}.parquet", folder / f"{stage.stem}.calls.parquet")
        for stage in score_stages(job.settings)
    ]


def _results(job: Job, folder: Path) -> Results:
    from ragtriage.analysis.labelling import with_known_labels

    results = job.results([read_score_set(*pair, job) for pair in _files(job, folder)])
    retry = retry_command(results.scores, job.settings)
    return with_known_labels(replace(results, manifest=results.manifest | {"retry": retry}))
