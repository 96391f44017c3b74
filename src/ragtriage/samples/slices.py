"""Grouping samples by one of their columns."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from ragtriage.base.errors import UserError
from ragtriage.samples.reading.columns import listed
from ragtriage.samples.table import SCHEMA, own_columns

_MOST_SLICES = 500


def check_slices(samples: pl.DataFrame, names: Sequence[str]) -> None:
    columns = _columns(samples)
    usable = [name for name, column in columns.items() if not samples.schema[column].is_nested()]
    for name in names:
        if name not in usable:
            raise UserError(
                f"report.slice_by names {name!r}, but the columns are: {listed(usable)}."
            )
        if samples.get_column(columns[name]).n_unique() > _MOST_SLICES:
            raise UserError(
                f"report.slice_by: {name!r} has more than {_MOST_SLICES} different values."
            )


def group_of(samples: pl.DataFrame, name: str) -> pl.Expr:
    """Each item's value in a column, as the user gave it and as text."""
    column = pl.selectors.by_name(_columns(samples)[name])
    return column.cast(pl.String).fill_null("(not given)")


def _columns(samples: pl.DataFrame) -> dict[str, str]:
    return {name: name for name in SCHEMA} | own_columns(samples)
