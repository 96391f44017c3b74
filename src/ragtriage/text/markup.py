"""Markdown's marks inside a line."""

from __future__ import annotations

import re

CODE = re.compile(r"(?<!`)(`{1,3})(?!`)[^\n]{1,500}?(?<!`)\1(?!`)")
# An underscore inside a word, and a star between spaces or digits, mean themselves.
EMPHASIS = re.compile(r"\*{2,3}|~~|(?<![\w*])[*_]{1,3}(?=[^\s*_])|(?<=[^\s*_])[*_]{1,3}(?![\w*])")
LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{1,500}\)")
_LINK = re.compile(r"!?\[([^\[\]]{1,500})\]\([^()\s]{1,500}\)")
_CODE_OR_MARK = re.compile(f"{CODE.pattern}|{EMPHASIS.pattern}")


def unmarked(text: str) -> str:
    """The words that a reader sees. What is between backticks stays as it is."""
    text = _CODE_OR_MARK.sub(lambda found: found.group().strip("`") if found[1] else "", text)
    return _LINK.sub(r"\1", text)


def blanked(pattern: re.Pattern[str], text: str, filler: str = " ") -> str:
    """The text with each match filled over, so that every other character keeps its place."""
    return pattern.sub(lambda found: filler * len(found.group()), text)
