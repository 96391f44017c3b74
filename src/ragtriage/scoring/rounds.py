"""Scoring through batches, round by round."""

from __future__ import annotations

import shutil
from dataclasses import replace

import polars as pl

from ragtriage.base.files import digest
from ragtriage.judges.llm.setup import LLMSetup
from ragtriage.llm.account import Account
from ragtriage.llm.rounds import rounds
from ragtriage.samples.digests import table_digest
from ragtriage.scoring.inline import Recipe, score_inline
from ragtriage.scoring.tables import Scored, merged


def score_in_rounds(samples: pl.DataFrame, recipe: Recipe, judge: LLMSetup) -> Scored:
    """Unless it submits them itself, it stops with the requests written."""
    wanted = judge.settings.batch
    job = digest([table_digest(samples), judge.settings.shaping(), judge.identity(())])[:16]
    folder = wanted.folder or recipe.cache / "batches" / job
    account = Account(judge.settings, "judge", judge.api_key)
    paid: list[Scored] = []
    for batch in rounds(account, folder, wanted.submit, recipe.draw):
        scored = score_inline(samples, replace(recipe, judge=replace(judge, batch=batch)))
        if batch.pending:
            paid.append(Scored(scored.scores.clear(), scored.calls.filter(~pl.col("failed"))))
    if not wanted.folder:
        shutil.rmtree(folder, ignore_errors=True)
    return merged([*paid, scored])
