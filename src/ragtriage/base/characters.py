"""Characters that a file cannot hold, or that a reader cannot see."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

_SURROGATE = re.compile(r"[\ud800-\udfff]")
PICTURES = {
    # Unicode has a picture of each of the first 32, such as ␛.
    **{chr(code): chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\t\n\r"},
    "\x7f": "␡",
    **dict.fromkeys(map(chr, (*range(0x80, 0xA0), 0xFFFE, 0xFFFF)), "\ufffd"),
}
_UNSEEN = re.compile(f"[{''.join(PICTURES)}]")


def storable(value: Any) -> Any:
    """The value, with half of a surrogate pair spelled out as `\\ud83d`: UTF-8 cannot hold one."""
    return each_text(value, _spelled_out)


def visible(text: str) -> str:
    """The text with a picture for each control character. Its length stays, and so do its spans."""
    return _UNSEEN.sub(lambda found: PICTURES[found[0]], text)


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, Mapping):
        return {each_text(key, change): each_text(inner, change) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        changed = [each_text(inner, change) for inner in value]
        return changed if isinstance(value, list) else tuple(changed)
    return value


def _spelled_out(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub(lambda half: ascii(half[0])[1:-1], text)
