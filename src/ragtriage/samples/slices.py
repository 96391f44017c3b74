"""Grouping samples by one of their columns."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from ragtriage.base.errors import UserError
from ragtriage.base.messages import Setting
from ragtriage.samples.reading.columns import listed
from ragtriage.samples.table import SCHEMA, own_columns

_MOST_SLICES = 500


def check_slices(samples: pl.DataFrame, names: Sequence[str]) -> None:
    columns = (*SCHEMA, *own_columns(samples))
    usable = [name for name in columns if not samples.schema[name].is_nested()]
    for name in names:
        if name not in usable:
            raise UserError(
                Setting("report.slice_by"),
                f" names {name!r}, but the columns are: {listed(usable)}.",
            )
        if samples.get_column(name).n_unique() > _MOST_SLICES:
            raise UserError(
                Setting("report.slice_by"),
                f": {name!r} has more than {_MOST_SLICES} different values.",
            )


def group_of(name: str) -> pl.Expr:
    """Each item's value in a column, as text."""
    return pl.selectors.by_name(name).cast(pl.String).fill_null("(not given)")
