"""Generate once: run a system over the questions, and keep exactly what it retrieved and said."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base import parquet
from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.base.threads import in_order
from ragtriage.config.settings import Generator
from ragtriage.generators.journal import Journal, job_digest
from ragtriage.generators.systems import RECORDED, SYSTEMS, System
from ragtriage.samples.provenance import git_state
from ragtriage.samples.reading import limits
from ragtriage.samples.reading.columns import candidates, listed
from ragtriage.samples.reading.loading import read_fields
from ragtriage.samples.sample import Sample
from ragtriage.samples.table import from_frame, to_frame

log = logging.getLogger(__name__)
_GENERATED = ("answer", "contexts", "context_ids", "generation_seconds", "generation_error")


def freeze(
    items: pl.DataFrame,
    source: dict[str, Any],
    settings: Generator,
    output: Path,
    advance: Callable[[int], None],
) -> int:
    """Write the samples, and return how many questions the system failed on."""
    state = git_state()
    if settings.name == "none":
        parquet.write(output, items, provenance(source | state, settings))
        advance(items.height)
        return items["generation_error"].count()
    if settings.name == "openai" and not items["contexts"].count():
        raise UserError(
            "generator=openai answers from given chunks, and the items have no contexts."
        )
    samples = list(from_frame(items))
    with SYSTEMS[settings.name](settings) as system:
        journal = Journal(output, job_digest(settings))
        replies = _replies(samples, system, settings, journal, advance)
    reported: dict[str, Any] = next(
        (reply["reported"] for reply in replies if reply.get("reported")), {}
    )
    blank: dict[str, Any] = dict.fromkeys(_GENERATED)
    frozen = to_frame(
        [
            replace(sample, **{name: (blank | reply)[name] for name in blank})
            for sample, reply in zip(samples, replies, strict=True)
        ]
    )
    recorded = {name: source.get(name) for name in ("source", "source_sha256")} | state
    parquet.write(output, frozen, provenance(recorded, settings, reported))
    journal.remove()
    errors = frozen["generation_error"].drop_nulls()
    if len(errors):
        log.warning("The system failed on %d questions, first with %s", len(errors), errors[0])
    return len(errors)


def provenance(
    known: dict[str, Any], settings: Generator, reported: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """What the system reports of itself comes before the settings, and those before the file."""
    found = {"generator": settings.name, "generator_version": settings.version} | known
    for name, key in zip(RECORDED, ("generator_model", "temperature", "top_k"), strict=True):
        values = ((reported or {}).get(name), getattr(settings, name), known.get(key))
        found[key] = next((value for value in values if value is not None), None)
    return found


def _replies(
    samples: list[Sample],
    system: System,
    settings: Generator,
    journal: Journal,
    advance: Callable[[int], None],
) -> list[dict[str, Any]]:
    def reply_to(sample: Sample) -> dict[str, Any]:
        key = digest([sample.id, sample.question, sample.contexts, sample.context_ids])
        if key in journal.answers:
            return journal.answers[key]
        started = time.perf_counter()
        try:
            reply = system(sample)
            timing = {"generation_seconds": time.perf_counter() - started}
            fields = timing | _fields(reply, settings)
        except UserError:
            raise
        except Exception as error:  # the user's system may raise anything, and costs only its row
            return {"generation_error": _described(error, settings)}
        journal.add(key, fields)
        return fields

    replies = []
    for reply in in_order(reply_to, samples, settings.concurrency):
        replies.append(reply)
        advance(1)
    return replies


def _fields(reply: Any, settings: Generator) -> dict[str, Any]:
    """A reply is read like a row of a file, so it may use any of the usual names."""
    row = {"answer": reply} if isinstance(reply, str) else reply
    if not isinstance(row, Mapping):
        raise TypeError(
            f"expected a dict with the answer and the contexts, not {type(reply).__name__}"
        )
    chosen = {
        "answer": settings.answer_field and "answer",
        "contexts": settings.contexts_field and "contexts",
    }
    columns = candidates(row, chosen)
    fields = read_fields(row, {name: columns[name] for name in _GENERATED})
    if not fields.keys() & {"answer", "contexts", "context_ids"}:
        raise ValueError(f"the reply has no answer and no contexts, only: {listed(map(str, row))}")
    if limits.measured(fields) > limits.ROW_CHARACTERS:
        raise ValueError(f"the reply is over the limit of {limits.ROW_CHARACTERS:,} characters")
    if fields.get("contexts") == ():
        fields["context_ids"] = ()
    reported = {
        name: row[name] for name in RECORDED if isinstance(row.get(name), str | int | float)
    }
    return fields | {"reported": reported}


def _described(error: Exception, settings: Generator) -> str:
    """An error from the user's client may quote its key, whichever variable that came from."""
    said = f"{type(error).__name__}: {error}"
    for name, value in os.environ.items():
        secret = name == settings.api_key_env or name.upper().endswith(("KEY", "TOKEN", "SECRET"))
        if secret and len(value.strip()) >= 8:
            said = said.replace(value.strip(), "[key]")
    return said[:500].encode(errors="replace").decode()
