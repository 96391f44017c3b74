"""The stages of dvc.yaml. Each reads params.yaml and imports only what it needs, to start fast."""

from __future__ import annotations

import logging
from pathlib import Path

import polars as pl
import yaml

from ragtriage import parquet
from ragtriage.console import progress
from ragtriage.errors import UserError
from ragtriage.files import write_json, write_text
from ragtriage.metrics.registry import resolve
from ragtriage.scoring import engine
from ragtriage.scoring.ragas_scores import check_ragas, ragas_metrics, score_with_ragas
from ragtriage.scoring.results import Results, check_slices, describe_run, totals, warnings
from ragtriage.scoring.tables import distinct
from ragtriage.settings import Price, Settings, validated

log = logging.getLogger(__name__)
_RETRY = "%d rows are errors. To retry only those: %s"


def build(items: Path, jsonl: Path, ragas_json: Path) -> None:
    from ragtriage.analysis.labels import check_labels
    from ragtriage.samples.datasets import build_dataset
    from ragtriage.samples.exports import write_exports

    settings = _settings()
    samples, source = build_dataset(settings)
    check_slices(samples, settings)
    check_labels(samples, settings.metrics)
    parquet.write(items, samples, source)
    write_exports(samples, jsonl, ragas_json)
    print(f"Built {samples.height} items.")


def watch(dependency: Path, stamp: Path) -> None:
    """DVC cannot take a list as a stage's deps, so each entry has a stage that freeze depends on."""
    from ragtriage.generators.journal import content_digest

    if ".." in dependency.parts:
        raise UserError(f"generator.deps: give {dependency} as an absolute path, without '..'.")
    write_text(stamp, content_digest(dependency))


def freeze(items: Path, frozen: Path) -> None:
    """It exits 0 even if some questions failed: they are recorded, and scored as errors."""
    from ragtriage.generators.freeze import freeze

    samples, source = parquet.read(items)
    with progress("freeze", samples.height) as advance:
        freeze(samples, source, _settings().generator, frozen, advance)


def score(metric: str, frozen: Path, scores_path: Path, calls_path: Path) -> None:
    """It exits 0 even with `error` rows, since DVC would otherwise make no report."""
    settings = _settings()
    samples, provenance = parquet.read(frozen)
    if metric == settings.metrics[0]:
        for warning in warnings(settings, provenance):
            log.warning(warning)
    recipe = engine.Recipe(
        resolve([metric]), settings.scoring, settings.judge, settings.cache.folder
    )
    with progress(metric, samples.height) as advance:
        scores, calls = engine.score(samples, recipe, settings.engine, advance)
    _write_scores(scores, calls, scores_path, calls_path)


def calibrate(metric: str, frozen: Path, scores_path: Path, calls_path: Path) -> None:
    from ragtriage.scoring.calibration import panel, score_with_each

    settings = _settings()
    samples, _ = parquet.read(frozen)
    members = panel(settings.calibration.judges, settings.judge)
    with progress(f"calibration_{metric}", samples.height * len(members)) as advance:
        _, scores, calls = score_with_each(
            samples, resolve([metric]), members, settings, settings.cache.folder, advance
        )
    _write_scores(scores, calls, scores_path, calls_path)


def ragas(metric: str, frozen: Path, scores_path: Path, calls_path: Path) -> None:
    settings = _settings()
    samples, _ = parquet.read(frozen)
    metrics = ragas_metrics(samples, [metric])
    with progress(f"ragas_{metric}", samples.height * len(metrics)) as advance:
        scores, calls = score_with_ragas(samples, metrics, settings, settings.cache.folder, advance)
    _write_scores(scores, calls, scores_path, calls_path)


def stats(frozen: Path, scores: Path, tables: Path, means: Path) -> None:
    from ragtriage.analysis.statistics import statistics

    settings = _settings()
    results = _results(settings, frozen, scores)
    check_slices(results.samples, settings)
    found = statistics(results)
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
        log.warning(_RETRY, results.errors, retry)
    print(f"Report: {folder}")


def _settings() -> Settings:
    settings = validated(yaml.safe_load(Path("params.yaml").read_bytes()))
    resolve(settings.metrics)
    check_ragas(settings)
    dataset = settings.dataset
    return settings.named(Path(dataset.path or "").stem if dataset.name == "file" else dataset.name)


def _write_scores(
    scores: pl.DataFrame, calls: pl.DataFrame, scores_path: Path, calls_path: Path
) -> None:
    parquet.write(scores_path, scores)
    parquet.write(calls_path, calls)
    if retry := _retry(scores):
        log.warning(_RETRY, (scores["status"] == "error").sum(), retry)


def _results(settings: Settings, frozen: Path, folder: Path) -> Results:
    """Only the files that the params name: DVC leaves those of a stage that was dropped."""
    samples, provenance = parquet.read(frozen)
    names = [*settings.metrics, *(f"calibration_{name}" for name in settings.calibration.metrics)]
    names += [f"ragas_{name}" for name in settings.ragas.metrics]
    scores = pl.concat(parquet.read(folder / f"{name}.parquet")[0] for name in names)
    calls = distinct([parquet.read(folder / f"{name}.calls.parquet")[0] for name in names])
    manifest = describe_run(settings, resolve(settings.metrics), provenance, calls)
    if settings.calibration.metrics:
        manifest["panel"] = settings.calibration.judges
        manifest["totals"] = totals(calls, Price())  # the judges have different prices
    return Results(samples, scores, calls, manifest | {"retry": _retry(scores)})


def _retry(scores: pl.DataFrame) -> str | None:
    """Without -s, DVC would also force freeze, and replace the answers."""
    failed = scores.filter(pl.col("status") == "error", pl.col("reason") != "generation_failed")
    stages = " ".join(map(_stage_of, failed["metric"].unique(maintain_order=True)))
    return f"dvc repro -f -s {stages} && dvc repro" if stages else None


def _stage_of(metric: str) -> str:
    kind, _, rest = metric.partition("_")
    return {"calibration": f"calibrate@{rest}", "ragas": f"ragas@{rest}"}.get(
        kind, f"score@{metric}"
    )
