"""Which of the chunks that a trace found are in a prompt."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ragtriage.samples.reading.paths import opened


class Prompt:
    """All the text that a model was sent, in whatever shape it was logged."""

    def __init__(self, *logged: Any) -> None:
        self.text = "\n".join(_texts_in(list(logged)))
        self._runs = set(_runs_of_words(self.text))

    def has(self, text: str | None, least_share: float = 0.5) -> bool:
        """By the share of its runs of three words, since a prompt may cut a chunk short."""
        if not (runs := _runs_of_words(text or "")):
            return bool(text and text.strip() and text.strip() in self.text)
        return sum(run in self._runs for run in runs) >= least_share * len(runs)


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value := opened(value), str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)


def _runs_of_words(text: str) -> list[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return list(zip(words, words[1:], words[2:], strict=False))
