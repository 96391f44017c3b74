"""Everything that a run produced, before any analysis."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base import parquet
from ragtriage.base.errors import UserError
from ragtriage.base.files import read_versioned_json
from ragtriage.config.settings import Settings, validated
from ragtriage.samples.sample import Sample
from ragtriage.samples.table import SCHEMA, from_frame
from ragtriage.scoring.tables import CALLS, SCORES

_IN_EVERY_MANIFEST = (
    "name run_id created judge metrics samples totals warnings config packages".split()
)
_EXTRAS = ("diagnoses", "plan", "labels", "planted")
_ITEMS_AT_ONCE = 2000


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
    if lacking := [key for key in _IN_EVERY_MANIFEST if key not in manifest]:
        raise UserError(f"{folder / 'run.json'} is damaged: it has no {lacking[0]!r}.")
    samples = _table(folder / "samples.parquet", SCHEMA)
    scores = _table(folder / "scores.parquet", SCORES)
    calls = _table(folder / "calls.parquet", CALLS)
    one_each = scores.height == samples.height * scores["metric"].n_unique()
    if not one_each or set(scores["id"].unique()) != set(samples["id"]):
        raise UserError(
            f"{folder}: scores.parquet does not fit samples.parquet. Score the samples again."
        )
    paths = {name: folder / f"{name}.parquet" for name in _EXTRAS}
    extras = {name: parquet.read(path)[0] for name, path in paths.items() if path.exists()}
    return Results(samples, scores, calls, manifest, extras)


def _table(path: Path, schema: pl.Schema) -> pl.DataFrame:
    table, _ = parquet.read(path)
    if lacking := [name for name in schema if name not in table]:
        raise UserError(f"{path} is damaged: it has no column {lacking[0]!r}.")
    return table
