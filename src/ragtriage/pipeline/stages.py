"""The stages of dvc.yaml. Each reads params.yaml and imports only what it needs, to start fast."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

import polars as pl
import yaml

from ragtriage.base import parquet
from ragtriage.base.console import progress, run_command
from ragtriage.base.errors import UserError
from ragtriage.base.files import write_json, write_text
from ragtriage.config.settings import JudgeSettings, Settings, validated
from ragtriage.metrics.registry import resolve
from ragtriage.runs.manifest import describe_run, warnings
from ragtriage.runs.results import Results
from ragtriage.scoring import engine
from ragtriage.scoring.inline import Recipe
from ragtriage.scoring.ragas_scores import check_ragas, ragas_metrics, score_with_ragas
from ragtriage.scoring.tables import Scored, merged, retryable

log = logging.getLogger(__name__)


def run_stage(name: str) -> NoReturn:
    """What a script in stages/ calls, with the arguments that dvc.yaml gives it.

    `ragtriage init` copies both into users' projects, so each stage keeps its name and arguments.
    """
    for_a_metric = {"score": score, "calibrate": calibrate, "ragas": ragas}
    others: dict[str, Callable[..., None]] = {
        "build": build,
        "watch": watch,
        "freeze": freeze,
        "stats": stats,
        "report": report,
    }
    words = sys.argv[1:]
    if name in for_a_metric:
        run_command(partial(for_a_metric[name], words[0], *map(Path, words[1:])))
    run_command(partial(others[name], *map(Path, words)))


def build(items: Path, jsonl: Path, ragas_json: Path) -> None:
    from ragtriage.analysis.labels import check_labels
    from ragtriage.analysis.statistics import check_slices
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


def score(metric: str, frozen: Path, scores: Path, calls: Path) -> None:
    """It exits 0 even with `error` rows, since DVC would otherwise make no report."""
    settings = _settings()
    samples, provenance = parquet.read(frozen)
    if metric == settings.metrics[0]:
        for warning in warnings(settings, provenance):
            log.warning(warning)
    recipe = Recipe.of(settings, resolve([metric]))
    with progress(metric, samples.height) as advance:
        found = engine.score(samples, recipe, settings.engine, advance)
    _write_scores(found, scores, calls)


def calibrate(metric: str, frozen: Path, scores: Path, calls: Path) -> None:
    from ragtriage.scoring.calibration import panel, score_with_each

    settings = _settings()
    samples, _ = parquet.read(frozen)
    members = panel(settings.calibration.judges, settings.judge)
    recipe = Recipe.of(settings, resolve([metric]))
    with progress(f"calibration_{metric}", samples.height * len(members)) as advance:
        _, found = score_with_each(samples, recipe, members, settings.engine, advance)
    _write_scores(found, scores, calls)


def ragas(metric: str, frozen: Path, scores: Path, calls: Path) -> None:
    samples, _ = parquet.read(frozen)
    recipe = Recipe.of(_settings(), ragas_metrics(samples, [metric]))
    with progress(f"ragas_{metric}", samples.height * len(recipe.metrics)) as advance:
        found = score_with_ragas(samples, recipe, advance)
    _write_scores(found, scores, calls)


def stats(frozen: Path, scores: Path, tables: Path, means: Path) -> None:
    from ragtriage.analysis.statistics import check_slices, statistics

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
    _offer_retry(results.scores)
    print(f"Report: {folder}")


def _settings() -> Settings:
    settings = validated(yaml.safe_load(Path("params.yaml").read_bytes()))
    resolve(settings.metrics)
    check_ragas(settings)
    dataset = settings.dataset
    return settings.named(Path(dataset.path or "").stem if dataset.name == "file" else dataset.name)


def _write_scores(found: Scored, scores: Path, calls: Path) -> None:
    parquet.write(scores, found.scores)
    parquet.write(calls, found.calls)
    _offer_retry(found.scores)


def _results(settings: Settings, frozen: Path, folder: Path) -> Results:
    """Only the files that the params name: DVC leaves those of a stage that was dropped."""
    samples, provenance = parquet.read(frozen)
    names = [*settings.metrics, *(f"calibration_{name}" for name in settings.calibration.metrics)]
    names += [f"ragas_{name}" for name in settings.ragas.metrics]
    scores, calls = merged(
        Scored(*(parquet.read(folder / f"{name}{end}.parquet")[0] for end in ("", ".calls")))
        for name in names
    )
    manifest = describe_run(
        settings, resolve(settings.metrics), provenance, calls, _panel(settings)
    )
    return Results(samples, scores, calls, manifest | {"retry": _retry(scores)})


def _panel(settings: Settings) -> list[JudgeSettings]:
    if not settings.calibration.metrics:
        return []
    from ragtriage.scoring.calibration import panel

    return [member.settings for member in panel(settings.calibration.judges, settings.judge)]


def _offer_retry(scores: pl.DataFrame) -> None:
    if command := _retry(scores):
        log.warning("%d rows are errors. To retry only those: %s", len(retryable(scores)), command)


def _retry(scores: pl.DataFrame) -> str | None:
    """Without -s, DVC would also force freeze, and replace the answers."""
    stages = " ".join(map(_stage_of, retryable(scores)["metric"].unique(maintain_order=True)))
    return f"dvc repro -f -s {stages} && dvc repro" if stages else None


def _stage_of(metric: str) -> str:
    kind, _, rest = metric.partition("_")
    stages = {"calibration": f"calibrate@{rest}", "ragas": f"ragas@{rest}"}
    return stages.get(kind, f"score@{metric}")
