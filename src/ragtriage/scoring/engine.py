"""Scoring where the `engine` setting says."""

from __future__ import annotations

import polars as pl

from ragtriage.base.errors import require_extra
from ragtriage.config.settings import Engine
from ragtriage.judges.llm.setup import LLMSetup
from ragtriage.scoring.cascade import score_in_tiers
from ragtriage.scoring.inline import Recipe, score_inline
from ragtriage.scoring.runner import Advance
from ragtriage.scoring.tables import Scored


def score(samples: pl.DataFrame, recipe: Recipe, engine: Engine, advance: Advance) -> Scored:
    if tiers := recipe.judge.tiers:
        return score_in_tiers(
            samples,
            recipe,
            tiers,
            lambda part, own, steps: score(part, own, engine, steps),
            advance,
        )
    if isinstance(recipe.judge, LLMSetup) and recipe.judge.settings.batch.is_used:
        from ragtriage.scoring.rounds import score_in_rounds

        scored = score_in_rounds(samples, recipe, recipe.judge)
        advance(scored.scores.height)
        return scored
    if engine.name == "inline" or not recipe.judge.runs_on_workers:
        return score_inline(samples, recipe, advance)
    require_extra("distributed", "dask", "engine=dask")
    from ragtriage.scoring.cluster import score_on_cluster

    return score_on_cluster(samples, recipe, engine, advance)
