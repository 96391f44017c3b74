"""A system's reply, whole or streamed and in whatever shape, as the fields of a sample."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from ragtriage.generators.objects import plain
from ragtriage.samples.reading import cells, limits
from ragtriage.samples.reading.columns import listed, usual_columns
from ragtriage.samples.reading.fields import read_fields
from ragtriage.samples.reading.guessing import is_prose
from ragtriage.samples.reading.paths import at, first_at
from ragtriage.samples.reading.payloads import answer_in, as_chunks, chunks_in, spending_in

RECORDED = ("model", "temperature", "top_k")
GENERATED = ("answer", "contexts", "context_ids", "generation_seconds", "generation_error")
Fields = dict[str, Any]
Paths = Mapping[str, str]  # where the user says that the answer and the contexts are


class Noted(NamedTuple):
    """A reply, with the documents and the spending that were seen while it was made."""

    reply: Any
    documents: list[Any] | None
    spending: Mapping[str, Any]


class Stream(NamedTuple):
    pieces: list[Any]


def drained(reply: Any) -> Any:
    """With any stream in it read to its end. LlamaIndex's has its chunks beside it."""
    if isinstance(reply, Iterator):
        return stream_of(reply)
    if hasattr(reply, "source_nodes") and not getattr(reply, "response", None):
        return Stream([*stream_of(getattr(reply, "response_gen", None) or ()).pieces, reply])
    if isinstance(reply, Mapping) and (
        streams := [k for k in reply if isinstance(reply[k], Iterator)]
    ):
        return {**reply, **{key: stream_of(reply[key]) for key in streams}}
    return reply


def stream_of(pieces: Iterable[Any]) -> Stream:
    found, size = [], 0
    for piece in pieces:
        found.append(plain(piece))
        if (size := size + 1 + limits.measured(found[-1])) > 10 * limits.ROW_CHARACTERS:
            raise ValueError("the stream does not end")
    return Stream(found)


def fields_of(reply: Any, paths: Paths) -> Fields:
    """Only a reply with nothing but chunks may have no answer: it is a retriever's."""
    noted = reply if isinstance(reply, Noted) else Noted(reply, None, {})
    whole = noted.reply
    fields = _of_a_stream(whole, paths) if isinstance(whole, Stream) else parts_of(whole, paths)
    if "contexts" not in fields and noted.documents is not None:
        fields |= parts_of({"contexts": noted.documents})
    if lacking := [path for field, path in paths.items() if field not in fields]:
        raise ValueError(f"the reply has no {lacking[0]}")
    if not fields.keys() & {"answer", "generation_error"} and not _is_a_retrievers(whole, fields):
        held = listed(map(str, whole)) if isinstance(whole, Mapping) else type(whole).__name__
        raise ValueError(
            f"the reply has no answer ({held}). If it has one, say where with generator.answer_field"
        )
    return {**fields, **noted.spending}


def parts_of(reply: Any, paths: Paths | None = None) -> Fields:
    """It is read like a row of a file first, so it may use any of the usual names."""
    if isinstance(reply, Mapping):  # a stream may stand in the place of the answer
        streams = {key: value for key, value in reply.items() if isinstance(value, Stream)}
        reply = {
            **reply,
            **{key: _of_a_stream(one, {}).get("answer") for key, one in streams.items()},
        }
    whole = plain(reply) if paths else _without_its_steps(plain(reply))
    row = dict(whole) if isinstance(whole, dict) else {}
    columns = usual_columns(row)
    columns["answer"] = [name for name in columns["answer"] if not _holds_objects(row[name])]
    for field, path in (paths or {}).items():
        row[field], columns[field] = at(whole, path), [field]
    fields = read_fields(row, {name: columns[name] for name in GENERATED})
    is_documents = isinstance(whole, list) and all(
        isinstance(one, dict) and "text" in one and "type" not in one for one in whole
    )
    if (
        "answer" not in (*fields, *(paths or ()))
        and not is_documents
        and (answer := answer_in(whole)) is not None
    ):
        fields["answer"] = cells.text(answer)
    if "contexts" not in (*fields, *(paths or ())):
        found = (
            as_chunks(whole)
            if is_documents
            else chunks_in(whole) or _prose(as_chunks(row.get("sources")))
        )
        fields = read_fields({"contexts": found}, {"contexts": ["contexts"]}) | fields
    reported = {
        name: row[name] for name in RECORDED if isinstance(row.get(name), str | int | float)
    }
    messages = at(whole, "messages.-1")
    trace = {"trace_id": str(row["trace_id"])} if row.get("trace_id") else {}
    return (
        fields
        | spending_in(messages)
        | spending_in(row)
        | trace
        | ({"reported": reported} if reported else {})
    )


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


def _of_a_stream(stream: Stream, paths: Paths) -> Fields:
    """Some streams end with the whole answer once more, and some repeat all of it with each piece."""
    fields: Fields = {}
    texts = []
    for piece in stream.pieces:
        if isinstance(piece, Mapping) and (error := first_at(piece, "error.message", "error")):
            raise ValueError(f"the stream ended in an error: {error}")
        own = parts_of(piece, paths)
        # A piece that is only a space is no blank answer.
        text = at(piece, paths["answer"]) if "answer" in paths else answer_in(plain(piece))
        texts += [text] if "answer" in own and isinstance(text, str) and text else []
        fields |= {name: value for name, value in own.items() if value or name not in fields}
    if len(texts) > 2 and all(b.startswith(a) and b != a for a, b in pairwise(texts)):
        texts = texts[-1:]
    elif len(texts) > 2 and "".join(texts[:-1]).strip() == texts[-1].strip():
        texts = texts[:-1]
    fields.pop("answer", None)
    return fields | ({"answer": cells.text("".join(texts))} if texts else {})


def _holds_objects(value: Any) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, dict)


def _prose(chunks: list[dict[str, Any]] | None) -> list[dict[str, Any]] | None:
    """`sources` often holds only links or the names of files."""
    return chunks if chunks and is_prose([chunk["text"] for chunk in chunks]) else None


def _is_a_retrievers(reply: Any, fields: Fields) -> bool:
    if not fields.keys() & {"contexts", "context_ids"} or isinstance(reply, Stream):
        return False
    if not isinstance(whole := plain(reply), dict):
        return True
    usual = usual_columns(whole)
    known = {name for field, names in usual.items() if field != "answer" for name in names}
    others = (value for name, value in whole.items() if name not in (*known, *RECORDED, "trace_id"))
    return bool(usual["contexts"] or usual["context_ids"]) and not any(
        isinstance(v, str | None) for v in others
    )
