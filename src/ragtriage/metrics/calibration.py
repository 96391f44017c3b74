"""How closely several judges agree on one metric. That is not how right they are."""

from __future__ import annotations

from typing import Any

from ragtriage.metrics.base import Description, Score, Traits


def calibration_of(metric: Description) -> Description:
    return Description(
        name=f"calibration_{metric.name}",
        needs=metric.needs,
        version=metric.version,
        asks=metric.asks,
        reads=metric.reads,
        rule=metric.rule,
        traits=Traits(subject="judges", beside=metric.name, gated=False),
    )


def agreement(views: list[dict[str, Any]]) -> Score:
    """1 − (max − min). A judge with no score leaves the item without one: that is no agreement."""
    for status, unscored in (("error", Score.error), ("not_applicable", Score.not_applicable)):
        if view := next((view for view in views if view["status"] == status), None):
            return unscored(view["reason"], f"{view['judge']}: {view['explanation']}", judges=views)
    values = [view["score"] for view in views]
    said = ", ".join(f"{view['judge']} {view['score']:.2f}" for view in views)
    return Score(1 - (max(values) - min(values)), said, {"judges": views})
