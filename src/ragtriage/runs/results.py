"""Everything that a run produced, before any analysis."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.config.settings import Settings, validated
from ragtriage.judges.factory import set_up
from ragtriage.judges.setup import JudgeSetup
from ragtriage.runs.labels import contents
from ragtriage.runs.rulings import Ruling, rulings_by_content
from ragtriage.samples.sample import Sample
from ragtriage.samples.table import from_frame
from ragtriage.scoring.records import Record, Records

_ITEMS_AT_ONCE = 2000


@dataclass(frozen=True)
class Results:
    """`manifest` is what run.json holds, and `extras` the tables that only some runs have."""

    samples: pl.DataFrame
    scores: pl.DataFrame
    calls: pl.DataFrame
    manifest: dict[str, Any]
    extras: dict[str, pl.DataFrame] = field(default_factory=dict)
    read_from: Path | None = None

    @cached_property
    def settings(self) -> Settings:
        return validated(self.manifest["config"])

    @cached_property
    def judge(self) -> JudgeSetup:
        """As it describes itself. Its profile is left out, since that file may be gone."""
        return set_up(self.settings.judge.model_copy(update={"profile": None}))

    @cached_property
    def metrics(self) -> list[str]:
        return self.scores["metric"].unique(maintain_order=True).to_list()

    @cached_property
    def records(self) -> Records:
        return {name: Record(**self.manifest["records"][name]) for name in self.metrics}

    @cached_property
    def titles(self) -> dict[str, str]:
        """Each metric's name as a report shows it."""
        titles = {name: record.title(name) for name, record in self.records.items()}
        uses = Counter(titles.values())
        return {name: title if uses[title] == 1 else name for name, title in titles.items()}

    def about(self, subject: str) -> list[str]:
        """The metrics whose scores describe the `system`, `ragas` or the `judges`."""
        return [name for name, record in self.records.items() if record.traits.subject == subject]

    def only(self, metrics: Collection[str]) -> Results:
        return replace(self, scores=self.scores.filter(pl.col("metric").is_in(list(metrics))))

    def items(self) -> Iterator[tuple[Sample, dict[str, dict[str, Any]]]]:
        """Each sample with its score rows by metric, a few thousand in memory at a time."""
        position = self.samples.select("id").with_row_index("position")
        at = self.scores.select("id").join(position, on="id", how="left", maintain_order="left")
        block = at["position"] // _ITEMS_AT_ONCE
        for number, part in enumerate(self.samples.iter_slices(_ITEMS_AT_ONCE)):
            rows: dict[str, dict[str, Any]] = defaultdict(dict)
            for row in self.scores.drop("call_ids").filter(block == number).iter_rows(named=True):
                rows[row.pop("id")][row.pop("metric")] = row
            yield from ((sample, rows[sample.id]) for sample in from_frame(part))

    def of_items(self, ids: Collection[str]) -> Results:
        wanted = pl.col("id").is_in(list(ids))
        return replace(self, samples=self.samples.filter(wanted), scores=self.scores.filter(wanted))

    @cached_property
    def rulings(self) -> dict[str, Ruling]:
        """By id, for the items on which people's labels overrule the judge."""
        if "labels" not in self.extras:
            return {}
        found = rulings_by_content(self.extras["labels"], self.records, self.settings.diagnosis)
        held = contents(self.samples).iter_rows() if found else ()
        return {id: found[content] for id, content in held if content in found}

    @property
    def has_times(self) -> bool:
        """Replies that came in a batch have none."""
        calls = self.calls
        return not ((calls["seconds"] == 0) & calls["sent"].is_not_null() & ~calls["failed"]).any()

    @property
    def errors(self) -> int:
        return int((self.scores["status"] == "error").sum())
