"""Each trace as one row: the user's question, the chunks that reached the model, and the final answer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from ragtriage.base.messages import message_of
from ragtriage.base.scrubbing import scrubbed
from ragtriage.samples.reading import cells, limits
from ragtriage.samples.reading.grouping import grouped
from ragtriage.samples.reading.guessing import is_prose
from ragtriage.samples.reading.messages import is_a_chat, messages, tool_results
from ragtriage.samples.reading.paths import first_at, opened
from ragtriage.samples.reading.payloads import (
    Asked,
    answer_in,
    as_chunks,
    chunks_in,
    question_in,
    results_in,
)
from ragtriage.samples.reading.prompts import Prompt
from ragtriage.samples.reading.rows import BadRow, Row
from ragtriage.samples.reading.spans import LLM, OTHER, RERANKER, RETRIEVER, TOOL, Span, spans_in

Chunks = list[dict[str, Any]]
_NO_QUESTION = "it has no question. Have the instrumentation record inputs and messages"
_A_PYTHON_OBJECT = re.compile(r"<[\w.]+(?: object.*)?>")
_NEARLY_ALL = 0.9  # of a chunk that a reranker dropped, since it may overlap with one that it kept


def trace_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """By their start. The row is None for a trace that calls no model, such as a health check."""

    reasons: dict[str, str] = {}  # a message loses its parts on its way through the disk

    def entries() -> Iterator[tuple[str, float, Any]]:
        for place, row in rows:
            try:
                if not isinstance(row, Mapping):
                    raise ValueError(row.why if isinstance(row, BadRow) else "expected a span")
                limits.measured(row)
                spans = list(spans_in(row))
            except ValueError as error:
                reasons[str(error)] = message_of(error)
                yield place, 0, {"place": place, "why": str(error)}
            else:
                yield from ((span.trace, span.start, span) for span in spans)

    for group in grouped(entries()):
        if isinstance(group[0], dict):
            yield group[0]["place"], BadRow(reasons[group[0]["why"]])
            continue
        trace = _Trace([Span(*span) for span in group])
        try:
            yield f"trace {trace.id}", trace.as_row()
        except ValueError as error:
            yield f"trace {trace.id}", BadRow(str(error))


class _Trace:
    def __init__(self, spans: Sequence[Span]) -> None:
        self.id = spans[0].trace
        self._by_id = {span.id: span for span in spans}  # an exporter may send one twice
        self._spans = list(self._by_id.values())
        own = [span for span in self._spans if not self._is_within(span, RETRIEVER, RERANKER)]
        self._models = [span for span in own if span.kind == LLM]
        self._prompts = {span.id: Prompt(span.sent, span.input) for span in self._models}
        searches = (span for span in own if span.kind in (RETRIEVER, RERANKER))
        self._searches = sorted(searches, key=lambda span: span.end)
        # Those that hold the rest of the work, from the outermost in.
        last = max(self._models or self._searches, key=lambda span: span.end, default=None)
        self._around = [s for s in self._above(last) if s.kind == OTHER][::-1] if last else []

    def as_row(self) -> dict[str, Any] | BadRow | None:
        if not (self._models or self._searches):
            return None
        answer = _first_answer((span.output, span.received) for span in self._around)
        answering = self._answering(answer)
        documents = self._documents(answering)
        if (asked := self._asked(answering, documents or [])) is None:
            return BadRow(_NO_QUESTION)
        start, end = min(s.start for s in self._spans), max(s.end for s in self._spans)
        row = {
            "id": self.id,
            "trace_id": self.id,
            "question": asked.question,
            "history": asked.history,
            "conversation_id": next((s.conversation for s in self._spans if s.conversation), None),
            "generated_at": datetime.fromtimestamp(start, UTC),
            "generation_seconds": round(end - start, 6),
            **self._spending(),
        }
        calls = (
            [answering, *(s for s in self._above(answering) if s.kind == LLM)] if answering else []
        )
        answer = answer or _first_answer((span.received, span.output) for span in calls)
        deciding = self._around[:1] if answer else [*self._around[:1], *calls, *self._searches]
        if error := next((span.error for span in deciding if span.error), None):
            return row | {"generation_error": scrubbed(error)}
        row |= {"answer": answer, "contexts": documents}
        if documents and not all(one["text"] for one in documents):
            row |= {"contexts": None, "context_ids": [one["id"] for one in documents]}
        return {name: value for name, value in row.items() if value is not None}

    def _answering(self, answer: str | None) -> Span | None:
        """Other calls may rewrite the query, grade the chunks or check the answer. This is the one
        that said the answer, or else the last that was given a chunk, or else the last of all."""
        found = [one["text"] for span in self._searches for one in _documents_of(span) or ()]
        said = [span for span in self._models if answer and _reply_of(span) == answer]
        informed = [span for span in self._models if any(map(self._prompts[span.id].has, found))]
        return next(iter((said or informed or self._models)[::-1]), None)

    def _asked(self, answering: Span | None, documents: Chunks) -> Asked | None:
        """A prompt wraps the question in its chunks, and a search may rewrite it, so the outermost
        span is asked first. Without one, it is the user's message if that holds no chunk, or else the
        query or the earlier message that the prompt repeats."""
        given = chain.from_iterable((span.input, span.sent) for span in self._around)
        queries = [one for span in self._searches if (one := question_in(span.input))]
        if answering is None:
            return next(filter(None, chain(map(question_in, given), queries)), None)
        prompts = {s.id: question_in(_chat(s.sent, s.input)) for s in self._models}
        last, sent = prompts[answering.id], self._prompts[answering.id]
        wraps = last and any(
            not d["text"] or Prompt(last.question).has(d["text"]) for d in documents
        )
        earlier = [
            one for s in self._models if s.start < answering.start and (one := prompts[s.id])
        ]
        repeated = [one for one in (*earlier, *queries) if one.question in sent.text]
        candidates = chain(map(question_in, given), [last] * (not wraps), repeated, queries, [last])
        asked = next(filter(None, candidates), None)
        return (
            asked._replace(history=last.history) if asked and last and not asked.history else asked
        )

    def _documents(self, answering: Span | None) -> Chunks | None:
        """Code between the search and the model may drop chunks without leaving a span, so the
        prompt decides. If it shows none, it may only have been logged in part."""
        kept: Chunks | None = None
        dropped: Chunks = []
        for span in self._searches:
            if (own := _documents_of(span)) is None or (answering and span.start > answering.start):
                continue
            if span.kind == RERANKER:
                dropped, kept = [*dropped, *(kept or [])], []
            kept = _distinct([*(kept or []), *own])
        if kept is None:
            return self._from_tools(answering)
        prompt = self._all_that_led_to(answering)
        sent = [one for one in kept if prompt.has(one["text"])]
        return (
            _distinct([*sent, *(d for d in dropped if prompt.has(d["text"], _NEARLY_ALL))]) or kept
        )

    def _all_that_led_to(self, answering: Span | None) -> Prompt:
        """Its prompt, and those of the calls whose replies it builds on, as when an answer is refined."""
        texts = [self._prompts[answering.id].text] if answering else []
        for span in reversed([s for s in self._models if answering and s.start < answering.start]):
            if is_prose([reply := _reply_of(span) or ""]) and Prompt(*texts).has(
                reply, _NEARLY_ALL
            ):
                texts.append(self._prompts[span.id].text)
        return Prompt(*texts)

    def _from_tools(self, answering: Span | None) -> Chunks | None:
        results = (chunks_in(s.output) or _as_results(s.output) for s in self._of(TOOL) if s.output)
        if found := [chunk for own in results for chunk in own]:
            return found
        if answering and is_a_chat(chat := _chat(answering.sent, answering.input)):
            found = results_in(messages(chat)) or []
        returned = (chunks_in(span.output) for span in self._around)
        return next((one for one in chain([found], returned) if one), None)

    def _spending(self) -> dict[str, float]:
        """A framework's span for a model may hold the provider's, and both count the same tokens."""
        counting = [span for span in self._of(LLM) if span.spending]
        repeated = {outer.id for span in counting for outer in self._above(span)}
        total: dict[str, float] = {}
        for span in (span for span in counting if span.id not in repeated):
            total |= {name: total.get(name, 0) + amount for name, amount in span.spending.items()}
        return total

    def _of(self, *kinds: str) -> list[Span]:
        return [span for span in self._spans if span.kind in kinds]

    def _above(self, span: Span) -> list[Span]:
        """From its parent outwards."""
        found: dict[str, Span] = {}
        while (parent := self._by_id.get(span.parent or "")) and parent.id not in found:
            found[parent.id] = span = parent
        return list(found.values())

    def _is_within(self, span: Span, *kinds: str) -> bool:
        return any(outer.kind in kinds for outer in self._above(span))


def _chat(sent: Any, given: Any) -> Any:
    return sent or first_at(
        given, "messages.0" if is_a_chat(first_at(given, "messages.0")) else "messages", ""
    )


def _reply_of(span: Span) -> str | None:
    return _first_answer([(span.received, span.output)])


def _first_answer(logged: Iterable[Iterable[Any]]) -> str | None:
    """A stream is logged as the name of its generator, which is no answer."""
    answers = (answer_in(opened(value)) for value in chain.from_iterable(logged))
    return next((one for one in answers if one and not _A_PYTHON_OBJECT.fullmatch(one)), None)


def _distinct(documents: Chunks) -> Chunks:
    return list({(one["text"], one["id"]): one for one in documents}.values())


def _documents_of(span: Span) -> Chunks | None:
    """Those of the GenAI conventions may have only their ids."""
    if span.documents == []:
        return []
    listed = span.documents if isinstance(span.documents, list) else []
    if listed and as_chunks(listed) is None:
        return [
            {"text": None, "id": cells.name(first_at(one, "id", "document.id"))} for one in listed
        ]
    given = (
        as_chunks(listed or None),
        chunks_in(span.output),
        as_chunks(first_at(span.output, "output", "")),
    )
    return next((found for found in given if found is not None), None)


def _as_results(output: Any) -> Chunks:
    text = answer_in(output)
    return as_chunks(output if text is None else tool_results(text)) or []
