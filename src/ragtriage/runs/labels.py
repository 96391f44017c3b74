"""People's labels as a table.

A label is tied to its item's content. One whose item has since changed no longer applies, but stays.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

import polars as pl

from ragtriage.samples.digests import content
from ragtriage.samples.table import from_frame

OUTCOME = "outcome"  # in the place of a metric, for a label of the answer as a whole
# A label's source. Those of the input's own columns only measure the judge. The others overrule it.
COLUMN, SHEET, REVIEW = "column", "sheet", "review"
LABELS = pl.Schema(
    {
        "id": pl.String(),
        "metric": pl.String(),
        "label": pl.Float64(),
        "random": pl.Boolean(),  # whether it is part of a random sample
        "content": pl.String(),
        "source": pl.String(),
        "given": pl.Datetime("us", "UTC"),
        "claim": pl.String(),  # null for a label of the whole item
        "note": pl.String(),
    }
)
_WHAT_IS_LABELLED = ("id", "content", "metric", "claim")


def complete(labels: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame:
    """Labels that have only some of the columns, tied to the present content of their items."""
    labelled = samples.filter(pl.col("id").is_in(labels["id"].implode()))
    tied = labels.join(contents(labelled), on="id", how="left", maintain_order="left")
    return pl.concat([pl.DataFrame(schema=LABELS), tied], how="diagonal_relaxed").cast(LABELS)


def combined(tables: Iterable[pl.DataFrame | None]) -> pl.DataFrame:
    """One label for each thing and source: the latest. An item that was drawn at random stays so."""
    labels = pl.concat([pl.DataFrame(schema=LABELS), *(t for t in tables if t is not None)])
    labels = labels.with_columns(pl.col("random").any().over(_WHAT_IS_LABELLED))
    latest = labels.sort("given", maintain_order=True)
    return latest.unique([*_WHAT_IS_LABELLED, "source"], keep="last", maintain_order=True)


def overruling(labels: pl.DataFrame) -> pl.DataFrame:
    """Those of format 1 have no time. They were given only to measure, and still do only that."""
    return labels.filter(pl.col("source") != COLUMN, pl.col("given").is_not_null())


def applying(labels: pl.DataFrame, samples: pl.DataFrame, metrics: Collection[str]) -> pl.DataFrame:
    """Those about these very items and metrics. A sheet's label comes before a column's."""
    labelled = samples.filter(pl.col("id").is_in(labels["id"].implode()))
    found = labels.filter(pl.col("metric").is_in(list(metrics)), pl.col("claim").is_null()).join(
        contents(labelled), on=["id", "content"], maintain_order="left"
    )
    sheets_first = found.sort(pl.col("source") == COLUMN, maintain_order=True)
    return sheets_first.unique(["id", "metric"], keep="first", maintain_order=True)


def carried_to(samples: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Labels from other runs, under the ids that their items have here.

    What was a random sample there is none here, since only the unchanged answers keep their labels.
    """
    if labels.is_empty():
        return labels
    here = labels.drop("id").join(contents(samples), on="content", maintain_order="left_right")
    return here.with_columns(random=False).select(*LABELS)


def contents(samples: pl.DataFrame) -> pl.DataFrame:
    rows = [(sample.id, content(sample)) for sample in from_frame(samples)]
    return pl.DataFrame(rows, schema={"id": pl.String, "content": pl.String}, orient="row")
