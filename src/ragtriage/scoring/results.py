"""Everything that a run produced, before any analysis."""

from __future__ import annotations

import platform
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage import parquet
from ragtriage.errors import UserError
from ragtriage.files import FORMAT_VERSION, read_versioned_json
from ragtriage.judges.factory import identity
from ragtriage.metrics.base import Metric
from ragtriage.samples.columns import listed
from ragtriage.samples.sample import Sample
from ragtriage.samples.table import from_frame
from ragtriage.settings import Price, Settings, validated

EXTRAS = ("diagnoses", "plan", "labels", "planted")
_ITEMS_AT_ONCE = 2000
_MOST_SLICES = 500
_PACKAGES = ("ragtriage", "polars", "openai", "torch", "transformers", "sentencex", "ragas")


@dataclass(frozen=True)
class Results:
    """`manifest` is what run.json holds, and `extras` the tables that only some runs have."""

    samples: pl.DataFrame
    scores: pl.DataFrame
    calls: pl.DataFrame
    manifest: dict[str, Any]
    extras: dict[str, pl.DataFrame] = field(default_factory=dict)

    @cached_property
    def settings(self) -> Settings:
        return validated(self.manifest["config"])

    def only(self, metrics: Sequence[str]) -> Results:
        return replace(self, scores=self.scores.filter(pl.col("metric").is_in(metrics)))

    def items(self) -> Iterator[tuple[Sample, dict[str, dict[str, Any]]]]:
        """Each sample with its score rows by metric, a few thousand in memory at a time."""
        position = self.samples.select("id").with_row_index("position")
        at = self.scores.select("id").join(position, on="id", how="left", maintain_order="left")
        block = at["position"] // _ITEMS_AT_ONCE
        for number, part in enumerate(self.samples.iter_slices(_ITEMS_AT_ONCE)):
            rows: dict[str, dict[str, Any]] = defaultdict(dict)
            for row in self.scores.drop("call_ids").filter(block == number).iter_rows(named=True):
                rows[row.pop("id")][row.pop("metric")] = row
            yield from ((sample, rows[sample.id]) for sample in from_frame(part))

    @property
    def metrics(self) -> list[str]:
        return self.scores["metric"].unique(maintain_order=True).to_list()

    @property
    def own_metrics(self) -> list[str]:
        """Those about the system, by this run's judge."""
        return [name for name in self.metrics if not name.startswith(("calibration_", "ragas_"))]

    @property
    def errors(self) -> int:
        return int((self.scores["status"] == "error").sum())


def read_results(folder: Path) -> Results:
    if not (folder / "run.json").is_file():
        raise UserError(f"{folder} is not a run folder: it has no run.json.")
    manifest = read_versioned_json(folder / "run.json")
    samples, scores, calls = (
        parquet.read(folder / f"{name}.parquet")[0] for name in ("samples", "scores", "calls")
    )
    paths = {name: folder / f"{name}.parquet" for name in EXTRAS}
    extras = {name: parquet.read(path)[0] for name, path in paths.items() if path.exists()}
    return Results(samples, scores, calls, manifest, extras)


def check_slices(samples: pl.DataFrame, settings: Settings) -> None:
    usable = [name for name, kind in samples.schema.items() if not kind.is_nested()]
    for column in settings.report.slice_by:
        if column not in usable:
            raise UserError(
                f"report.slice_by names {column!r}, but the columns are: {listed(usable)}."
            )
        if samples[column].n_unique() > _MOST_SLICES:
            raise UserError(
                f"report.slice_by: {column!r} has more than {_MOST_SLICES} different values."
            )


def describe_run(
    settings: Settings, metrics: Sequence[Metric], provenance: dict[str, Any], calls: pl.DataFrame
) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "name": settings.run.name,
        "run_id": uuid.uuid4().hex,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "judge": identity(settings.judge),
        "metrics": {metric.name: metric.version for metric in metrics},
        "samples": provenance,
        "totals": totals(calls, settings.judge.price),
        "warnings": warnings(settings, provenance),
        "config": settings.as_written(),
        "packages": {"python": platform.python_version(), **_versions()},
    }


def totals(calls: pl.DataFrame, price: Price) -> dict[str, Any]:
    """What was spent now, and what the run would cost with an empty cache."""
    return {"spent": _total(calls.filter(~pl.col("cached")), price), "cold": _total(calls, price)}


def warnings(settings: Settings, provenance: dict[str, Any]) -> list[str]:
    judge, generator = settings.judge.model, provenance.get("generator_model")
    if judge and generator and judge.lower().split("/")[-1] == generator.lower().split("/")[-1]:
        return [
            f"The judge, {judge}, also generated the answers. Models favour their own text: "
            "confirm these scores with another judge."
        ]
    return []


def _total(calls: pl.DataFrame, price: Price) -> dict[str, Any]:
    prompt, completion = (int(calls[name].sum()) for name in ("prompt_tokens", "completion_tokens"))
    uncounted = calls.filter(~pl.col("failed"))["prompt_tokens"].null_count()
    return {
        "calls": calls.height,
        "requests": int(calls["requests"].sum()),
        "seconds": round(float(calls["seconds"].sum()), 3),
        "prompt_tokens": prompt,
        "completion_tokens": completion,
        "calls_without_token_counts": uncounted,
        "cost": None if uncounted else price.of(prompt, completion),
    }


def _versions() -> dict[str, str]:
    found = {}
    for package in _PACKAGES:
        try:
            found[package] = version(package)
        except PackageNotFoundError:
            continue
    return found
