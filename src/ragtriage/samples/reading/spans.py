"""A span of a trace, as OTLP, Phoenix, LangSmith and Langfuse write one."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import folded, names_for
from ragtriage.samples.reading.paths import at, first_at, nested, opened
from ragtriage.samples.reading.payloads import spending_in

LLM, RETRIEVER, RERANKER, TOOL, OTHER = "llm", "retriever", "reranker", "tool", "other"
_KINDS = {
    **dict.fromkeys(("llm", "chat", "textcompletion", "generatecontent", "completion"), LLM),
    **dict.fromkeys(("retriever", "retrieval"), RETRIEVER),
    **dict.fromkeys(("reranker", "rerank"), RERANKER),
    **dict.fromkeys(("tool", "executetool"), TOOL),
    "generation": LLM,
}
_KIND_AT = (
    "openinference.span.kind",
    "gen_ai.operation.name",
    "llm.request.type",
    "traceloop.span.kind",
)
_HIDDEN = "__REDACTED__"  # what OpenInference logs in the place of a text that it was told to hide
_EVENTS_OF_MESSAGES = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")


class Span(NamedTuple):
    """`start` and `end` are in seconds. `sent` and `received` are an LLM's messages."""

    trace: str
    id: str
    parent: str | None
    kind: str
    start: float
    end: float
    input: Any
    output: Any
    sent: Any
    received: Any
    documents: Any
    spending: dict[str, Any]
    conversation: Any
    error: str | None


def is_a_span(row: Any) -> bool:
    """A plain log may give each row its trace and its span too, but has no parents or attributes."""
    if not isinstance(row, Mapping):
        return False
    names = set(map(folded, row))
    if "resourcespans" in names:
        return True
    if names & (names_for("answer", {}) | names_for("contexts", {}) - {"context"}):
        return False
    has_trace = names & {"traceid", "contexttraceid"} or (
        "context" in row and at(row, "context.trace_id")
    )
    has_attributes = any(name.startswith("attributes") for name in names)
    is_of_a_tool = (
        names & {"runtype", "parentobservationid"} or {"type", "starttime", "input"} <= names
    )
    return bool(has_trace and (has_attributes or is_of_a_tool or "starttimeunixnano" in names))


def spans_in(row: Mapping[str, Any]) -> Iterator[Span]:
    """A line of a collector's file holds many. A ValueError says what is wrong with one."""
    if at(row, "resourceSpans") is None:
        yield _span(row)
        for child in _objects(at(row, "child_runs")):
            yield from spans_in(child)
        return
    for resource in _objects(at(row, "resourceSpans")):
        for scope in _objects(first_at(resource, "scopeSpans", "instrumentationLibrarySpans")):
            yield from map(_span, _objects(at(scope, "spans")))


def _span(row: Mapping[str, Any]) -> Span:
    own = _attributes(row)
    kind = first_at(own, *_KIND_AT) or first_at(row, "spankind", "runtype", "type")
    given = first_at(own, "input.value", "gen_ai.retrieval.query.text", "traceloop.entity.input")
    made = first_at(own, "output.value", "gen_ai.tool.call.result", "traceloop.entity.output")
    start = _seconds(first_at(row, "starttimeunixnano", "starttime"))
    end = first_at(row, "endtimeunixnano", "endtime")
    sent, received = _messages(own, _objects(at(row, "events")))
    documents = ("reranker.output_documents", "retrieval.documents", "gen_ai.retrieval.documents")
    is_emptied = bool(at(own, "reranker.input_documents"))
    return Span(
        trace=_id(first_at(row, "traceid", "context.trace_id")) or _lacking("trace id"),
        id=_id(first_at(row, "spanid", "context.span_id", "id", "runid")) or _lacking("id"),
        parent=_id(first_at(row, "parentspanid", "parentid", "parentrunid", "parentobservationid")),
        kind=_KINDS.get(folded(kind), OTHER),
        start=start,
        end=start if end is None else _seconds(end),
        input=first_at(row, "inputs", "input") if given is None else given,
        output=first_at(row, "outputs", "output") if made is None else made,
        sent=sent,
        received=received,
        documents=opened(first_at(own, *documents)) or ([] if is_emptied else None),
        spending=_spending(row, own),
        conversation=first_at(own, "session.id", "gen_ai.conversation.id")
        or first_at(row, "extra.metadata.thread_id", "extra.metadata.session_id")
        or (not at(row, "runtype") and at(row, "sessionid"))  # LangSmith's names a project
        or None,
        error=_error(row),
    )


def _attributes(row: Mapping[str, Any]) -> dict[str, Any]:
    """OTLP lists them, the SDK and Phoenix keep them in an object, and a table has a column for each."""
    given = opened(at(row, "attributes"))
    found = dict(given) if isinstance(given, Mapping) else _from_pairs(given)
    for name, value in row.items():
        column = re.fullmatch(r"attributes[\W_](.+)", str(name).strip().lower())
        if column and not cells.is_blank(value := cells.plain(value)):
            found[column[1]] = value
    return nested({str(key): value for key, value in found.items() if value != _HIDDEN})


def _from_pairs(pairs: Any) -> dict[str, Any]:
    return {str(pair.get("key")): _untyped(pair.get("value")) for pair in _objects(pairs)}


def _untyped(typed: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(typed, Mapping):
        return typed
    kind, value = next(((folded(key), value) for key, value in typed.items()), ("", None))
    if kind == "arrayvalue":
        return list(map(_untyped, _objects(at(value, "values"))))
    return _from_pairs(at(value, "values")) if kind == "kvlistvalue" else value


def _messages(own: dict[str, Any], events: list[Mapping[str, Any]]) -> tuple[Any, Any]:
    """Earlier versions of the GenAI conventions have an event for each message."""
    sent, received = [], []
    for event in events:
        said = _attributes(event)
        if role := _EVENTS_OF_MESSAGES.fullmatch(str(event.get("name"))):
            sent.append(
                {"role": role[1], "content": first_at(said, "content", "gen_ai.event.content")}
            )
        elif event.get("name") == "gen_ai.choice":
            received.append(opened(first_at(said, "message", "gen_ai.event.content")))
        else:
            own = said | own
    return (
        opened(first_at(own, "llm.input_messages", "gen_ai.input.messages", "gen_ai.prompt"))
        or sent,
        opened(first_at(own, "llm.output_messages", "gen_ai.output.messages", "gen_ai.completion"))
        or received,
    )


def _spending(row: Mapping[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    found = {
        "prompt_tokens": first_at(
            own, "llm.token_count.prompt", "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"
        ),
        "completion_tokens": first_at(
            own,
            "llm.token_count.completion",
            "gen_ai.usage.output_tokens",
            "gen_ai.usage.completion_tokens",
        ),
        "cost": first_at(own, "llm.cost.total", "gen_ai.usage.cost"),
    }
    langfuses = {
        "prompt_tokens": first_at(row, "inputusage", "usagedetails.input"),
        "completion_tokens": first_at(row, "outputusage", "usagedetails.output"),
    }
    return spending_in(row) | spending_in(langfuses) | spending_in(found)


def _error(row: Mapping[str, Any]) -> str | None:
    status = str(first_at(row, "status.code", "status.status_code", "statuscode", "level"))
    said = first_at(row, "status.message", "status.description", "statusmessage", "error")
    has_failed = (
        status == "2" or status.endswith("ERROR") or not cells.is_blank(first_at(row, "error"))
    )
    return (
        str(said or "The trace ended in an error.").strip().partition("\n")[0][:500]
        if has_failed
        else None
    )


def _id(value: Any) -> str | None:
    """In hexadecimal, as tracing tools show it. Protobuf's own JSON has base64."""
    if value is None:
        return None
    if re.fullmatch(r"(?:[\w+/]{11}|[\w+/]{22}=)=", name := cells.name(value)):
        with suppress(ValueError):
            return base64.b64decode(name).hex()
    return name.removeprefix("0x")


def _seconds(value: Any) -> float:
    return cells.moment(value or _lacking("start time")).timestamp()


def _objects(value: Any) -> list[Mapping[str, Any]]:
    value = opened(value)
    return [one for one in value if isinstance(one, Mapping)] if isinstance(value, list) else []


def _lacking(what: str) -> Any:
    raise ValueError(f"a span has no {what}")
