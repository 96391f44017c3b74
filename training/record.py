"""The figures that reports quote, and the versions of the judge for which they hold."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.local.judge import version_of
from ragtriage.judges.local.profile import Profiles
from ragtriage.metrics.registry import resolve
from training.figures import Figure
from training.rows import language_of


def renewed(record: dict[str, Any], figures: Sequence[Figure], shipped: Profiles) -> dict[str, Any]:
    """The record with these figures, which were measured on the shipped judge, in the place of older ones.

    A run names one version for both languages' judges, and `versions` holds those for which figures
    are quoted. One is renewed only if each figure that rests on it was measured on its own
    language's judge as that is now, which `measured_on` tells.
    """
    replaced = {(one["set"], one["metric"]) for one in figures}
    kept = [one for one in record["measured"] if (one["set"], one["metric"]) not in replaced]
    old, new = ([g for one in own for g in _rests_on(one, shipped)] for own in (kept, figures))
    measured_on = record["measured_on"] | {name: version for _, name, version in new}
    grounds = [*old, *new]
    outdated = {kind.name for kind, name, version in grounds if measured_on[name] != version}
    versions = record["versions"] | {
        kind.name: version_of(kind, shipped) for kind, _, _ in grounds if kind.name not in outdated
    }
    return {
        "versions": dict(sorted(versions.items())),
        "measured_on": dict(sorted(measured_on.items())),
        "measured": [*kept, *figures],
    }


def _rests_on(figure: Figure, shipped: Profiles) -> list[tuple[Kind, str, str]]:
    """Each kind of question that its metric asks, with the name and the version of what answers it."""
    language = language_of(figure["set"])
    [metric] = resolve([figure["metric"]])
    return [
        (kind, f"{language}.{kind.name}", version_of(kind, [getattr(shipped, language)]))
        for kind in metric.asks
    ]
