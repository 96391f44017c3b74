"""What a server will not take, and what is sent in its place."""

from __future__ import annotations

import json
import logging
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any

from ragtriage.llm.faults import Refusal

log = logging.getLogger(__name__)


class Dropped(Flag):
    """The values are part of the ids in batch files."""

    MAX_TOKENS = auto()
    TEMPERATURE = auto()
    REASONING_EFFORT = auto()
    SCHEMA_BOUNDS = auto()
    JSON_SCHEMA = auto()
    JSON_OBJECT = auto()


_FORMATS = Dropped.SCHEMA_BOUNDS | Dropped.JSON_SCHEMA | Dropped.JSON_OBJECT
_BOUNDS = ("minItems", "maxItems", "minimum", "maximum", "maxLength")
_NAMED_BY = {
    "max_tokens": "max_tokens",
    "temperature": "temperature",
    "reasoning_effort": "reasoning|thinking",
}
_TOKENS_AROUND = 30  # the messages of one request


@dataclass(frozen=True)
class Wanted:
    """A request as we would like to send it. `extra` is the user's, and has the last word."""

    path: str
    body: dict[str, Any]
    extra: dict[str, Any]

    @property
    def prompt(self) -> str:
        messages = self.body.get("messages", ())
        return "\n".join([*(one["content"] for one in messages), *self.body.get("input", ())])

    def without(self, dropped: Dropped) -> dict[str, Any]:
        body = self.body | {"response_format": _format(self.body.get("response_format"), dropped)}
        if Dropped.MAX_TOKENS in dropped:
            body["max_completion_tokens"] = body.pop("max_tokens", None)
        for name in ("temperature", "reasoning_effort"):
            if Dropped[name.upper()] in dropped:
                body[name] = None
        return {name: value for name, value in (body | self.extra).items() if value is not None}

    def parameters(self, dropped: Dropped) -> dict[str, Any]:
        """What a run records of the request: all that is the same for every item."""
        of_the_item = ("messages", "input", "max_tokens", "max_completion_tokens")
        found = {
            key: value for key, value in self.without(dropped).items() if key not in of_the_item
        }
        if isinstance(form := found.get("response_format"), dict):
            is_unbounded = "json_schema" in form and Dropped.SCHEMA_BOUNDS in dropped
            found["response_format"] = f"{form.get('type')}{' without bounds' * is_unbounded}"
        return found

    def tokens(self) -> int:
        """As providers charge it against a limit: the larger of its prompt and its cap."""
        text = self.prompt + json.dumps(self.body.get("response_format") or "")
        return max(len(text.encode()) // 4 + _TOKENS_AROUND, int(self.body.get("max_tokens") or 0))


class Dialect:
    """A step down holds for the run once a request has worked with it, so one odd item causes none."""

    def __init__(self, dropped: Dropped) -> None:
        self.dropped = dropped
        self._has_worked = False

    def worked(self, dropped: Dropped, model: str) -> None:
        new, self.dropped = dropped & ~self.dropped, dropped | self.dropped
        self._has_worked = True
        if names := [str(one.name).lower() for one in new & ~Dropped.MAX_TOKENS]:
            log.warning("%s does not accept %s; going on without.", model, ", ".join(names))

    def next_try(self, wanted: Wanted, tried: Dropped, refusal: Refusal) -> Dropped | None:
        """Without what the refusal names. Failing that, with a plainer format, or no reasoning effort."""
        sent = wanted.without(tried).keys() - wanted.extra.keys()
        named = [name for name in _NAMED_BY if name == refusal.parameter] + [
            name for name, pattern in _NAMED_BY.items() if refusal.says(pattern)
        ]
        if name := next((name for name in named if name in sent), None):
            return tried | Dropped[name.upper()]
        for step in _FORMATS & ~tried:
            if wanted.without(tried | step) != wanted.without(tried):
                return tried | step
        if "reasoning_effort" in sent and not self._has_worked:
            return tried & ~_FORMATS | Dropped.REASONING_EFFORT
        return None


def _format(form: dict[str, Any] | None, dropped: Dropped) -> dict[str, Any] | None:
    if form and "json_schema" in form and Dropped.JSON_SCHEMA not in dropped:
        return _unbounded(form) if Dropped.SCHEMA_BOUNDS in dropped else form
    return None if form is None or Dropped.JSON_OBJECT in dropped else {"type": "json_object"}


def _unbounded(schema: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _unbounded(value) if isinstance(value, dict) else value
        for key, value in schema.items()
        if key not in _BOUNDS
    }
