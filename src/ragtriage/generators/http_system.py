"""A system behind an endpoint, which replies with JSON or with a stream."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.config.settings import Generator
from ragtriage.generators.asking import System, history_of, options_of
from ragtriage.generators.streams import Stream
from ragtriage.llm.breaker import Breaker
from ragtriage.llm.pace import Pace
from ragtriage.samples.reading import limits
from ragtriage.samples.sample import Sample

_LARGEST_REPLY = 10 * limits.ROW_CHARACTERS  # bytes; a stream wraps each word in an event


@contextmanager
def http_system(settings: Generator) -> Iterator[System]:
    import requests
    from requests.adapters import HTTPAdapter, Retry

    if not (url := settings.url):
        raise UserError("generator=http needs generator.url.")
    headers = {name: _secret(variable) for name, variable in settings.headers.items()}
    if settings.api_key_env:
        headers["Authorization"] = f"Bearer {_secret(settings.api_key_env)}"
    pace, breaker = Pace(settings.requests_per_minute), Breaker()
    retry = Retry(
        3, read=0, allowed_methods=None, status_forcelist=(429, 502, 503, 504), backoff_factor=0.3
    )

    def ask(sample: Sample) -> Any:
        pace.turn(0, breaker.wait)
        deadline = time.monotonic() + (settings.timeout or float("inf"))
        try:
            # A redirect would take the user's own headers to whatever host it names.
            reply = session.post(
                url,
                json=_body(sample, settings),
                timeout=(4, settings.timeout),
                stream=True,
                allow_redirects=not settings.headers,
            )
        except requests.ConnectionError as error:
            advice = f"Cannot reach {url}. Check that it is up and generator.url is right."
            breaker.failed(advice, unreachable=True)
            raise ConnectionError("the connection failed") from error
        with reply:
            # Once the endpoint has worked, the last three may be about this question alone.
            status = reply.status_code
            if (
                status == 401
                or reply.is_redirect
                or (status in (403, 404, 405) and not breaker.has_worked)
            ):
                raise breaker.trip(
                    f"{url} answered HTTP {status}. Check generator.url, generator.api_key_env and "
                    "generator.headers."
                )
            reply.raise_for_status()
            breaker.succeeded()
            return _read(_content(reply, deadline), reply.headers.get("Content-Type", ""))

    with requests.Session() as session:
        session.mount(url, HTTPAdapter(pool_maxsize=settings.concurrency, max_retries=retry))
        session.headers.update(headers)
        yield ask


def _secret(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value and value.isprintable()):
        raise UserError(f"{variable} is not set. Export the endpoint's token in it.")
    return value


def _body(sample: Sample, settings: Generator) -> dict[str, Any]:
    """A field named `messages` gets the whole conversation, as a chat model's does."""
    body = json.loads(json.dumps({**options_of(settings), **settings.params}))
    field, history = settings.question_field or "question", history_of(sample)
    if field.rpartition(".")[2] == "messages":
        _put(body, field, [*history, {"role": "user", "content": sample.question}])
        return dict(body)
    _put(body, field, sample.question)
    if history and settings.history_field:
        _put(body, settings.history_field, history)
    return dict(body)


def _put(body: dict[str, Any], path: str, value: Any) -> None:
    *parents, last = path.split(".")
    for parent in parents:
        if not isinstance(body := body.setdefault(parent, {}), dict):
            raise UserError(f"The request cannot have both {parent} and {path}.")
    body[last] = value


def _content(reply: Any, deadline: float) -> bytes:
    content = bytearray()
    for piece in reply.iter_content(1024):
        content += piece
        if time.monotonic() > deadline:
            raise TimeoutError("the reply did not end within generator.timeout")
        if len(content) > _LARGEST_REPLY:
            raise ValueError(f"the reply is over the limit of {_LARGEST_REPLY:,} bytes")
    return bytes(content)


def _read(content: bytes, kind: str) -> Any:
    """Server-sent events, lines of JSON, plain text, or else JSON."""
    if "event-stream" in kind:
        return Stream(list(_events(content.decode("utf-8-sig"))))
    try:
        return json.loads(content)
    except json.JSONDecodeError:
        if content.lstrip().startswith(b"{"):
            return Stream([json.loads(line) for line in content.splitlines() if line.strip()])
        if kind.startswith("text/plain") and content.strip():
            return content.decode()
        raise


def _events(text: str) -> Iterator[Any]:
    """An event's name becomes its `type`. Its data is JSON only if that of all of its name is, since
    a piece of plain text may be a number, or stand in quotes."""
    events = []
    for event in re.sub(r"\r\n?", "\n", text).split("\n\n"):
        name = "".join(re.findall(r"^event: ?(.*)", event, re.M)[-1:])
        if (data := "\n".join(re.findall(r"^data: ?(.*)", event, re.M))) not in ("", "[DONE]"):
            events.append((name, data, _decoded(data)))
    in_plain_text = {name for name, _, value in events if value is None}
    for name, data, value in events:
        if not isinstance(value, dict):
            value = {"content": data if name in in_plain_text else value}
        yield {"type": name or None, **value}


def _decoded(data: str) -> Any:
    with suppress(json.JSONDecodeError):
        return json.loads(data) if data[:1] in ('"', "{", "[") else None
    return None
