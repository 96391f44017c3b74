"""Scoring a table of samples in this process, a partition at a time so that memory stays flat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ragtriage.config.settings import Scoring
from ragtriage.judges.protocol import Judge
from ragtriage.judges.setup import JudgeSetup
from ragtriage.metrics.base import Metric
from ragtriage.samples.table import from_frame
from ragtriage.scoring.runner import Advance, RowKey, score_partition
from ragtriage.scoring.tables import Scored, merged

_PARTITION = 500


@dataclass(frozen=True)
class Recipe:
    """All that it takes to score a partition, here or on another machine."""

    metrics: Sequence[Metric]
    scoring: Scoring
    judge: JudgeSetup
    cache: Path
    draw: str | None = None  # set if the cache is this run's alone
    of_the_run: Sequence[Metric] = ()  # all its metrics, where only some are scored now
    only: frozenset[RowKey] | None = None  # the rows to score, if not all


def score_inline(
    samples: pl.DataFrame,
    recipe: Recipe,
    advance: Advance = lambda rows: None,
    stand_in: Judge | None = None,
) -> Scored:
    """A `stand_in` answers in the place of the recipe's judge."""
    judge, decided_by = stand_in or recipe.judge.start(recipe.cache), recipe.judge.decided_by
    how = (recipe.metrics, judge, decided_by, recipe.scoring, advance, recipe.only)
    parts = samples.iter_slices(_PARTITION)
    return merged(score_partition(list(from_frame(part)), *how) for part in parts)
