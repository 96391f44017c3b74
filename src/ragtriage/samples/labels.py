"""People's labels, as they type them in `label_<metric>` columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from ragtriage.base.errors import UserError
from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import folded

_WORDS = {
    **dict.fromkeys(("yes", "true", "pass", "right"), 1.0),
    **dict.fromkeys(("no", "false", "fail", "wrong"), 0.0),
}
_NO_LABEL = ("", "n/a", "na", "nan", "-", "?")
Labels = dict[str, dict[str, float]]  # by metric, then by id


def column_labels(samples: pl.DataFrame, metrics: Sequence[str]) -> Labels:
    """The labels in the samples' own columns. One that cannot be read is refused by its item."""
    columns = [name for name in samples.columns if folded(name).startswith("label")]
    rows = samples.select("id", *columns).iter_rows(named=True) if columns else ()
    return labels_in(((f"Item {row['id']}", row["id"], row) for row in rows), metrics)


def labels_in(rows: Iterable[tuple[str, str, Mapping[str, Any]]], metrics: Sequence[str]) -> Labels:
    """Each row comes with the place where a person would look for it, and its item's id."""
    metric_of = {folded(f"label_{metric}"): metric for metric in metrics}
    found: Labels = {}
    for place, id, row in rows:
        for column, value in row.items():
            if (metric := metric_of.get(folded(column))) is None:
                continue
            try:
                if (label := _label(cells.plain(value))) is not None:
                    found.setdefault(metric, {})[id] = label
            except ValueError:
                raise UserError(
                    f"{place}, {column}: {value!r} is not a number from 0 to 1, or yes or no."
                ) from None
    return found


def _label(value: Any) -> float | None:
    typed = "" if value is None else str(value).strip().lower()
    if typed in _NO_LABEL or typed in _WORDS:
        return _WORDS.get(typed)
    label = cells.number(typed.removesuffix("%")) / (100 if typed.endswith("%") else 1)
    if not 0 <= label <= 1:
        raise ValueError
    return label
