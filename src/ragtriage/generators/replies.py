"""A system's reply, or its failure, as the fields of a sample."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from typing import Any

from ragtriage.base.characters import storable
from ragtriage.base.errors import USER_CODE_FAILURES, UserError
from ragtriage.base.scrubbing import described, scrubbed, secrets_in_url
from ragtriage.config.settings import Generator
from ragtriage.generators.systems import RECORDED, System
from ragtriage.samples.reading import limits
from ragtriage.samples.reading.columns import candidates, listed
from ragtriage.samples.reading.loading import read_fields
from ragtriage.samples.sample import Sample

GENERATED = ("answer", "contexts", "context_ids", "generation_seconds", "generation_error")
Reply = dict[str, Any]


def reply_of(system: System, sample: Sample, settings: Generator) -> Reply:
    started = time.perf_counter()
    try:
        reply = system(sample)
        fields: Reply = {"generation_seconds": time.perf_counter() - started} | _fields(
            reply, settings
        )
    except UserError as error:
        raise UserError(scrubbed(str(error), _keys(settings))) from None
    except USER_CODE_FAILURES as error:  # the user's system costs only its row
        return {"generation_error": storable(described(error, _keys(settings)))}
    if failed(fields):
        fields["generation_error"] = scrubbed(fields["generation_error"], _keys(settings))
    return fields


def failed(reply: Reply) -> bool:
    return reply.get("generation_error") is not None


def _fields(reply: Any, settings: Generator) -> Reply:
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
    fields = read_fields(row, {name: columns[name] for name in GENERATED})
    if not fields.keys() & {"answer", "contexts", "context_ids"}:
        raise ValueError(f"the reply has no answer and no contexts, only: {listed(map(str, row))}")
    if limits.measured(fields) > limits.ROW_CHARACTERS:
        raise ValueError(f"the reply is over the limit of {limits.ROW_CHARACTERS:,} characters")
    if fields.get("contexts") == ():
        fields["context_ids"] = ()
    reported = {
        name: row[name] for name in RECORDED if isinstance(row.get(name), str | int | float)
    }
    return dict(storable(fields | {"reported": reported}))


def _keys(settings: Generator) -> list[str]:
    in_urls = [*secrets_in_url(settings.url), *secrets_in_url(settings.base_url)]
    return [os.environ.get(settings.api_key_env or "", ""), *in_urls]
