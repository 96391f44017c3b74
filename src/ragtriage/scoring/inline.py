"""Scoring a table of samples in this process, a partition at a time so that memory stays flat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from ragtriage.config.settings import JudgeSettings, Scoring, Settings
from ragtriage.judges.factory import make_judge
from ragtriage.judges.protocol import Judge
from ragtriage.judges.timed import Timed
from ragtriage.metrics.base import Metric
from ragtriage.samples.table import from_frame
from ragtriage.scoring.runner import Advance, score_partition
from ragtriage.scoring.tables import Scored, merged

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

    @classmethod
    def of(
        cls, settings: Settings, metrics: Sequence[Metric], own_judge: Judge | None = None
    ) -> Recipe:
        return cls(metrics, settings.scoring, settings.judge, settings.cache.folder, own_judge)

    def make_judge(self) -> Judge:
        if self.own_judge is not None:
            return Timed(self.own_judge)
        return make_judge(self.judge, self.cache, self.api_key)


def score_inline(
    samples: pl.DataFrame, recipe: Recipe, judge: Judge, advance: Advance = lambda rows: None
) -> Scored:
    return merged(
        score_partition(list(from_frame(part)), recipe.metrics, judge, recipe.scoring, advance)
        for part in samples.iter_slices(_PARTITION)
    )
