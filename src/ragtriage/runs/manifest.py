"""What run.json says of a run: its settings, its judge, its versions and what it cost."""

from __future__ import annotations

import platform
import uuid
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import polars as pl

from ragtriage.base.files import FORMAT_VERSION
from ragtriage.config.settings import JudgeSettings, Price, Settings
from ragtriage.judges.factory import identity
from ragtriage.metrics.base import Metric

_PACKAGES = ("ragtriage", "polars", "openai", "torch", "transformers", "sentencex", "ragas")


def describe_run(
    settings: Settings,
    metrics: Sequence[Metric],
    provenance: dict[str, Any],
    calls: pl.DataFrame,
    panel: Sequence[JudgeSettings] = (),
) -> dict[str, Any]:
    """`panel` holds the judges of a calibration. If their prices differ, there is no cost."""
    one_price = all(judge.price == settings.judge.price for judge in panel)
    return {
        "format_version": FORMAT_VERSION,
        "name": settings.run.name,
        "run_id": uuid.uuid4().hex,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "judge": identity(settings.judge),
        **({"panel": list(map(identity, panel))} if panel else {}),
        "metrics": {metric.name: metric.version for metric in metrics},
        "samples": provenance,
        "totals": totals(calls, settings.judge.price if one_price else Price()),
        "warnings": warnings(settings, provenance),
        "config": settings.as_written(),
        "packages": {"python": platform.python_version(), **_versions()},
    }


def totals(calls: pl.DataFrame, price: Price) -> dict[str, Any]:
    """What was spent now, and what the run would cost with an empty cache."""
    return {"spent": _total(calls.filter(~pl.col("cached")), price), "cold": _total(calls, price)}


def warnings(settings: Settings, provenance: dict[str, Any]) -> list[str]:
    judge, generator = settings.judge.model, provenance.get("generator_model")
    if judge and generator and _without_publisher(judge) == _without_publisher(str(generator)):
        return [
            f"The judge, {judge}, also generated the answers. Models favour their own text: "
            "confirm these scores with another judge."
        ]
    return []


def _without_publisher(model: str) -> str:
    return model.lower().rpartition("/")[2]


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
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found
