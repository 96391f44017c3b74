"""Generate once: run a system over the questions, and keep exactly what it retrieved and said."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base import parquet
from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.base.threads import in_order
from ragtriage.config.settings import Generator
from ragtriage.generators.journal import Journal, job_digest
from ragtriage.generators.replies import GENERATED, Reply, failed, reply_of
from ragtriage.generators.systems import RECORDED, SYSTEMS
from ragtriage.samples.provenance import git_state
from ragtriage.samples.sample import Sample
from ragtriage.samples.table import from_frame, to_frame

log = logging.getLogger(__name__)

_FAILURES_BETWEEN_CHECKS = 5
_ABOUT_AN_EARLIER_ANSWER = (
    "generation_prompt_tokens generation_completion_tokens generation_cost generated_at trace_id"
).split()
_IN_PROVENANCE = dict(zip(RECORDED, ("generator_model", "temperature", "top_k"), strict=True))


def freeze(
    items: pl.DataFrame,
    source: dict[str, Any],
    settings: Generator,
    output: Path,
    advance: Callable[[int], None],
    retry_failed: bool = False,
) -> int:
    """Write the samples, and return how many questions the system failed on.

    With `retry_failed`, the answers that `output` already holds are kept.
    """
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
        job = job_digest(settings)
        kept = _frozen_answers(samples, output, job) if retry_failed else {}
        journal = Journal(output, job)
        journal.answers.update(kept)
        ask = partial(reply_of, system, settings=settings)
        replies = _replies(samples, ask, settings.concurrency, journal, advance)
    errors = [reply["generation_error"] for reply in replies if failed(reply)]
    if len(errors) == len(replies) and _holds_answers(output):
        raise UserError(
            f"The system failed on every question, first with {errors[0].rstrip('.')}. "
            f"{output} holds earlier answers, and was left as it is."
        )
    reported: Reply = next((reply["reported"] for reply in replies if reply.get("reported")), {})
    recorded = {name: source.get(name) for name in ("source", "source_sha256")} | state
    frozen = to_frame(list(map(_answered, samples, replies)))
    parquet.write(output, frozen, provenance(recorded | {"system": job}, settings, reported))
    journal.remove()
    if errors:
        log.warning("The system failed on %d questions, first with %s", len(errors), errors[0])
    return len(errors)


def provenance(
    known: dict[str, Any], settings: Generator, reported: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """What the system reports of itself comes before the settings, and those before the file."""
    found = {"generator": settings.name, "generator_version": settings.version} | known
    for name, key in _IN_PROVENANCE.items():
        values = ((reported or {}).get(name), getattr(settings, name), known.get(key))
        found[key] = next((value for value in values if value is not None), None)
    return found


def _replies(
    samples: list[Sample],
    ask: Callable[[Sample], Reply],
    threads: int,
    journal: Journal,
    advance: Callable[[int], None],
) -> list[Reply]:
    """Failures in a row may come from hard questions or from a system that is down, as when its key
    is revoked. Asking again what it has already answered tells the two apart."""

    def reply_to(sample: Sample) -> Reply:
        if (reply := journal.answers.get(key := _key(sample))) is None:
            reply = ask(sample)
            if not failed(reply):
                journal.add(key, reply)
        return reply

    answered = next((sample for sample in samples if _key(sample) in journal.answers), None)
    replies: list[Reply] = []
    in_a_row = 0
    for sample, reply in zip(samples, in_order(reply_to, samples, threads), strict=True):
        replies.append(reply)
        advance(1)
        in_a_row = in_a_row + 1 if failed(reply) else 0
        if not failed(reply):
            answered = sample
        elif answered and in_a_row % _FAILURES_BETWEEN_CHECKS == 0 and _fails_twice(ask, answered):
            raise UserError(
                f"The system has stopped answering: {reply['generation_error'].rstrip('.')}. "
                "Its answers so far are kept: mend it, and run the same command to go on."
            )
    return replies


def _fails_twice(ask: Callable[[Sample], Reply], sample: Sample) -> bool:
    return failed(ask(sample)) and failed(ask(sample))


def _key(sample: Sample) -> str:
    return digest([sample.id, sample.question, sample.contexts, sample.context_ids])


def _answered(sample: Sample, reply: Reply) -> Sample:
    fields: Reply = {name: reply.get(name) for name in (*GENERATED, *_ABOUT_AN_EARLIER_ANSWER)}
    return replace(sample, **fields)


def _frozen_answers(samples: list[Sample], output: Path, job: str) -> dict[str, Reply]:
    earlier, header = parquet.read(output)
    if header.get("system", job) != job:
        raise UserError(
            f"The system's code or settings have changed since {output} was frozen, and one file "
            "holds one system's answers. Leave out --retry-failed to ask every question."
        )
    reported = {name: header.get(key) for name, key in _IN_PROVENANCE.items()}
    answered = earlier.filter(pl.col("generation_error").is_null())
    rows = answered.select("id", "question", *GENERATED).iter_rows(named=True)
    replies = {(row["id"], row["question"]): row | {"reported": reported} for row in rows}
    return {_key(s): replies[s.id, s.question] for s in samples if (s.id, s.question) in replies}


def _holds_answers(output: Path) -> bool:
    with suppress(UserError):  # absent or damaged
        earlier, _ = parquet.read(output)
        return earlier["generation_error"].has_nulls()
    return False
