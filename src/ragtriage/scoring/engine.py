"""Scoring a table of samples a partition at a time, so that memory stays flat."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from ragtriage.judges.protocol import Judge
from ragtriage.metrics.base import Metric
from ragtriage.samples.table import from_frame
from ragtriage.scoring.runner import Advance, score_partition
from ragtriage.scoring.tables import distinct
from ragtriage.settings import Scoring

_PARTITION = 500


def score_inline(
    samples: pl.DataFrame,
    metrics: Sequence[Metric],
    judge: Judge,
    scoring: Scoring,
    advance: Advance,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    parts = [
        score_partition(list(from_frame(part)), metrics, judge, scoring, advance)
        for part in samples.iter_slices(_PARTITION)
    ]
    return pl.concat(scores for scores, _ in parts), distinct([calls for _, calls in parts])
