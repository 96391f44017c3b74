"""Scores and calls as the tables that the run folder holds."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import polars as pl

from ragtriage.base import parquet
from ragtriage.base.characters import storable
from ragtriage.judges.protocol import Call, DecidedBy
from ragtriage.metrics.base import Score

SCORES = pl.Schema(
    {
        "id": pl.String(),
        "metric": pl.String(),
        "score": pl.Float64(),
        "status": pl.String(),
        "reason": pl.String(),
        "explanation": pl.String(),
        "details": pl.String(),
        "call_ids": pl.List(pl.String),
        "confidence": pl.Float64(),
        "decided_by": pl.String(),
    }
)
CALLS = pl.Schema(
    {
        "id": pl.String(),
        "kind": pl.String(),
        "seconds": pl.Float64(),
        "prompt_tokens": pl.Int64(),
        "completion_tokens": pl.Int64(),
        "cached": pl.Boolean(),
        "requests": pl.Int64(),
        "failed": pl.Boolean(),
        "shared_time": pl.Boolean(),
        "reasoning_tokens": pl.Int64(),
        "sent": pl.String(),
    }
)
Row = tuple[Any, ...]
_STRICT = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


class Scored(NamedTuple):
    scores: pl.DataFrame
    calls: pl.DataFrame


def score_row(
    id: str, metric: str, score: Score, call_ids: Iterable[str] = (), decided_by: DecidedBy = "code"
) -> Row:
    details = _STRICT.encode(dict(score.details))
    if storable(details) != details:
        details = json.dumps(storable(json.loads(details)), ensure_ascii=False)
    value, confidence = (None if x is None else float(x) for x in (score.value, score.confidence))
    # A user's metric may give a count or the like where the column holds text.
    reason, why = (
        None if s is None else storable(str(s)) for s in (score.reason, score.explanation)
    )
    return (
        id,
        metric,
        value,
        score.status,
        reason,
        why,
        details,
        list(call_ids),
        confidence,
        decided_by,
    )


def scores_frame(rows: Sequence[Row]) -> pl.DataFrame:
    columns = list(zip(*rows, strict=True)) or [()] * len(SCORES)
    return parquet.frame_of(dict(zip(SCORES, columns, strict=True)), SCORES)


def calls_frame(calls: Iterable[Call]) -> pl.DataFrame:
    rows = list(map(attrgetter(*CALLS), calls))
    return _distinct(pl.DataFrame(rows, schema=CALLS, orient="row"))


def merged(parts: Iterable[Scored]) -> Scored:
    scores, calls = zip(*parts, strict=True)
    return Scored(pl.concat(scores), _distinct(pl.concat(calls)))


def retryable(scores: pl.DataFrame) -> pl.DataFrame:
    """The errors that scoring again could mend: not those of the system under test."""
    return scores.filter(pl.col("status") == "error", pl.col("reason") != "generation_failed")


def wide(samples: pl.DataFrame, scores: pl.DataFrame) -> pl.DataFrame:
    """One row for each sample, in their order, and one column for each metric. No score is null."""
    table = scores.pivot("metric", index="id", values="score")
    return samples.select("id").join(table, on="id", how="left", maintain_order="left").drop("id")


def _distinct(calls: pl.DataFrame) -> pl.DataFrame:
    """Each call once. One that this run made is not `cached`, however often it was then reused."""
    return calls.sort("id", "cached").unique("id", keep="first", maintain_order=True)
