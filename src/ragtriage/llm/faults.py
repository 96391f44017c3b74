"""Reading a server's refusal: whether to retry, adapt, fail the row or stop the run."""

from __future__ import annotations

import re
import time
from email.utils import parsedate_to_datetime
from typing import Literal

import openai

Fault = Literal[
    "billing", "key", "model", "address", "busy", "down", "overflow", "filter", "request"
]

_BILLING = re.compile(
    r"insufficient_quota|billing_(?:hard|not)|credit balance|insufficient (?:cr|ba)"
)
_KEY = re.compile(r"(?:invalid|incorrect|valid)[ _]api[ _]key|api[ _]key[ _](?:not valid|invalid)")
_MODEL = re.compile(
    r"model_not_found|deploymentnotfound|(?:unknown|invalid|no such) model|not a valid model|"
    r"model\b.{0,80}(?:not found|does not exist)"
)
_OVERFLOW = re.compile(r"context[ _](?:size|length|window)|prompt is too long|max_model_len")
_FILTER = re.compile(r"content_filter|content management policy|content_policy")


def classify(error: openai.APIStatusError) -> Fault:
    status, said = error.status_code, error.response.text[:4000].lower()
    if status == 402 or _BILLING.search(said):
        return "billing"
    if status in (401, 403) or _KEY.search(said):
        return "key"
    if status == 429:
        return "busy"
    if status == 413 or _OVERFLOW.search(said):
        return "overflow"
    if _MODEL.search(said):
        return "model"
    if status in (404, 405) or status < 400:
        return "address"
    if status in (408, 409) or status >= 500:
        return "down"
    return "filter" if _FILTER.search(said) else "request"


def message_of(error: openai.APIStatusError) -> str:
    body = error.body[0] if isinstance(error.body, list) and error.body else error.body
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return f"HTTP {error.status_code}: {' '.join(str(body or '').split())}"


def retry_after(error: openai.APIStatusError) -> float | None:
    """The header holds seconds or a date."""
    value = error.response.headers.get("retry-after", "")
    if re.fullmatch(r"\d+(?:\.\d+)?", value):
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None
