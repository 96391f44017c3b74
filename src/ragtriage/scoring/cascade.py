"""Scoring with a cascade: which rows go on from the local judge to the LLM."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from ragtriage.base.files import digest
from ragtriage.judges.setup import Tiers
from ragtriage.metrics.base import Metric
from ragtriage.scoring.inline import Recipe, score_inline
from ragtriage.scoring.runner import Advance, RowKey
from ragtriage.scoring.tables import SCORES, Scored, merged

CANNOT, DOUBT, SAMPLE = "cannot", "doubt", "sample"  # why a row was sent
_SURE_FROM = 0.8
_OF_A_VERDICT = ("score", "status", "reason", "explanation", "details", "confidence")
Scorer = Callable[[pl.DataFrame, Recipe, Advance], Scored]


def score_in_tiers(
    samples: pl.DataFrame, recipe: Recipe, tiers: Tiers, score: Scorer, advance: Advance
) -> Scored:
    """The whole run shares one allowance, so the choice is the same whichever of its metrics are
    wanted now. A row that is sent keeps the local judge's verdict in its details."""
    names = [metric.name for metric in recipe.metrics]
    sharing = [m for m in recipe.of_the_run or recipe.metrics if m.judged or m.name in names]
    whole = replace(recipe, metrics=sharing)
    rows = samples.height * len(recipe.metrics)
    steps = _share_of(advance, rows // 2, samples.height * len(whole.metrics))
    local = score(samples, replace(whole, judge=tiers.local), steps)
    settings = recipe.judge.settings
    asked = if_all_were_sent(samples, whole)
    sent, drawn = chosen(local.scores, asked, whole.metrics, settings.share, settings.sample)
    local_rows = local.scores.filter(pl.col("metric").is_in(names))
    keys = frozenset(key for key in local_rows["id", "metric"].iter_rows() if key in sent)
    steps = _share_of(advance, rows - rows // 2, len(keys))
    own_calls = local.calls.filter(pl.col("id").is_in(local_rows["call_ids"].explode().implode()))
    free = own_calls.with_columns(requests=0, prompt_tokens=0, completion_tokens=0).cast(
        own_calls.schema
    )
    if not keys:
        return Scored(local_rows, free)
    items = samples.filter(pl.col("id").is_in([id for id, _ in keys]))
    llm = score(items, replace(recipe, judge=tiers.llm, only=keys), steps)
    replaced = _with_their_past(llm.scores, local_rows, sent, drawn)
    scores = local_rows.update(replaced, on=["id", "metric"], include_nulls=True)
    return merged([Scored(scores, free), Scored(scores.clear(), llm.calls)])


def if_all_were_sent(samples: pl.DataFrame, recipe: Recipe) -> Scored:
    """The requests that each row would take of the LLM alone. None is sent, and the cache is left
    out, so that a run makes the same choice every time."""
    with TemporaryDirectory() as empty:
        judged = replace(recipe, metrics=[metric for metric in recipe.metrics if metric.judged])
        return score_inline(samples, judged, stand_in=recipe.judge.estimator(Path(empty)))


def at_most(samples: pl.DataFrame, recipe: Recipe, tiers: Tiers) -> dict[str, int]:
    """How many rows the LLM would decide, if the local judge were in doubt of all that it can judge."""
    asked, settings = if_all_were_sent(samples, recipe), recipe.judge.settings
    declined = [m.name for m in recipe.metrics if any(map(tiers.local.declines, m.asks))]
    cannot = pl.when(pl.col("metric").is_in(declined)).then(pl.lit("judge_cannot"))
    local = asked.scores.filter(pl.col("decided_by") != "code").with_columns(
        confidence=0.5, reason=cannot
    )
    sent, drawn = chosen(local, asked, recipe.metrics, settings.share, settings.sample)
    return {"rows": local.height, "llm": len(sent), "sampled": len(drawn)}


def chosen(
    local: pl.DataFrame, asked: Scored, metrics: Sequence[Metric], share: float, sample: int
) -> tuple[dict[RowKey, str], set[str]]:
    """Why each row is sent, and the ids of the random sample, which gets half the allowance at most."""
    requests = {
        (id, m): set(ids) for id, m, ids in asked.scores["id", "metric", "call_ids"].iter_rows()
    }
    allowance = int(share * asked.calls.height + 1e-9)
    paid: set[str] = set()

    def pays_for(keys: list[RowKey], most: float) -> bool:
        new = set().union(*(requests[key] for key in keys)) - paid
        if fits := len(paid) + len(new) <= most:
            paid.update(new)
        return fits

    sent: dict[RowKey, str] = {}
    drawn = set()
    ids = sorted(local["id"].unique(), key=lambda id: digest(["cascade", id]))
    for id in ids[:sample]:
        keys = [(id, metric.name) for metric in metrics if requests.get((id, metric.name))]
        if not pays_for(keys, allowance / 2):
            break
        sent |= dict.fromkeys(keys, SAMPLE)
        drawn.add(id)
    for key, why in _most_in_need(local, metrics):
        if requests.get(key):
            if not pays_for([key], allowance):
                break
            sent[key] = why
    return sent, drawn


def _most_in_need(local: pl.DataFrame, metrics: Sequence[Metric]) -> Iterator[tuple[RowKey, str]]:
    """First the metrics that can fail an answer. In those and then in the rest, what the local judge
    could not judge comes before its doubts, and the least sure verdict first."""
    cannot = (pl.col("reason") == "judge_cannot").fill_null(False)
    left_open = pl.col("details").str.json_path_match("$.unverifiable").fill_null("0") != "0"
    confidence = pl.min_horizontal(
        "confidence", pl.when(left_open & (pl.col("score") == 1)).then(0.5)
    )
    rows = local.select("id", "metric", cannot=cannot, confidence=pl.when(~cannot).then(confidence))
    decides = pl.col("metric").is_in([metric.name for metric in metrics if metric.traits.cause])
    in_need = rows.filter(pl.col("cannot") | (pl.col("confidence") < _SURE_FROM))
    for row in in_need.sort(~decides, "confidence", "id", "metric").iter_rows(named=True):
        yield (row["id"], row["metric"]), CANNOT if row["cannot"] else DOUBT


def _with_their_past(
    llm: pl.DataFrame, local: pl.DataFrame, sent: dict[RowKey, str], drawn: set[str]
) -> pl.DataFrame:
    """The local evidence is kept only where the estimate needs it: in rows sent just for the sample."""
    earlier = llm["id", "metric"].join(local, on=["id", "metric"], maintain_order="left")
    rows: list[dict[str, Any]] = []
    for row, before in zip(llm.iter_rows(named=True), earlier.iter_rows(named=True), strict=True):
        why = sent[row["id"], row["metric"]]
        kept = _OF_A_VERDICT if why == SAMPLE else ("score", "confidence")
        past = {
            "why": why,
            "drawn": row["id"] in drawn,
            "local": {key: before[key] for key in kept},
        }
        details = json.dumps(json.loads(row["details"]) | {"cascade": past}, ensure_ascii=False)
        rows.append(row | {"details": details, "call_ids": [*before["call_ids"], *row["call_ids"]]})
    return pl.DataFrame(rows, schema=SCORES)


def _share_of(advance: Advance, steps: int, rows: int) -> Advance:
    """Progress over `rows` rows, told as `steps` steps."""
    done = 0
    if not rows:
        advance(steps)

    def scaled(more: int) -> None:
        nonlocal done
        before, done = done, done + more
        advance(steps * done // max(rows, 1) - steps * before // max(rows, 1))

    return scaled
