"""Everything that a run produced, before any analysis."""

from __future__ import annotations

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import polars as pl

from ragtriage.files import FORMAT_VERSION
from ragtriage.judges.factory import identity
from ragtriage.metrics.base import Metric
from ragtriage.settings import Price, Settings

_PACKAGES = ("ragtriage", "polars", "openai", "torch", "transformers", "sentencex")


@dataclass(frozen=True)
class Results:
    """`manifest` is what run.json holds."""

    samples: pl.DataFrame
    scores: pl.DataFrame
    calls: pl.DataFrame
    manifest: dict[str, Any]

    @property
    def metrics(self) -> list[str]:
        return self.scores["metric"].unique(maintain_order=True).to_list()

    @property
    def errors(self) -> int:
        return int((self.scores["status"] == "error").sum())


def describe_run(
    settings: Settings, metrics: Sequence[Metric], provenance: dict[str, Any], calls: pl.DataFrame
) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "name": settings.run.name,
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
