"""A system's reply, or its failure, as the fields of a sample."""

from __future__ import annotations

import os
import time
from typing import Any

from ragtriage.base.characters import storable
from ragtriage.base.errors import USER_CODE_FAILURES, UserError
from ragtriage.base.scrubbing import described, scrubbed, secrets_in_url
from ragtriage.config.settings import Generator
from ragtriage.generators.asking import System
from ragtriage.generators.shapes import fields_of
from ragtriage.samples.reading import limits
from ragtriage.samples.sample import Sample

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
    named = {"answer": settings.answer_field, "contexts": settings.contexts_field}
    fields = fields_of(reply, {field: path for field, path in named.items() if path})
    if limits.measured(fields) > limits.ROW_CHARACTERS:
        raise ValueError(f"the reply is over the limit of {limits.ROW_CHARACTERS:,} characters")
    if fields.get("contexts") == ():
        fields["context_ids"] = ()
    return dict(storable(fields))


def _keys(settings: Generator) -> list[str]:
    in_urls = [*secrets_in_url(settings.url), *secrets_in_url(settings.base_url)]
    variables = [settings.api_key_env or "", *settings.headers.values()]
    return [*(os.environ.get(name, "") for name in variables), *in_urls]
