"""Whether two sets of scores are on one scale."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.scoring.records import Records, Scale

_IN_WORDS = {"versions": "version for", "models": "model for"}


def scale_difference(before: Scale, after: Scale) -> str | None:
    """What differs, in words. What only one side recorded is not held against the other."""
    if before.version != after.version:
        return f"the metric version differs ({before.version} and {after.version})"
    if before.rule != after.rule:
        return f"the rule's text differs (“{before.rule}” and “{after.rule}”)"
    for path, old, new in _differences(before.settings, after.settings):
        return f"the scoring.{'.'.join(path)} differs ({old} and {new})"
    for path, old, new in _differences(before.judge or {}, after.judge or {}):
        what = " ".join(_IN_WORDS.get(part, part).replace("_", " ") for part in path)
        return f"the judge's {what} differs ({old} and {new})"
    return None


def off_scale(before: Records, after: Records, metrics: Iterable[str]) -> dict[str, str]:
    """Those of the metrics that cannot be compared, each with why not."""
    found = {name: scale_difference(before[name].scale, after[name].scale) for name in metrics}
    return {name: difference for name, difference in found.items() if difference}


def check_scales(before: Records, after: Records, metrics: Iterable[str]) -> None:
    for name, difference in off_scale(before, after, metrics).items():
        raise UserError(
            f"The runs are not comparable: for {name}, {difference}. "
            "Score both sets of samples the same way."
        )


def _differences(
    old: Any, new: Any, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = ({f"member {n}": one for n, one in enumerate(side, 1)} for side in (old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in (key for key in old if key in new):
            yield from _differences(old[key], new[key], (*path, key))
    elif old != new:
        yield path, old, new
