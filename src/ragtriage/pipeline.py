"""The stages of dvc.yaml. Each reads params.yaml and imports only what it needs, to start fast."""

from __future__ import annotations

import logging
import re
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from ragtriage import parquet
from ragtriage.files import digest, write_json, write_text
from ragtriage.metrics.registry import resolve
from ragtriage.scoring.results import Results, describe_run, warnings
from ragtriage.scoring.tables import distinct
from ragtriage.settings import Settings, validated

log = logging.getLogger(__name__)


def build(items: Path, jsonl: Path, ragas_json: Path) -> None:
    from ragtriage.samples.datasets import build_dataset
    from ragtriage.samples.exports import write_exports

    samples, source = build_dataset(_settings())
    parquet.write(items, samples, source)
    write_exports(samples, jsonl, ragas_json)
    print(f"Built {samples.height} items.")


def freeze(items: Path, frozen: Path) -> None:
    from ragtriage.samples.provenance import git_state

    generator = _settings().generator
    samples, source = parquet.read(items)
    recorded = {
        "generator_model": generator.model,
        "temperature": generator.temperature,
        "top_k": generator.top_k,
    }
    parquet.write(frozen, samples, source | git_state() | recorded)


def score(metric: str, frozen: Path, scores_path: Path, calls_path: Path) -> None:
    """It exits 0 even with `error` rows, since DVC would otherwise make no report."""
    from ragtriage.console import progress
    from ragtriage.judges.factory import make_judge
    from ragtriage.scoring.engine import score_inline

    settings = _settings()
    samples, provenance = parquet.read(frozen)
    if metric == settings.metrics[0]:
        for warning in warnings(settings, provenance):
            log.warning(warning)
    judge = make_judge(settings.judge, settings.cache.folder)
    with progress(metric, samples.height) as advance:
        scores, calls = score_inline(samples, resolve([metric]), judge, settings.scoring, advance)
    parquet.write(scores_path, scores)
    parquet.write(calls_path, calls)
    if retry := _retry(scores):
        log.warning(
            "%d rows are errors. To retry only those: %s",
            (scores["status"] == "error").sum(),
            retry,
        )


def stats(frozen: Path, scores: Path, tables: Path, means: Path) -> None:
    from ragtriage.analysis.statistics import statistics

    settings = _settings()
    results = _results(settings, frozen, scores)
    found = statistics(results, settings.stats)
    for name, table in found.items():
        parquet.write(tables / f"{name}.parquet", table)
    scored = found["summary"].drop_nulls("mean").select("metric", pl.col("mean").round(4))
    write_json(means, {**dict(scored.iter_rows()), "errors": results.errors})


def report(frozen: Path, scores: Path, tables: Path, reports: Path, pointer: Path) -> None:
    from ragtriage.report.folder import write_run

    results = _results(_settings(), frozen, scores)
    folder = reports / results.manifest["name"]
    write_run(results, {p.stem: parquet.read(p)[0] for p in tables.glob("*.parquet")}, folder)
    write_text(pointer, f"{folder.as_posix()}\n")
    if retry := results.manifest["retry"]:
        log.warning("%d rows are errors. To retry only those: %s", results.errors, retry)
    print(f"Report: {folder}")


def run_name(settings: Settings) -> str:
    """Readable, and with a digest of whatever else makes two runs different experiments."""
    judge = settings.judge
    different: list[Any] = [
        settings.dataset.model_dump(exclude_unset=True),
        settings.generator.model_dump(exclude_unset=True, exclude={"concurrency", "timeout"}),
        [judge.name, judge.model, judge.base_url, judge.temperature, judge.replicate],
    ]
    model = re.sub(r"[^A-Za-z0-9.]+", "-", (judge.model or "").split("/")[-1])[:40].strip("-")
    return "-".join(filter(None, [settings.dataset.name, judge.name, model, digest(different)[:6]]))


def _settings() -> Settings:
    settings = validated(yaml.safe_load(Path("params.yaml").read_bytes()))
    resolve(settings.metrics)
    named = settings.run.model_copy(update={"name": settings.run.name or run_name(settings)})
    return settings.model_copy(update={"run": named})


def _results(settings: Settings, frozen: Path, folder: Path) -> Results:
    """Only the files that the params name: DVC leaves those of a metric that was dropped."""
    samples, provenance = parquet.read(frozen)
    scores = pl.concat(parquet.read(folder / f"{name}.parquet")[0] for name in settings.metrics)
    calls = distinct(
        [parquet.read(folder / f"{name}.calls.parquet")[0] for name in settings.metrics]
    )
    manifest = describe_run(settings, resolve(settings.metrics), provenance, calls)
    return Results(samples, scores, calls, manifest | {"retry": _retry(scores)})


def _retry(scores: pl.DataFrame) -> str | None:
    """Without -s, DVC would also force freeze, and replace the answers."""
    failed = scores.filter(pl.col("status") == "error", pl.col("reason") != "generation_failed")
    stages = " ".join(f"score@{name}" for name in failed["metric"].unique(maintain_order=True))
    return f"dvc repro -f -s {stages} && dvc repro" if stages else None
