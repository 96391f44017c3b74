"""A sweep: the questions frozen and scored once for each combination of settings."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ragtriage.base import parquet
from ragtriage.base.console import progress
from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.config.composing import load_settings
from ragtriage.config.settings import Settings
from ragtriage.config.sweeping import Choices, combinations
from ragtriage.generators.freeze import freeze
from ragtriage.generators.journal import system_digest
from ragtriage.runs.folder import read_run
from ragtriage.runs.job import Job
from ragtriage.runs.preparing import prepare
from ragtriage.runs.results import Results
from ragtriage.samples.digests import table_digest
from ragtriage.samples.reading.loading import load_samples


@dataclass(frozen=True)
class Trial:
    """One combination. Those that differ only in how they are scored share their `frozen` file."""

    golden: Path
    folder: Path
    frozen: Path
    settings: Settings
    metrics: str | None
    scoring: dict[str, Any]  # the overrides that are about neither the questions nor the system

    def freeze(self) -> None:
        """Ask the system the questions that it has not yet answered."""
        generator, exists = self.settings.generator, self.frozen.exists()
        if exists and (generator.name == "none" or not self._has_crashes()):
            return
        items, source = load_samples(self.golden, self.settings.dataset)
        with progress("Freezing", items.height) as advance:
            freeze(items, source, generator, self.frozen, advance, retry_failed=exists)

    def job(self) -> Job:
        """With no metrics named, each item gets all that its fields allow."""
        is_agentic = self.metrics is None and "metrics" not in self.scoring
        job = prepare(self.frozen, self.metrics, overrides=self.scoring, agentic=is_agentic)
        made_with = {"dataset": self.settings.dataset, "generator": self.settings.generator}
        return replace(job, settings=job.settings.model_copy(update=made_with))

    def finished(self) -> Results | None:
        """The run in the folder, if it is this very one and has nothing to retry."""
        with suppress(UserError):  # absent or damaged
            stored = read_run(self.folder)
            is_whole = not stored.errors and not stored.samples["generation_error"].count()
            if is_whole and self.frozen.exists() and stored.manifest.get("key") == self.job().key:
                return stored
        return None

    def _has_crashes(self) -> bool:
        return parquet.read(self.frozen)[0]["generation_error"].count() > 0


def plan_sweep(
    golden: Path, folder: Path, metrics: str | None, fixed: Mapping[str, Any], choices: Choices
) -> list[Trial]:
    """Every combination is checked here, before the system or a judge is paid."""
    trials = []
    for name, chosen in combinations(choices).items():
        overrides = {**fixed, **chosen}
        settings = load_settings({"dataset": "file", **overrides})
        asked = prepare(golden, metrics, overrides=_without(overrides, "generator")).samples
        if settings.generator.name == "none" and not any(
            asked[field].count() for field in ("answer", "contexts", "context_ids")
        ):
            raise UserError(
                f"{golden} has no answers, and no system is named to give them. Name yours, as in "
                "generator=python generator.function=module:name."
            )
        answers = digest([table_digest(asked), system_digest(settings.generator)])[:16]
        scoring = _without(overrides, "generator", "dataset") | {"run.name": name}
        frozen = folder / ".frozen" / f"{answers}.parquet"
        trials.append(Trial(golden, folder / name, frozen, settings, metrics, scoring))
    return trials


def _without(overrides: Mapping[str, Any], *sections: str) -> dict[str, Any]:
    return {key: value for key, value in overrides.items() if key.split(".")[0] not in sections}
