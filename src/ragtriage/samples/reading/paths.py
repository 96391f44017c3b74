"""Values inside other values, named by dotted paths such as inputs.question or docs.0.text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import folded
from ragtriage.samples.reading.literals import literal

_DEEPEST = 5
_MOST_KEYS = 60  # of one object; more are data, such as scores by id
_WRITTEN_OUT = re.compile(r"""\s*(?:\[\s*)?\{\s*['"]|"(?:\[\s*)?\{\s*\\"|\s*\[\s*\[\s*\{""")


def opened(value: Any) -> Any:
    """The object, or list of objects, that a text writes out. Some exports encode one twice."""
    while isinstance(value, str) and _WRITTEN_OUT.match(value):
        try:
            value = literal(value)
        except ValueError:
            break
    return cells.plain(value)


def at(value: Any, path: str) -> Any:
    """None where it leads nowhere. A name after a list is taken from each of its entries."""
    if not path:
        return value
    value = opened(value)
    step, _, rest = path.partition(".")
    if isinstance(value, list | tuple):
        if re.fullmatch(r"-?[0-9]{1,9}", step):
            return at(value[int(step)], rest) if -len(value) <= int(step) < len(value) else None
        found = [at(entry, rest if step == "*" else path) for entry in value]
        return [one for one in found if one is not None] or (None if value else [])
    if not isinstance(value, Mapping):
        return None
    # A key may have dots of its own, so the longest that fits is taken.
    for end in (len(path), *(dot.start() for dot in reversed(list(re.finditer(r"\.", path))))):
        name = path[:end]
        key = name if name in value else next((k for k in value if folded(k) == folded(name)), None)
        if key is not None:
            return at(value[key], path[end + 1 :])
    return None


def first_at(value: Any, *paths: str) -> Any:
    """What the first of the paths that leads anywhere leads to."""
    found = (cells.plain(at(value, path)) for path in paths)
    return next((one for one in found if not cells.is_blank(one)), None)


def paths_in(value: Any, above: str = "", depth: int = 0) -> Iterator[str]:
    """Those of all that it holds. The entries of a list share theirs."""
    value = opened(value)
    if isinstance(value, list | tuple) and depth < _DEEPEST:
        for entry in value[:2]:
            yield from paths_in(entry, above, depth + isinstance(entry, list | tuple))
    elif (
        isinstance(value, Mapping) and depth < _DEEPEST and (not above or len(value) <= _MOST_KEYS)
    ):
        for key, inner in value.items():
            yield (path := f"{above}.{key}" if above else str(key))
            yield from paths_in(inner, path, depth + 1)


def nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    """With a list wherever the keys count, as in documents.0.text and documents.1.text."""
    found: dict[str, Any] = {}
    lists: dict[str, dict[int, dict[str, Any]]] = {}
    for key, value in flat.items():
        if counted := re.fullmatch(r"(.+?)\.([0-9]{1,9})\.(.+)", key):
            lists.setdefault(counted[1], {}).setdefault(int(counted[2]), {})[counted[3]] = value
        else:
            found[key] = value
    for key, entries in lists.items():
        found[key] = [nested(entries[number]) for number in sorted(entries)]
    return found
