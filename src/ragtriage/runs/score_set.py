"""Scores together with what made them. A stage of the pipeline writes one such set."""

from __future__ import annotations

import platform
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import polars as pl
from pydantic import BaseModel, Field

from ragtriage.scoring.records import Records

_PACKAGES = ("ragtriage", "polars", "openai", "torch", "transformers", "sentencex", "ragas")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _installed() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


class Origin(BaseModel, frozen=True):
    """`judge` holds the judge's settings, as a run stores them."""

    records: Records
    judge: dict[str, Any]
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    created: str = Field(default_factory=now)
    packages: dict[str, str] = Field(default_factory=_installed)


@dataclass(frozen=True)
class ScoreSet:
    scores: pl.DataFrame
    calls: pl.DataFrame
    origin: Origin
