"""The fields that are read from a column which also stays the user's own, such as `answerable`."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable
from typing import Any

import polars as pl

from ragtriage.base.errors import UserError
from ragtriage.base.messages import Setting
from ragtriage.samples.conversations import History, continued, linked
from ragtriage.samples.reading import cells
from ragtriage.samples.reading.chunks import chunks
from ragtriage.samples.reading.columns import Chosen, column_named, folded
from ragtriage.samples.reading.messages import turns
from ragtriage.samples.table import AS_READ, SCHEMA, SHARED, with_shared_fields

log = logging.getLogger(__name__)

_PARSERS: dict[str, Callable[[Any], Any]] = {
    "history": turns,
    "conversation_id": cells.name,
    "answerable": cells.yes_or_no,
    "reference_contexts": lambda value: chunks(value)[0],
    "generation_prompt_tokens": cells.count,
    "generation_completion_tokens": cells.count,
    "generation_cost": cells.number,
    "generated_at": cells.moment,
    "trace_id": cells.name,
}
_LOOKS_LIKE_TURNS = re.compile(r"""['"](?:role|content|human|user)['"]""")


def read_shared_fields(samples: pl.DataFrame, chosen: Chosen) -> pl.DataFrame:
    """A column that holds something else is left to the user, unless they named it for the field."""
    empty = [name for name in SHARED if name in samples and not samples[name].count()]
    read_before = [name + AS_READ for name in SHARED]
    samples = samples.drop(*empty, *read_before, strict=False)
    own = [name for name in samples.columns if name not in SCHEMA]
    fields = {}
    for field in SHARED:
        column = column_named(field, [*own, *empty], chosen)
        if field == "history" and column and not chosen.get(field):
            chats = [name for name in own if not _means_something_else(samples, name)]
            column = column_named(field, chats, chosen) or column
        if column not in own:
            continue
        try:
            fields[field] = _parsed(samples, str(column), _PARSERS[field])
        except ValueError as error:
            if chosen.get(field):
                raise UserError(Setting(f"dataset.columns.{field}"), f": {error}.") from error
            is_a_guess = field != "history" and folded(column) != folded(field)
            if not (is_a_guess or _means_something_else(samples, str(column))):
                log.warning("The column %s is not used as %s: %s.", column, field, error)
    if "history" in fields:
        now = samples["question", "answer"].iter_rows()
        fields["history"] = [
            _before(h, *turn) for h, turn in zip(fields["history"], now, strict=True)
        ]
    return linked(with_shared_fields(samples, fields))


def _means_something_else(samples: pl.DataFrame, column: str) -> bool:
    """A column called history may hold a patient's, which deserves no warning."""
    if folded(column) != "history":
        return False
    return not any(_LOOKS_LIKE_TURNS.search(str(cell)) for cell in samples[column].to_list())


def _before(history: History | None, question: str, answer: str | None) -> History | None:
    """A log's messages often end with the very turn that its row is about."""
    turn = continued((), question, answer)
    for length in (len(turn), 1):
        last = [(one["role"], one["content"].strip()) for one in (history or ())[-length:]]
        if history and last == [(one["role"], one["content"].strip()) for one in turn[:length]]:
            return history[:-length]
    return history


def _parsed(samples: pl.DataFrame, column: str, parse: Callable[[Any], Any]) -> list[Any]:
    values = []
    for id, value in zip(samples["id"], samples.get_column(column).to_list(), strict=True):
        try:
            values.append(None if cells.is_blank(value) else parse(value))
        except ValueError as error:
            raise ValueError(f"item {id}: {error}") from error
    return values
