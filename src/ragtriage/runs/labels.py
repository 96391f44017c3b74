"""People's labels as a run folder keeps them.

A label is tied to its item's content. One whose item has since changed no longer applies, but stays.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

import polars as pl

from ragtriage.samples.digests import content
from ragtriage.samples.table import from_frame

LABELS = pl.Schema(
    {
        "id": pl.String(),
        "metric": pl.String(),
        "label": pl.Float64(),
        "random": pl.Boolean(),  # whether it is part of a random sample
        "content": pl.String(),
        "source": pl.String(),  # "sheet", or "column" for the input's own label_ columns
        "given": pl.Datetime("us", "UTC"),
        "claim": pl.String(),  # null for a label of the whole item
        "note": pl.String(),
    }
)
_WHAT_IS_LABELLED = ("id", "content", "metric", "claim")


def complete(labels: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame:
    """Labels that have only some of the columns, tied to the present content of their items."""
    tied = labels.join(_contents(samples, labels["id"]), on="id", how="left", maintain_order="left")
    return pl.concat([pl.DataFrame(schema=LABELS), tied], how="diagonal_relaxed").cast(LABELS)


def combined(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One label for each thing and source: the latest. An item that was drawn at random stays so."""
    labels = pl.concat([pl.DataFrame(schema=LABELS), *tables])
    labels = labels.with_columns(pl.col("random").any().over(_WHAT_IS_LABELLED))
    latest = labels.sort("given", maintain_order=True)
    return latest.unique([*_WHAT_IS_LABELLED, "source"], keep="last", maintain_order=True)


def applying(labels: pl.DataFrame, samples: pl.DataFrame, metrics: Collection[str]) -> pl.DataFrame:
    """Those about these very items and metrics. A sheet's label comes before a column's."""
    found = labels.filter(pl.col("metric").is_in(list(metrics)), pl.col("claim").is_null()).join(
        _contents(samples, labels["id"]), on=["id", "content"], maintain_order="left"
    )
    sheets_first = found.sort(pl.col("source") == "column", maintain_order=True)
    return sheets_first.unique(["id", "metric"], keep="first", maintain_order=True)


def _contents(samples: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    labelled = from_frame(samples.filter(pl.col("id").is_in(ids.implode())))
    rows = [(sample.id, content(sample)) for sample in labelled]
    return pl.DataFrame(rows, schema={"id": pl.String, "content": pl.String}, orient="row")
