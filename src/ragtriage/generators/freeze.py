"""Generate once: run a system over the questions, and keep exactly what it retrieved and said."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base import parquet
from ragtriage.base.characters import visible
from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.base.threads import in_order
from ragtriage.config.settings import Generator
from ragtriage.generators.journal import Journal, system_digest
from ragtriage.generators.playing import Played, play
from ragtriage.generators.replies import Reply, failed, reply_of
from ragtriage.generators.shapes import GENERATED, RECORDED
from ragtriage.generators.systems import SYSTEMS
from ragtriage.samples.conversations import linked
from ragtriage.samples.provenance import git_state
from ragtriage.samples.reading.loading import READING, as_frozen
from ragtriage.samples.sample import Sample
from ragtriage.samples.table import column_of, from_frame, to_frame

log = logging.getLogger(__name__)

_FAILURES_BETWEEN_CHECKS = 5
_ABOUT_AN_ANSWER = (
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
        if retry_failed or (not items["answer"].count() and _was_generated(output)):
            raise UserError(
                f"No generator is named, so this would replace {output} with the items as they are. "
                "Name your system, as in generator=python generator.function=module:name."
            )
        parquet.write(output, items, provenance(source | state, settings))
        advance(items.height)
        return items["generation_error"].count()
    if settings.name == "openai" and not items["contexts"].count():
        raise UserError(
            "generator=openai answers from given chunks, and the items have no contexts."
        )
    samples = list(from_frame(items))
    with SYSTEMS[settings.name](settings) as system:
        job = system_digest(settings)
        kept = _frozen_answers(samples, output, job, settings) if retry_failed else {}
        journal = Journal(output, job)
        journal.answers.update(kept)
        ask = partial(reply_of, system, settings=settings)
        played = play(samples, partial(_replies, ask, settings.concurrency, journal, advance))
        advance(sum(not turn.was_asked for turn in played))
        _check_still_answering([turn for turn in played if turn.was_asked], ask, output)
    by_id = {turn.sample.id: turn for turn in played}
    replies = [by_id[sample.id].reply for sample in samples]
    errors = [reply["generation_error"] for reply in replies if failed(reply)]
    reported: Reply = next((reply["reported"] for reply in replies if reply.get("reported")), {})
    recorded = {name: source.get(name) for name in ("source", "source_sha256")} | state
    if read := source.get(READING):  # the file's own answers and chunks are gone
        columns = {
            field: names for field, names in read["columns"].items() if field not in GENERATED
        }
        recorded[READING] = read | {"columns": columns, "hints": {}}
    frozen = linked(to_frame([_answered(by_id[sample.id]) for sample in samples]))
    shaping = settings.model_dump(mode="json", include=set(settings.shaping()))
    recorded |= {"system": job, "generator_settings": shaping}
    parquet.write(output, frozen, provenance(recorded, settings, reported))
    journal.remove()
    if errors:
        log.warning(
            "The system failed on %d questions, first with %s", len(errors), visible(errors[0])
        )
    return len(errors)


def provenance(
    known: dict[str, Any], settings: Generator, reported: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """What the system reports of itself comes before the settings, and those before the file."""
    found = {"generator": settings.name, "generator_version": settings.version} | known
    found |= {"generator_params": settings.params} if settings.params else {}
    for name, key in _IN_PROVENANCE.items():
        values = ((reported or {}).get(name), getattr(settings, name), known.get(key))
        found[key] = next((value for value in values if value is not None), None)
    return found


def _replies(
    ask: Callable[[Sample], Reply],
    threads: int,
    journal: Journal,
    advance: Callable[[int], None],
    samples: list[Sample],
    answered_before: list[Sample],
) -> list[Reply]:
    """Failures in a row may come from hard questions or from a system that is down, as when its key
    is revoked. Asking again what it has already answered tells the two apart."""

    def reply_to(sample: Sample) -> Reply:
        if (reply := journal.answers.get(key := _key(sample))) is None:
            reply = ask(sample)
            if not failed(reply):
                journal.add(key, reply)
        return reply

    known = (sample for sample in samples if _key(sample) in journal.answers)
    answered = next(known, answered_before[-1] if answered_before else None)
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
                "Its answers so far are kept, and the same command goes on from there."
            )
    return replies


def _check_still_answering(
    asked: list[Played], ask: Callable[[Sample], Reply], output: Path
) -> None:
    """A freeze that ends in failures must not replace the answers that those questions had."""
    samples, replies = [turn.sample for turn in asked], [turn.reply for turn in asked]
    last = len(list(takewhile(failed, reversed(replies))))
    if not last or _answered_ids(output).isdisjoint(sample.id for sample in samples[-last:]):
        return
    # A system with a cache of its own would still answer an earlier question.
    is_long = last >= min(_FAILURES_BETWEEN_CHECKS, len(samples))
    if is_long or (last > 1 and _fails_twice(ask, samples[-last - 1])):
        error = replies[-last]["generation_error"].rstrip(".")
        raise UserError(
            f"The system failed on its last {last} of {len(samples)} questions, first with {error}. "
            f"{output} holds earlier answers to them, and was left as it is. Run the same command to "
            "go on from there, or delete that file first to record the failures."
        )


def _fails_twice(ask: Callable[[Sample], Reply], sample: Sample) -> bool:
    return failed(ask(sample)) and failed(ask(sample))


def _key(sample: Sample) -> str:
    asked = [sample.id, sample.question, sample.contexts, sample.context_ids]
    return digest([*asked, *(sample.history or ())])


def _answered(turn: Played) -> Sample:
    fields: Reply = {name: turn.reply.get(name) for name in (*GENERATED, *_ABOUT_AN_ANSWER)}
    return replace(turn.sample, **fields)


def _frozen_answers(
    samples: list[Sample], output: Path, job: str, settings: Generator
) -> dict[str, Reply]:
    if not output.exists():
        raise UserError(f"There is no {output} to go on from. Leave out --retry-failed.")
    earlier, header = parquet.read(output)
    if header.get("system", job) != job:
        raise UserError(
            f"The system's code or settings have changed since {output} was frozen, and one file "
            "holds one system's answers. Leave out --retry-failed to ask every question."
        )
    reported = {name: header.get(key) for name, key in _IN_PROVENANCE.items()}
    answered = as_frozen(earlier, header)[0].filter(pl.col("generation_error").is_null())
    columns = (
        *map(pl.col, ("id", "question", *GENERATED)),
        *(pl.col(column_of(n, answered)).alias(n) for n in ("history", *_ABOUT_AN_ANSWER)),
    )
    rows = answered.select(columns).rows_by_key("id", named=True, unique=True)
    return {
        _key(replace(sample, history=row["history"])): row | {"reported": reported}
        for sample in samples
        if (row := rows.get(sample.id)) and _was_asked(sample, row, settings)
    }


def _was_asked(sample: Sample, row: Reply, settings: Generator) -> bool:
    """A chat model answers from the item's chunks, so those must be the same too."""
    given = list(sample.contexts or ())[: settings.top_k]
    same_chunks = settings.name != "openai" or row["contexts"] == given
    return row["question"] == sample.question and same_chunks


def _answered_ids(output: Path) -> set[str]:
    with suppress(UserError):  # absent or damaged
        return set(parquet.read(output)[0].filter(pl.col("generation_error").is_null())["id"])
    return set()


def _was_generated(output: Path) -> bool:
    return output.exists() and parquet.header(output).get("generator", "none") != "none"
