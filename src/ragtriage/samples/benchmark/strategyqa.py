"""Questions in StrategyQA's format, from a file or the pinned download."""

from __future__ import annotations

import re
import urllib.request
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ragtriage.base.errors import UserError
from ragtriage.base.files import checksum, replacing


class Entry(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    qid: str
    question: str = Field(min_length=1)
    answer: bool
    facts: list[str]
    term: str = ""
    decomposition: list[str] = []
    evidence: list[Any] = []
    source: str = "StrategyQA"

    @property
    def chunks(self) -> tuple[str, ...]:
        """The facts, each once, with single spaces and a final stop."""
        facts = (" ".join(fact.split()) for fact in self.facts if fact.strip())
        return tuple(dict.fromkeys(f if re.search(r"[.!?][\"”]?$", f) else f"{f}." for f in facts))

    @property
    def evidence_titles(self) -> list[str]:
        cited = (re.fullmatch(r"(.+)-\d+", name) for name in _leaves(self.evidence))
        return list(dict.fromkeys(match[1] for match in cited if match))


def read_entries(path: Path) -> list[Entry]:
    try:
        entries = TypeAdapter(list[Entry]).validate_json(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise UserError(f"Cannot read {path}: {error}. Check dataset.path.") from error
    except ValidationError as error:
        first = error.errors()[0]
        row, *field = first["loc"] or ("",)
        where = (
            f" (question {row + 1}, {'.'.join(map(str, field))})" if isinstance(row, int) else ""
        )
        raise UserError(f"{path} is not in StrategyQA's format{where}: {first['msg']}.") from error
    seen = set()
    for number, entry in enumerate(entries, 1):
        if entry.qid in seen or not entry.chunks:
            fault = "repeats an earlier qid" if entry.chunks else "has no facts"
            raise UserError(f"{path}: question {number} ({entry.qid}) {fault}.")
        seen.add(entry.qid)
    if not entries:
        raise UserError(f"{path} has no questions.")
    return entries


def download(url: str, sha256: str, folder: Path) -> Path:
    path = folder / f"strategyqa-{sha256[:12]}.json"
    if path.exists() and checksum(path) == sha256:
        return path
    remedy = "Or fetch the file yourself and set dataset.path."
    try:
        with urllib.request.urlopen(url, timeout=30) as reply:
            body = reply.read()
    except (OSError, HTTPException) as error:
        raise UserError(f"Cannot download {url}: {error}. Try again. {remedy}") from error
    with replacing(path) as scratch:
        scratch.write_bytes(body)
        if (found := checksum(scratch)) != sha256:
            raise UserError(f"{url} has the checksum {found}, not {sha256}. Try again. {remedy}")
    return path


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner)
