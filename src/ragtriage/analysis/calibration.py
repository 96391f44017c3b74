"""What each judge of a calibration's panel gave, and how closely they agree."""

from __future__ import annotations

import polars as pl

from ragtriage.analysis.intervals import mean_interval
from ragtriage.runs.results import Results
from ragtriage.samples.conversations import groups

_VIEWS = pl.Struct({"judges": pl.List(pl.Struct({"judge": pl.String, "score": pl.Float64}))})
_FIGURES = dict.fromkeys(("mean", "ci_low", "ci_high", "from_others", "agreement"), pl.Float64)
_SCHEMA = {"metric": pl.String, "judge": pl.String, "n": pl.Int64, "no_score": pl.Int64, **_FIGURES}


def panel_means(results: Results) -> pl.DataFrame:
    """One row for each calibrated metric and judge.

    `from_others` is the mean distance of its score from the mean of the other judges' scores. It and
    `agreement`, which is the whole panel's, use the items that every judge scored.
    """
    rows = []
    for name in results.about("judges"):
        items = results.scores.filter(metric=name).join(groups(results.samples), on="id")
        views = (
            items.select(
                "id", "group", pl.col("details").str.json_decode(_VIEWS), agreement="score"
            )
            .unnest("details")
            .explode("judges", empty_as_null=False)
            .unnest("judges")
        )
        others = ((pl.sum("score") - pl.col("score")) / (pl.len() - 1)).over("id")
        distance = pl.when(pl.col("agreement").is_not_null()).then((pl.col("score") - others).abs())
        views = views.with_columns(distance=distance).drop_nulls("judge")
        for (judge,), part in views.group_by("judge", maintain_order=True):
            ok = part.drop_nulls("score")
            counts = (ok.height, items.height - ok.height)
            mean = (ok["score"].mean(), *mean_interval(ok["score"], ok["group"]))
            apart = (part["distance"].mean(), items["score"].mean())
            rows.append((results.records[name].traits.beside, judge, *counts, *mean, *apart))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")
