"""A checked scoring job. The library, the command line and the app run it whole, and each stage of
the pipeline runs one of its steps."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base.console import note, progress
from ragtriage.base.messages import ByDoor, Message, Setting
from ragtriage.config.settings import Price, Settings
from ragtriage.judges.ragas.setup import ragas_on
from ragtriage.judges.setup import JudgeSetup
from ragtriage.metrics.base import Metric
from ragtriage.metrics.composites import COMPOSITES
from ragtriage.runs import manifest, naming, reading_notes
from ragtriage.runs.results import Results
from ragtriage.runs.score_set import Origin, ScoreSet
from ragtriage.scoring import engine
from ragtriage.scoring.agentic import composite_scores
from ragtriage.scoring.calibration import score_with_each
from ragtriage.scoring.cascade import at_most, if_all_were_sent
from ragtriage.scoring.inline import Recipe, score_inline
from ragtriage.scoring.records import Records, calibration_records, records_of
from ragtriage.scoring.runner import Advance
from ragtriage.scoring.tables import Scored, merged

log = logging.getLogger(__name__)
_USE_AN_LLM = ByDoor(
    "Use an LLM judge, such as judge=openai or judge=ollama.",
    app=("Choose an LLM or the cascade under ", Setting("judge"), "."),
)


@dataclass(frozen=True)
class Job:
    """Making one calls no judge."""

    samples: pl.DataFrame
    source: dict[str, Any]  # where the samples came from
    data: str  # a name for them, which opens the run's name
    settings: Settings
    metrics: Sequence[Metric]
    judge: JudgeSetup
    cache: Path
    ragas: Sequence[Metric] = ()
    panel: Sequence[JudgeSetup] = ()  # the judges of a calibration
    calibrated: Sequence[Metric] = ()
    plan: pl.DataFrame | None = None  # agentic mode's choice for each item
    draw_id: str | None = None  # set if the cache is this run's alone

    def run(self, advance: Advance | None = None) -> Results:
        """Progress goes to `advance`. Without one, it goes to the terminal, after the notes."""
        if advance is not None:
            return self._run(advance)
        for line in self.reading_notes():
            note(line)
        self.warn()
        with progress("Calibrating" if self.panel else "Scoring", self.rows) as shown:
            return self._run(shown)

    def _run(self, advance: Advance) -> Results:
        if self.panel:
            return self.results(self.calibrate(self.calibrated, advance))
        sets = [self.score(self.metrics, advance)]
        if self.ragas:
            sets.append(self.score_with_ragas(self.ragas, advance))
        if self.plan is not None:
            sets.append(self._composites(sets[0]))
        return self.results(sets)

    def warn(self) -> None:
        for warning in self.warnings():
            log.warning(warning)

    def warnings(self) -> Iterator[str]:
        """What can be known to go wrong before any item is judged."""
        yield from manifest.warnings(self.settings, self.source)
        for judge in self.panel or [self.judge]:
            if declined := [m.name for m in self.metrics if any(map(judge.declines, m.asks))]:
                yield Message(
                    f"The {judge.label} judge cannot judge {', '.join(declined)}. No item will have a "
                    "score there, and a rule that is not checked leaves its item unsure. ",
                    _USE_AN_LLM,
                )

    def reading_notes(self) -> list[str]:
        read = (self.samples, self.source)
        return [
            *filter(None, [reading_notes.nothing_applies(*read, self.records)]),
            *reading_notes.what_was_read(*read),
            *reading_notes.what_was_left_out(self.source),
            *reading_notes.what_is_lacking(*read, self.records),
        ]

    def score(self, metrics: Sequence[Metric], advance: Advance) -> ScoreSet:
        return self._scored_by(self.judge, metrics, advance)

    def score_with_ragas(self, metrics: Sequence[Metric], advance: Advance) -> ScoreSet:
        return self._scored_by(self._ragas_judge, metrics, advance)

    def calibrate(self, metrics: Sequence[Metric], advance: Advance) -> tuple[ScoreSet, ScoreSet]:
        """The scores of the panel's first judge, and the agreement of them all."""
        scoring, recipe = self.settings.scoring, self._recipe(self.judge, metrics)
        first, agreed = score_with_each(
            self.samples, recipe, self.panel, self.settings.engine, advance
        )
        return (
            self._set(first, records_of(metrics, scoring, self.panel[0], first.scores)),
            self._set(agreed, calibration_records(metrics, scoring, self.panel)),
        )

    def results(self, sets: Sequence[ScoreSet]) -> Results:
        """What made the scores is taken from the sets: they may be older than this job."""
        scores, calls = merged(Scored(one.scores, one.calls) for one in sets)
        origins = [one.origin for one in sets]
        job = replace(self, settings=manifest.settings_used(self.settings, origins))
        records = {name: record for one in origins for name, record in one.records.items()}
        key = job._key(records)
        described = manifest.describe_run(
            job.settings, job._name(key), key, self.source, origins, self._totals(calls), calls
        )
        extras = {} if self.plan is None else {"plan": self.plan}
        described |= {"draw": self.draw_id} | job._cascade(scores)
        return Results(self.samples, scores, calls, described, extras)

    def estimate(self) -> dict[str, Any] | None:
        """The totals that a run would have, or None for a judge that costs nothing."""
        if (estimator := self.judge.estimator(self.cache)) is None:
            return None
        recipe = self._recipe(self.judge, self.metrics)
        found = self._totals(score_inline(self.samples, recipe, stand_in=estimator).calls)
        if not (tiers := self.judge.tiers):
            return found
        deciders = {"decided_by": at_most(self.samples, recipe, tiers)}
        return manifest.within_share(found, self.settings.judge.share) | deciders

    @property
    def rows(self) -> int:
        return self.samples.height * (len(self.metrics) * (len(self.panel) or 1) + len(self.ragas))

    @cached_property
    def records(self) -> Records:
        """Those that the run will have."""
        scoring = self.settings.scoring
        composites = () if self.plan is None else COMPOSITES.values()
        found = records_of([*self.metrics, *composites], scoring, self.judge)
        if self.ragas:
            found |= records_of(self.ragas, scoring, self._ragas_judge)
        return found | calibration_records(self.calibrated, scoring, self.panel)

    @cached_property
    def key(self) -> str:
        """Equal for two jobs only if they are the same run."""
        return self._key(self.records)

    @property
    def name(self) -> str:
        """The run's name, which is also that of its folder unless the user chooses one."""
        return self._name(self.key)

    def _key(self, records: Records) -> str:
        judges = [self.settings.judge, *(judge.settings for judge in self.panel)]
        what = (self.samples, self.source, self.settings, self.metrics, judges)
        return naming.run_key(*what, records, self.draw_id)

    def _name(self, key: str) -> str:
        if self.settings.run.name:
            return self.settings.run.name
        modes = {
            "agentic": self.plan is not None,
            "ragas": self.ragas,
            "calibration": self.panel,
            "draw": self.draw_id,
        }
        used = [mode for mode, is_used in modes.items() if is_used]
        return naming.run_name(self.data, self.source, self.settings.judge, used, key)

    def _cascade(self, scores: pl.DataFrame) -> dict[str, Any]:
        """What the LLM alone would take, and what of that no row took. Both are estimated."""
        if not self.judge.tiers:
            return {}
        asked = if_all_were_sent(self.samples, self._recipe(self.judge, self.metrics))
        sent = asked.scores.join(scores.filter(decided_by="llm"), on=["id", "metric"], how="semi")
        saved = asked.calls.filter(~pl.col("id").is_in(sent["call_ids"].explode().implode()))
        found = {"alone": asked.calls, "saved": saved}
        return {"cascade": {name: self._totals(calls)["cold"] for name, calls in found.items()}}

    @property
    def _ragas_judge(self) -> JudgeSetup:
        return ragas_on(self.judge, self.settings.scoring.factual_mode)

    def _recipe(self, judge: JudgeSetup, metrics: Sequence[Metric]) -> Recipe:
        names = {metric.name for metric in self.metrics}
        of_the_run = [*self.metrics, *(metric for metric in metrics if metric.name not in names)]
        return Recipe(metrics, self.settings.scoring, judge, self.cache, self.draw_id, of_the_run)

    def _scored_by(
        self, judge: JudgeSetup, metrics: Sequence[Metric], advance: Advance
    ) -> ScoreSet:
        recipe = self._recipe(judge, metrics)
        found = engine.score(self.samples, recipe, self.settings.engine, advance)
        return self._set(found, records_of(metrics, recipe.scoring, judge, found.scores))

    def _composites(self, parts: ScoreSet) -> ScoreSet:
        scoring = self.settings.scoring
        found = Scored(composite_scores(parts.scores, scoring), parts.calls.clear())
        return self._set(found, records_of(list(COMPOSITES.values()), scoring, self.judge))

    def _set(self, found: Scored, records: Records) -> ScoreSet:
        # All that a draw's cache holds was made for this run, even if before an interruption.
        calls = found.calls.with_columns(cached=False) if self.draw_id else found.calls
        judge = self.settings.as_written()["judge"]
        return ScoreSet(found.scores, calls, Origin(records=records, judge=judge))

    def _totals(self, calls: pl.DataFrame) -> dict[str, Any]:
        """If the prices of a panel's judges differ, there is no cost."""
        one_price = all(judge.price == self.judge.price for judge in self.panel)
        return manifest.totals(calls, self.judge.price if one_price else Price())
