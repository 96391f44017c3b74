"""Scoring a table of samples a partition at a time, so that memory stays flat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from ragtriage.errors import require_extra
from ragtriage.judges.factory import make_judge
from ragtriage.judges.protocol import Judge
from ragtriage.metrics.base import Metric
from ragtriage.samples.table import from_frame
from ragtriage.scoring.runner import Advance, Timed, score_partition
from ragtriage.scoring.tables import Scored, distinct
from ragtriage.settings import Engine, JudgeSettings, Scoring

_PARTITION = 500


@dataclass(frozen=True)
class Recipe:
    """All that it takes to score a partition, here or on another machine."""

    metrics: Sequence[Metric]
    scoring: Scoring
    judge: JudgeSettings
    cache: Path
    own_judge: Judge | None = None
    api_key: str | None = field(default=None, repr=False)

    def score_here(self, samples: pl.DataFrame, advance: Advance) -> Scored:
        judge = (
            Timed(self.own_judge)
            if self.own_judge
            else make_judge(self.judge, self.cache, self.api_key)
        )
        return score_inline(samples, self.metrics, judge, self.scoring, advance)


def score(samples: pl.DataFrame, recipe: Recipe, engine: Engine, advance: Advance) -> Scored:
    if engine.name == "inline":
        return recipe.score_here(samples, advance)
    require_extra("distributed", "dask", "engine=dask")
    from ragtriage.scoring.cluster import score_on_cluster

    return score_on_cluster(samples, recipe, engine, advance)


def score_inline(
    samples: pl.DataFrame,
    metrics: Sequence[Metric],
    judge: Judge,
    scoring: Scoring,
    advance: Advance,
) -> Scored:
    parts = [
        score_partition(list(from_frame(part)), metrics, judge, scoring, advance)
        for part in samples.iter_slices(_PARTITION)
    ]
    return pl.concat(scores for scores, _ in parts), distinct([calls for _, calls in parts])
