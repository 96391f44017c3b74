"""A reply that comes in pieces, put together."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from ragtriage.generators.objects import plain
from ragtriage.samples.reading import cells, limits
from ragtriage.samples.reading.paths import at, first_at
from ragtriage.samples.reading.payloads import PIECES, answer_in, as_chunks

Fields = dict[str, Any]
# The names by which a piece says what it is, as its `type` or as a server's event.
_ERROR = re.compile(r"(?:error|failed)$")
_CHUNKS = re.compile(r"(?:sources|documents|docs|contexts?|passages|chunks)$")
_LAST = re.compile(r"(?:done|completed?|final|finish|end|stop)(?:[._]\w+)?$")
_ASIDE = re.compile(
    r"status|ping|start|created|added|progress|think|reason|log|step|tool|function|meta|usage|citation"
)


class Stream(NamedTuple):
    pieces: list[Any]


def drained(reply: Any) -> Any:
    """With any stream in it read to its end. LlamaIndex's has its chunks beside it."""
    if isinstance(reply, Iterator):
        return _stream_of(reply)
    if hasattr(reply, "source_nodes") and not getattr(reply, "response", None):
        return _stream_of([*(getattr(reply, "response_gen", None) or ()), reply])
    if isinstance(reply, Mapping) and any(isinstance(one, Iterator) for one in reply.values()):
        return {k: _stream_of(v) if isinstance(v, Iterator) else v for k, v in reply.items()}
    return reply


def joined(stream: Stream, fields_in: Callable[[Any], Fields], path: str | None = None) -> Fields:
    """`fields_in` reads one piece. `path` is where the user says that the answer's text is."""
    fields: Fields = {}
    texts: list[str] = []
    whole = None
    for piece in map(_without_metadata, stream.pieces):
        name = (
            str(first_at(piece, "type", "event") or "").lower() if isinstance(piece, dict) else ""
        )
        if _ERROR.search(name):
            raise ValueError(
                f"the stream ended in an error: {first_at(piece, 'message', 'content', '')}"
            )
        if isinstance(piece, dict) and piece.get("role") == "tool":
            given, texts = (
                piece.get("contexts") or piece.get("content"),
                [],
            )  # what came before led up to it
            fields |= fields_in({"contexts": as_chunks(given)})
            continue
        if _CHUNKS.search(name) and not path:
            given = first_at(piece, "content", "data")
            piece = piece if given is None else {name: given}
        own = fields_in(piece)
        fields |= {key: value for key, value in own.items() if value or key not in fields}
        text = at(piece, path) if path else answer_in(piece, PIECES)
        if isinstance(text, str) and text and not (_ASIDE.search(name) or _CHUNKS.search(name)):
            if _LAST.search(name):
                whole = text if not texts or text.startswith("".join(texts).strip()) else whole
            else:
                texts.append(text)
    fields.pop("answer", None)
    answer = whole or _once(texts)
    return fields | ({"answer": cells.text(answer)} if answer else {})


def _stream_of(pieces: Iterable[Any]) -> Stream:
    found, size = [], 0
    for piece in pieces:
        found.append(plain(piece))
        if (size := size + 1 + limits.measured(found[-1])) > 10 * limits.ROW_CHARACTERS:
            raise ValueError("the stream does not end")
    return Stream(found)


def _without_metadata(piece: Any) -> Any:
    """LangGraph streams pairs of a message and its metadata."""
    is_a_pair = isinstance(piece, list) and len(piece) == 2 and at(piece[0], "role")
    return piece[0] if is_a_pair and not at(piece[1], "role") else piece


def _once(texts: list[str]) -> str:
    """Some streams repeat all of the answer with each piece, and some end with it once more."""
    is_growing = len(texts) > 2 and all(b.startswith(a) and b != a for a, b in pairwise(texts))
    is_repeated = (
        len(texts) > 1
        and " " in texts[-1].strip()
        and "".join(texts[:-1]).strip() == texts[-1].strip()
    )
    return texts[-1] if is_growing or is_repeated else "".join(texts)
