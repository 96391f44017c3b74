"""The data behind a comparison's page: each changed item, as both runs have it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import polars as pl

from ragtriage.analysis.comparison import BETTER, WORSE, Differences
from ragtriage.analysis.lineup import Lineup
from ragtriage.report import cases


def changed_cases(found: Differences, lineup: Lineup) -> dict[str, Any]:
    changed = _changed(found).join(
        lineup.items.select("id", id_a=lineup.ids[0]), on="id", maintain_order="left"
    )
    first, texts = changed.head(cases.MOST_CASES), cases.Texts()

    def side(run: int, ids: pl.Series) -> Iterator[dict[str, Any]]:
        chosen = cases.in_order(lineup.runs[run].only(lineup.metrics), ids)
        diagnoses = ids.to_frame("id").join(lineup.diagnoses[run], on="id", maintain_order="left")
        for item, diagnosis in zip(chosen.items(), diagnoses.iter_rows(named=True), strict=True):
            yield cases.case_of(*item, diagnosis, lineup.metrics, texts)

    pairs = (
        {"id": b["id"], "change": change, "a": a, "b": b}
        for a, b, change in zip(
            side(0, first["id_a"]), side(1, first["id"]), first["change"], strict=True
        )
    )
    return cases.page_data(lineup.runs[1], lineup.metrics, pairs, texts) | {"total": changed.height}


def _changed(found: Differences) -> pl.DataFrame:
    """The worst first. The `change` is that of the outcome or the harm, and else it is null."""
    moved = found.moves.select("id", "change")
    rescored = found.items.select("id", change=pl.lit(None, pl.String))
    both = pl.concat([moved, rescored]).unique("id", keep="first", maintain_order=True)
    order = pl.col("change").replace_strict({WORSE: 0, BETTER: 1}, default=2)
    return both.sort(order, maintain_order=True)
