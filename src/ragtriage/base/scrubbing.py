"""Keeping keys out of what is stored or shown."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

HIDDEN = "***"
_USER_PART = re.compile(r"(?<=://)([^/?#\s]*)@")
_QUERY_VALUE = re.compile(r"""([?&][\w.~%\[\]-]+=)([^&#\s"'<>]*[^&#\s"'<>.,)])""")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH(?!OR_)|_PWD?$|DSN", re.I)
_SECRET_SHAPE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-]{20,}")
_SHORTEST = 6  # a placeholder such as "x" is no secret, and replacing it would garble the text


def without_url_secrets(text: str) -> str:
    """Each URL loses its user part and its query's values: a key may go by any name there."""
    return _QUERY_VALUE.sub(rf"\1{HIDDEN}", _USER_PART.sub("", text))


def secrets_in_url(url: str | None) -> list[str]:
    passwords = [part.rpartition(":")[2] for part in _USER_PART.findall(url or "")]
    written = [*passwords, *(value for _, value in _QUERY_VALUE.findall(url or ""))]
    return [*written, *map(unquote, written)]


def scrubbed(text: str, known: Iterable[str] = ()) -> str:
    """A message without the `known` secrets, those of the environment, and those of its URLs."""
    secrets = {secret.strip() for secret in (*known, *_secrets_in_environment())}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST:
            for form in (
                secret,
                quote(secret, safe=""),
                repr(secret)[1:-1],
                json.dumps(secret)[1:-1],
            ):
                text = text.replace(form, "[key]")
    return without_url_secrets(text)


def described(error: BaseException, known: Iterable[str] = ()) -> str:
    """An exception of the user's code in one line. Their client may have quoted its key in it."""
    return scrubbed(f"{type(error).__name__}: {error}", known)[:500]


def _secrets_in_environment() -> Iterator[str]:
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) or _SECRET_SHAPE.fullmatch(value):
            yield value
        elif "://" in value:
            yield from secrets_in_url(value)
