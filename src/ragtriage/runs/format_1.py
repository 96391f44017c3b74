"""Reading what was stored in format 1, which had one version for a whole judge and no records.

Only here is a metric told by its name: that is all that those files say of it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base.files import checksum
from ragtriage.config.settings import JudgeSettings, Settings, validated
from ragtriage.judges.setup import Identity
from ragtriage.metrics.base import Description, Traits
from ragtriage.metrics.calibration import calibration_of
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.metrics.ragas import RAGAS_METRICS
from ragtriage.metrics.registry import FIRST_METRICS
from ragtriage.runs.score_set import Origin
from ragtriage.scoring.records import Record, Records, Scale

COLUMNS_ADDED_SINCE = ("confidence", "decided_by", "reasoning_tokens", "sent")
_KINDS = ("aspects", "chunks", "answer", "clarity", "claims", "useful", "questions")
_LLM_PROMPTS, _LOCAL_PROMPTS = "b09c4777", "1-290d1e3c"
# Each kind's version in the release that wrote format 1. These are history: never update them.
_VERSIONS = {
    _LLM_PROMPTS: "1-c3d3a740 1-540206e8 1-2ea6738c 1-2c06c883 1-531a07d6 1-b9de08bf 1-705494b3",
    _LOCAL_PROMPTS: "1-22dc1b67 1-9d48b7bf 1-b4b0066f 1-6f8948e7 1-4227d9fe 1-4227d9fe none",
}
_PACKAGES = {"ragtriage": "0.1.0", "ragas": "0.4.3"}
_OURS: dict[str, Description] = {
    **FIRST_METRICS,
    **COMPOSITES,
    **{metric.name: metric for metric in RAGAS_METRICS.values()},
}


def manifest(old: dict[str, Any], metrics: Sequence[str]) -> dict[str, Any]:
    scoring = validated(old["config"]).scoring.model_dump()
    made_by = (scoring, old["judge"], old.get("panel"), old["packages"].get("ragas"))
    records = {name: _record(name, old["metrics"].get(name), *made_by) for name in metrics}
    return old | {
        "judge": old["judge"] | {"versions": _versions(old["judge"])},
        "records": {name: record.model_dump(mode="json") for name, record in records.items()},
        "diagnosed_in_format": 1,
    }


def scores(old: pl.DataFrame, records: Records) -> pl.DataFrame:
    """Who decided a row was not stored. The local judge decides some rows without a model call."""
    judges = {
        name: record.scale.judge["name"]
        for name, record in records.items()
        if record.scale.judge and record.traits.subject != "judges" and name not in COMPOSITES
    }
    judge = pl.col("metric").replace_strict(judges, default=None, return_dtype=pl.String)
    asked = ~pl.col("reason").is_in(["missing_field", "generation_failed", "skipped"]).fill_null(
        False
    )
    local = (judge == "local") & asked & pl.col("metric").is_in(list(FIRST_METRICS))
    decided_by = (
        pl.when(judge.is_null() | ~(local | (pl.col("call_ids").list.len() > 0)))
        .then(pl.lit("code"))
        .when(judge.is_in(["local", "custom"]))
        .then(judge)
        .otherwise(pl.lit("llm"))
    )
    return old.with_columns(confidence=pl.lit(None, pl.Float64), decided_by=decided_by)


def calls(old: pl.DataFrame) -> pl.DataFrame:
    return old.with_columns(reasoning_tokens=pl.lit(None, pl.Int64), sent=pl.lit(None, pl.String))


def origin(
    path: Path, metrics: Sequence[str], settings: Settings, panel: Sequence[JudgeSettings]
) -> Origin:
    """A stage's score file said nothing of itself, but only one release can have written it."""
    made_by = (settings.scoring.model_dump(), _judge(settings.judge), list(map(_judge, panel)))
    return Origin(
        records={name: _record(name, 1, *made_by, _PACKAGES["ragas"]) for name in metrics},
        judge=settings.as_written()["judge"],
        id=checksum(path)[:32],
        created=datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(timespec="seconds"),
        packages=_PACKAGES,
    )


def baseline_record(name: str, scale: Mapping[str, Any]) -> Record:
    def under(prefix: str) -> dict[str, Any]:
        keys = (key for key in scale if key.startswith(prefix))
        return {key.removeprefix(prefix).replace(" ", "_"): scale[key] for key in keys}

    made_by = (under("judge's "), scale.get("panel of judges"), scale.get("RAGAS version"))
    return _record(name, scale.get("metric version"), under("scoring."), *made_by)


def _record(
    name: str,
    version: int | None,
    scoring: Mapping[str, Any],
    judge: Mapping[str, Any],
    panel: Sequence[Mapping[str, Any]] | None,
    ragas: str | None,
) -> Record:
    metric = _described(name)
    identity: Identity | None = _identity(judge, metric)
    if metric.traits.subject == "judges":
        identity = {"panel": [_identity(member, metric) for member in panel or ()]}
    elif metric.traits.subject == "ragas":
        identity = _identity(judge, metric) | {"versions": {"RAGAS": ragas}}
    elif name in _OURS and not metric.judged:
        identity = None
    settings = {key: scoring[key] for key in metric.reads if key in scoring}
    scale = Scale(version=version or 1, settings=settings, judge=identity)
    return Record(needs=metric.needs, traits=metric.traits, scale=scale, source=metric.source)


def _described(name: str) -> Description:
    if name in _OURS:
        return _OURS[name]
    if name.startswith("calibration_"):
        return calibration_of(_described(name.removeprefix("calibration_")))
    return Description(name=name, traits=Traits(cause="failed_metric"), source=f"MODULE:{name}")


def _identity(judge: Mapping[str, Any], metric: Description) -> Identity:
    embeds = any(kind.embeds for kind in metric.asks)
    dropped = ("prompts", *(() if embeds else ("embedding_model",)))
    return {key: judge[key] for key in judge if key not in dropped} | {"versions": _versions(judge)}


def _versions(judge: Mapping[str, Any]) -> dict[str, str]:
    """Prompts from before that release equal only themselves. A user's judge had no version."""
    if (prompts := judge.get("prompts")) is None:
        return {}
    known = _VERSIONS[prompts].split() if prompts in _VERSIONS else [prompts] * len(_KINDS)
    return dict(zip(_KINDS, known, strict=True))


def _judge(settings: JudgeSettings) -> dict[str, Any]:
    if settings.name == "local":
        return {"name": "local", "prompts": _LOCAL_PROMPTS}
    asked = settings.model_dump(include={"name", "model", "temperature"})
    return asked | {"embedding_model": settings.embedding.model, "prompts": _LLM_PROMPTS}
