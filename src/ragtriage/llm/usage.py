"""What requests cost."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass
class Usage:
    """Of the requests that were answered. Tokens stay None if the server reports none.

    `sent` is the JSON of the parameters that the last one really had.
    """

    requests: int = 0
    seconds: float = 0.0
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None
    sent: str | None = None

    def add(self, reported: Any) -> None:
        """Gemini counts thinking in the total alone, and bills it as it does the completion."""
        if not isinstance(reported, dict):
            return
        details = reported.get("completion_tokens_details")
        given = (details if isinstance(details, dict) else {}) | reported
        counts = {name: count for name, count in given.items() if isinstance(count, int)}
        if counts.keys() >= {"total_tokens", "prompt_tokens", "completion_tokens"}:
            hidden = counts["total_tokens"] - counts["prompt_tokens"] - counts["completion_tokens"]
            if hidden > 0:
                counts["completion_tokens"] += hidden
                counts["reasoning_tokens"] = max(hidden, counts.get("reasoning_tokens", 0))
        for name in counts.keys() & {"prompt_tokens", "completion_tokens", "reasoning_tokens"}:
            setattr(self, name, (getattr(self, name) or 0) + counts[name])
