"""Reading a server's refusal: whether to retry, adapt, fail the row or stop the run."""

from __future__ import annotations

import json
import re
import time
from email.utils import parsedate_to_datetime
from typing import Any, Literal

Fault = Literal[
    "billing", "key", "forbidden", "model", "address", "busy", "down", "overflow", "filter", "request"
]  # fmt: skip

_BILLING = r"insufficient_quota|billing_(?:hard|not)|credit balance|insufficient (?:cr|ba)"
_KEY = r"(?:invalid|incorrect|valid)[ _]api[ _]key|api[ _]key[ _](?:not valid|invalid)"
_MODEL = (
    r"model_not_found|deploymentnotfound|(?:unknown|invalid|no such) model|not a valid model|"
    r"model\b.{0,80}(?:not found|does not exist)"
)
_OVERFLOW = r"context[ _](?:size|length|window)|prompt is too long|max_model_len"
_OVER_THE_WHOLE_LIMIT = r"request too large"
_FILTER = r"content[ _](?:filter|policy|management policy)|moderation|flagged|guardrail"
_LONGEST_BODY = 4000


class Refusal(Exception):
    """An error in any of its wrappings. `prompt` is what was sent, which the error may quote."""

    def __init__(self, status: int, body: Any, prompt: str, retry_after: str = "") -> None:
        self.status = status
        self.pause = _seconds(retry_after)
        self._text = json.dumps(body, ensure_ascii=False)[:_LONGEST_BODY].lower()
        self._prompt = prompt.lower()
        error = _error_in(body)
        self.parameter = error.get("param") if isinstance(error, dict) else None
        super().__init__(f"HTTP {status}: {' '.join(_message_of(error).split())}")

    @property
    def fault(self) -> Fault:
        status = self.status
        if status == 402 and self.pause is not None:
            return "busy"
        if status == 402 or self.says(_BILLING):
            return "billing"
        if status in (400, 403, 451) and self.says(_FILTER):
            return "filter"
        if status == 401 or self.says(_KEY):
            return "key"
        if status == 403:
            return "forbidden"
        if status == 429:
            return "overflow" if self.says(_OVER_THE_WHOLE_LIMIT) else "busy"
        if status == 413 or self.says(_OVERFLOW):
            return "overflow"
        if self.says(_MODEL):
            return "model"
        if status in (404, 405) or status < 400:
            return "address"
        return "down" if status in (408, 409) or status >= 500 else "request"

    @property
    def blames_a_parameter(self) -> bool:
        """Some servers answer 500 or 501 to a format that they do not know."""
        return self.fault == "down" and self.says(r"response.format|json.schema|json.object")

    def says(self, pattern: str) -> bool:
        """In its own words, and not in those of the item."""
        return any(found not in self._prompt for found in re.findall(pattern, self._text))


def refusal_inside(reply: Any, prompt: str) -> Refusal | None:
    """A gateway has said 200 by the time that its provider fails."""
    if not isinstance(reply, dict):
        return None
    choices = reply.get("choices")
    for place in (reply, *(choices if isinstance(choices, list) else ())):
        if isinstance(place, dict) and (error := place.get("error")):
            code = str(error.get("code") if isinstance(error, dict) else "")
            by_name = 429 if "rate_limit" in code else 400 if re.search(_FILTER, code) else 500
            status = int(code) if re.fullmatch(r"[45]\d\d", code) else by_name
            return Refusal(status, error, prompt)
    return None


def _error_in(body: Any) -> Any:
    body = body[0] if isinstance(body, list) and body else body
    while isinstance(body, dict) and body.get("error"):
        body = body["error"]
    return body


def _message_of(error: Any) -> str:
    """With the provider's own message, where a gateway has wrapped it."""
    if not isinstance(error, dict):
        return str(error or "")
    metadata = error.get("metadata")
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    return f"{error.get('message') or error} {raw or ''}"


def _seconds(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    if re.fullmatch(r"\d+(?:\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return None
