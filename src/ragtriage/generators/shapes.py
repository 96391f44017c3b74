"""A system's reply, in whatever shape, as the fields of a sample."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from ragtriage.generators.objects import plain
from ragtriage.generators.streams import Fields, Stream, joined
from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import listed, usual_columns
from ragtriage.samples.reading.fields import read_fields
from ragtriage.samples.reading.messages import is_a_chat
from ragtriage.samples.reading.paths import at, first_at
from ragtriage.samples.reading.payloads import answer_in, chunks_in, spending_in

RECORDED = ("model", "temperature", "top_k")
GENERATED = ("answer", "contexts", "context_ids", "generation_seconds", "generation_error")
Paths = Mapping[str, str]  # where the user says that the answer and the contexts are
_NEVER_AN_ANSWER = (*RECORDED, "trace_id", "status", "index", "retriever")


class Noted(NamedTuple):
    """A reply, with the documents and the spending that were seen while it was made."""

    reply: Any
    documents: list[Any] | None
    spending: Mapping[str, Any]


def fields_of(reply: Any, paths: Paths) -> Fields:
    """Only a reply with nothing but chunks may have no answer: it is a retriever's."""
    whole, documents, spending = reply if isinstance(reply, Noted) else Noted(reply, None, {})
    if isinstance(whole, Stream):
        fields = joined(whole, partial(_fields_in, paths=paths), paths.get("answer"))
    else:
        fields = _fields_in(whole := _as_data(whole, paths), paths)
    if documents is not None:
        fields |= _as_retrieved(fields.get("contexts"), _chunk_fields(documents))
    if lacking := [path for field, path in paths.items() if field not in fields]:
        raise ValueError(f"the reply has no {lacking[0]}")
    if not fields.keys() & {"answer", "generation_error"} and not _is_a_retrievers(whole):
        held = listed(whole) if isinstance(whole, dict) else type(whole).__name__
        raise ValueError(
            f"the reply has no answer ({held}). Say where it is with generator.answer_field, or to "
            "measure a retriever, return its contexts alone"
        )
    return {**fields, **spending}


def _as_data(reply: Any, paths: Paths) -> Any:
    if isinstance(reply, Mapping):  # a stream may stand in the place of the answer
        text = partial(joined, fields_in=lambda piece: {})
        reply = {k: text(v).get("answer") if isinstance(v, Stream) else v for k, v in reply.items()}
    whole = plain(reply)
    if paths:
        return whole
    return _from_a_list(whole) if isinstance(whole, list) else _without_its_steps(whole)


def _fields_in(whole: Any, paths: Paths) -> Fields:
    """It is read like a row of a file first, so it may use any of the usual names."""
    row = dict(whole) if isinstance(whole, dict) else {}
    columns = usual_columns(row)
    columns["answer"] = [name for name in columns["answer"] if not _holds_objects(row[name])]
    for field, path in paths.items():
        row[field], columns[field] = at(whole, path), [field]
    fields = read_fields(row, {name: columns[name] for name in GENERATED})
    if not fields.get("answer") and (error := first_at(row, "error.message", "error")):
        raise ValueError(f"the reply is an error: {error}")
    if "answer" not in (*fields, *paths) and (answer := answer_in(whole)) is not None:
        fields["answer"] = cells.text(answer)
    if "contexts" not in (*fields, *paths):
        fields = _chunk_fields(chunks_in(whole)) | fields
    if reported := {n: row[n] for n in RECORDED if isinstance(row.get(n), str | int | float)}:
        fields["reported"] = reported
    if row.get("trace_id"):
        fields["trace_id"] = str(row["trace_id"])
    return fields | spending_in(at(whole, "messages.-1")) | spending_in(row)


def _chunk_fields(chunks: list[Any] | None) -> Fields:
    return read_fields({"contexts": chunks}, {"contexts": ["contexts"]})


def _as_retrieved(returned: tuple[str, ...] | None, seen: Fields) -> Fields:
    """The retrievers' own documents, unless the reply has others. A chain often joins them into one."""
    if returned is None:
        return seen
    held = [n for n, text in enumerate(seen["contexts"]) if any(text in one for one in returned)]
    if len(held) <= len(returned):
        return {}
    return {name: tuple(values[n] for n in held) for name, values in seen.items()}


def _from_a_list(reply: list[Any]) -> Any:
    """A pair is an answer and its chunks, in either order. A list of documents is a retriever's."""
    if is_a_chat(reply):
        return {"messages": reply}
    texts, lists = ([one for one in reply if isinstance(one, kind)] for kind in (str, list))
    if len(reply) == 2 and texts and lists:
        return {"answer": texts[0], "contexts": lists[0]}
    if len(reply) == 1 and texts:
        return texts[0]
    if reply and _holds_objects(reply):
        return {"contexts": reply}
    raise ValueError("the reply is a list. Return a dict with the answer and the contexts")


def _without_its_steps(reply: Any) -> Any:
    """Haystack gives the outputs of each component, in the order in which they ran.

    An answer builder may keep only the documents that the answer cites, so its own come last.
    """
    steps = list(reply.values()) if isinstance(reply, dict) else []
    if not all(isinstance(step, dict) for step in steps):
        return reply
    if not (answering := [step for step in steps if step.keys() & {"answers", "replies"}]):
        return reply
    with_chunks = [*(step for step in reversed(steps) if "documents" in step), answering[-1]]
    spending: Counter[str] = Counter()
    for step in [step for step in answering if "replies" in step] or answering:
        uses = (spending_in(at(step, path)) for path in ("replies.0", "meta.0", "answers.0"))
        spending.update(next(filter(None, uses), {}))
    return {"answer": answer_in(answering[-1]), "contexts": chunks_in(with_chunks[0]), **spending}


def _holds_objects(value: Any) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, dict)


def _is_a_retrievers(reply: Any) -> bool:
    if not isinstance(reply, dict):
        return False
    usual = usual_columns(reply)
    known = {name for field, names in usual.items() if field != "answer" for name in names}
    others = (value for name, value in reply.items() if name not in (*known, *_NEVER_AN_ANSWER))
    has_chunks = any(
        reply[name] is not None for name in [*usual["contexts"], *usual["context_ids"]]
    )
    return has_chunks and not any(isinstance(value, str | None) for value in others)
