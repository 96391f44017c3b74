"""Scores and calls as the tables that the run folder holds."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

import polars as pl

from ragtriage.judges.protocol import Call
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
    }
)
Row = tuple[Any, ...]
Scored = tuple[pl.DataFrame, pl.DataFrame]  # the scores, and the calls behind them


def score_row(id: str, metric: str, score: Score, call_ids: Iterable[str] = ()) -> Row:
    details = json.dumps(dict(score.details), ensure_ascii=False, allow_nan=False)
    value = None if score.value is None else float(score.value)
    return id, metric, value, score.status, score.reason, score.explanation, details, list(call_ids)


def scores_frame(rows: Sequence[Row]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=SCORES, orient="row")


def calls_frame(calls: Iterable[Call]) -> pl.DataFrame:
    return distinct(
        [pl.DataFrame(list(map(attrgetter(*CALLS), calls)), schema=CALLS, orient="row")]
    )


def distinct(calls: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Each call once. One that this run made is not `cached`, however often it was then reused."""
    return pl.concat(calls).sort("id", "cached").unique("id", keep="first", maintain_order=True)


def wide(samples: pl.DataFrame, scores: pl.DataFrame) -> pl.DataFrame:
    """One row for each sample, in their order, and one column for each metric. No score is null."""
    table = scores.pivot("metric", index="id", values="score")
    return samples.select("id").join(table, on="id", how="left", maintain_order="left").drop("id")
