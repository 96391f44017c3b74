"""Splitting what does not fit one request."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ragtriage.llm.failures import RequestFailed

T = TypeVar("T")
_DIGITS = b"0123456789"
_NUMBERING_TOKENS = 6


def tokens_at_most(text: str) -> int:
    """A cautious count, since some servers cut silently: three bytes a token, or one digit."""
    encoded = text.encode()
    others = len(encoded.translate(None, _DIGITS))
    return others // 3 + len(encoded) - others + 1


def size(texts: Iterable[str]) -> int:
    return sum(tokens_at_most(text) + _NUMBERING_TOKENS for text in texts)


def pack(
    items: Sequence[T], text: Callable[[T], str], budget: int, most: int | None = None
) -> list[list[T]]:
    """Consecutive groups of at most `budget` tokens and `most` items."""
    windows: list[list[T]] = []
    used = 0
    for item in items:
        cost = size([text(item)])
        if cost > budget:
            raise RequestFailed(
                "context_overflow",
                "the question leaves no room for the text: raise judge.context_tokens",
            )
        if not windows or used + cost > budget or len(windows[-1]) == most:
            windows.append([])
            used = 0
        windows[-1].append(item)
        used += cost
    return windows
