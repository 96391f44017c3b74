"""Bringing people's labels to a run."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from ragtriage.analysis.labels import all_labels
from ragtriage.analysis.overruling import marked
from ragtriage.runs import labels as stored
from ragtriage.runs.label_store import known_labels
from ragtriage.runs.results import Results


def labels_around(*runs: Results) -> pl.DataFrame:
    """All that overrule a judge: those of the runs, and those kept for later runs."""
    kept = (known_labels(run.settings.cache.folder, run.read_from) for run in runs)
    own = (run.extras.get("labels") for run in runs)
    return stored.overruling(stored.combined([*kept, *own]))


def with_labels(results: Results, labels: pl.DataFrame) -> Results:
    """The run with its own labels, and with those of these that are about its items."""
    carried = stored.carried_to(results.samples, labels)
    if (every := stored.combined([results.extras.get("labels"), carried])).is_empty():
        return results
    return marked(replace(results, extras=results.extras | {"labels": every}))


def with_new_labels(results: Results, given: pl.DataFrame | None, random: bool = False) -> Results:
    """The run with labels just given, and those of its columns. `random` calls them a random sample."""
    if (found := all_labels(results, given)).is_empty():
        return results
    found = found.with_columns(random=pl.col("random") | random)
    # Another item may have the very same content.
    return with_labels(
        replace(results, extras=results.extras | {"labels": found}), stored.overruling(found)
    )


def with_known_labels(results: Results) -> Results:
    return with_labels(results, known_labels(results.settings.cache.folder))
