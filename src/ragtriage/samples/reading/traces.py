"""Each trace as one row: the user's question, the chunks that reached the model, and the final answer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from ragtriage.base.scrubbing import scrubbed
from ragtriage.samples.reading import cells, limits
from ragtriage.samples.reading.grouping import grouped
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
from ragtriage.samples.reading.rows import BadRow, Row
from ragtriage.samples.reading.spans import LLM, OTHER, RERANKER, RETRIEVER, TOOL, Span, spans_in

Chunks = list[dict[str, Any]]
_NO_QUESTION = "it has no question. Have the instrumentation record inputs and messages"
_A_PYTHON_OBJECT = re.compile(r"<[\w.]+(?: object[^>]*)?>")
_LEAST_SHARE_IN_THE_PROMPT = 0.5  # of a chunk's runs of three words; a prompt may cut a chunk short


def trace_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """By their start. The row is None for a trace that calls no model, such as a health check."""

    def entries() -> Iterator[tuple[str, float, Any]]:
        for place, row in rows:
            try:
                if not isinstance(row, Mapping):
                    raise ValueError(row.why if isinstance(row, BadRow) else "expected a span")
                limits.measured(row)
                spans = list(spans_in(row))
            except ValueError as error:
                yield place, 0, {"place": place, "why": str(error)}
            else:
                yield from ((span.trace, span.start, span) for span in spans)

    for group in grouped(entries()):
        if isinstance(group[0], dict):
            yield group[0]["place"], BadRow(group[0]["why"])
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
        self._models = [s for s in self._of(LLM) if not self._is_within(s, RETRIEVER, RERANKER)]
        # Those that hold the rest of the work, from the outermost in.
        last = max(self._models or self._of(RETRIEVER), key=lambda span: span.end, default=None)
        self._around = [s for s in self._above(last) if s.kind == OTHER][::-1] if last else []

    def as_row(self) -> dict[str, Any] | BadRow | None:
        if not (self._models or self._of(RETRIEVER)):
            return None
        documents = self._documents()
        if (asked := self._asked(documents or [])) is None:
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
        outermost = [*self._around, *self._models[-1:], *self._of(RETRIEVER)][0]
        answer = self._answer()
        if error := outermost.error or (
            answer is None and next((s.error for s in self._models if s.error), None)
        ):
            return row | {"generation_error": scrubbed(error)}
        row |= {"answer": answer, "contexts": documents}
        if documents and not all(
            one["text"] for one in documents
        ):  # GenAI's may have only their ids
            row |= {"contexts": None, "context_ids": [one["id"] for one in documents]}
        return {name: value for name, value in row.items() if value is not None}

    def _asked(self, documents: Chunks) -> Asked | None:
        """A prompt wraps the question in its chunks, and a search may rewrite it, so the outermost
        span is asked first. Without one, it is the user's message that holds no chunk, or the query."""
        asking = [(span, question_in(_chat(span.sent, span.input))) for span in self._models]
        prompts = [asked for _, asked in asking if asked]
        searched = min((span.start for span in self._of(RETRIEVER)), default=float("inf"))
        has_text = all(one["text"] for one in documents)
        given = chain.from_iterable((span.input, span.sent) for span in self._around)
        queries = [question_in(span.input) for span in self._of(RETRIEVER)]
        bare = [
            asked
            for span, asked in asking
            if asked
            if span.start < searched or (has_text and not _in_the_prompt(documents, asked.question))
        ]
        asked = next(filter(None, chain(map(question_in, given), bare, queries, prompts)), None)
        if asked and not asked.history and prompts:
            return asked._replace(history=prompts[-1].history)
        return asked

    def _answer(self) -> str | None:
        """A stream is logged as the name of its generator, and then the model's own words count."""
        outer = chain.from_iterable((span.output, span.received) for span in self._around)
        last = sorted(self._models, key=lambda span: span.end)[::-1]
        for value in chain(outer, *((span.received, span.output) for span in last[:2])):
            answer = answer_in(opened(value))
            if answer and not _A_PYTHON_OBJECT.fullmatch(answer):
                return answer
        return None

    def _documents(self) -> Chunks | None:
        """A reranker's choice replaces what was found before it, and so does an outer retriever's."""
        found: Chunks | None = None
        settled: Chunks = []
        answering = max((span.start for span in self._models), default=float("inf"))
        searches = [
            s for s in self._of(RETRIEVER, RERANKER) if not self._is_within(s, RETRIEVER, RERANKER)
        ]
        for span in sorted(
            (s for s in searches if s.start <= answering), key=lambda span: span.end
        ):
            if (own := _documents_of(span)) is None:
                continue
            if span.kind == RERANKER:
                found = settled = [*(one for one in settled if one not in own), *own]
            else:
                found = [*(found or []), *(one for one in own if one not in (found or []))]
        if found is None:
            return self._from_tools()
        return _in_the_prompt(found, self._all_prompts()) or found

    def _from_tools(self) -> Chunks | None:
        results = (chunks_in(s.output) or _as_results(s.output) for s in self._of(TOOL) if s.output)
        if found := [chunk for own in results for chunk in own]:
            return found
        sent = (_chat(span.sent, span.input) for span in self._models[-1:])
        given = chain(
            (results_in(messages(chat)) for chat in sent if is_a_chat(chat)),
            (chunks_in(s.output) for s in self._around),
        )
        return next(filter(None, given), None)

    def _all_prompts(self) -> str:
        return "\n".join(_texts_in([[span.sent, opened(span.input)] for span in self._models]))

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


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)


def _documents_of(span: Span) -> Chunks | None:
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


def _in_the_prompt(documents: Chunks, prompt: str) -> Chunks:
    """Code between the search and the model may drop chunks without leaving a span."""
    sent = set(_runs_of_words(prompt))

    def was_sent(text: str) -> bool:
        runs = _runs_of_words(text)
        is_short = not runs and bool(text.strip()) and text.strip() in prompt
        return (
            is_short
            or sum(run in sent for run in runs) >= _LEAST_SHARE_IN_THE_PROMPT * len(runs) > 0
        )

    return [one for one in documents if was_sent(one["text"] or "")]


def _runs_of_words(text: str) -> list[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return list(zip(words, words[1:], words[2:], strict=False))
