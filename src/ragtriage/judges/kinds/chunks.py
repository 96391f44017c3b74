"""How relevant each chunk is, and which aspects the chunks supply."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ragtriage.judges.kinds import prompting, schemas
from ragtriage.judges.kinds.asker import Asker, each
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.prompting import ONLY_DATA, first_found, shown
from ragtriage.judges.kinds.windows import pack
from ragtriage.judges.protocol import TurnQuestion, Verdict
from ragtriage.text.spans import Span
from ragtriage.text.units import Unit

_INSTRUCTIONS = f"""Judge the chunks retrieved for a question. {ONLY_DATA}
"relevance": for each chunk in order, 0 to 10. 7-10: it gives the answer or a fact needed for it. \
3-6: only on the topic. 0-2: unrelated.
"support": for each aspect in order, the [number] of a sentence that supplies it, or 0. If it \
follows from several together, give the main one."""


@dataclass(frozen=True)
class ChunksQuestion(TurnQuestion):
    """How does each chunk bear on the question and on its aspects?"""

    aspects: tuple[str, ...]
    chunks: tuple[str, ...]


@dataclass(frozen=True)
class ChunksVerdict(Verdict):
    """A relevance in [0, 1] for each chunk, and for each aspect a supporting span or None."""

    relevance: tuple[float, ...]
    support: tuple[Span | None, ...]


def _fits(question: ChunksQuestion, verdict: ChunksVerdict) -> bool:
    return (
        len(verdict.relevance) == len(question.chunks)
        and len(verdict.support) == len(question.aspects)
        and all(0 <= relevance <= 1 for relevance in verdict.relevance)
    )


def _ask(question: ChunksQuestion, asker: Asker) -> ChunksVerdict:
    """A chunk is as relevant as its best part. One with no words has no relevance."""
    relevance = dict.fromkeys(range(len(question.chunks)), 0.0)
    support: list[Span | None] = [None] * len(question.aspects)
    asker = asker.about(question)
    room = asker.room(*question.aspects)
    spans = asker.chunk_units(question.chunks)
    windows = pack(spans, shown, room, most=asker.most_rated(spans))
    replies = each(lambda window: asker.ask(*_request(question, asker, window)), windows)
    for window, reply in zip(windows, replies, strict=True):
        rated = dict.fromkeys(span.chunk or 0 for span in window)
        for chunk, rating in zip(rated, reply["relevance"], strict=True):
            relevance[chunk] = max(relevance[chunk], rating / 10)
        support = first_found(support, reply["support"], window)
    return ChunksVerdict(tuple(relevance.values()), tuple(support))


def _request(
    question: ChunksQuestion, asker: Asker, window: Sequence[Unit]
) -> tuple[str, schemas.Schema]:
    chunks, aspects = len({span.chunk for span in window}), len(question.aspects)
    schema = schemas.record(
        relevance=schemas.array(schemas.integer(0, 10), chunks, chunks),
        support=schemas.array(schemas.integer(0, len(window)), aspects, aspects),
    )
    prompt = prompting.parts(
        asker.asked,
        prompting.aspects(question.aspects),
        prompting.chunks(window),
    )
    return prompt, schema


CHUNKS = Kind("chunks", ChunksQuestion, ChunksVerdict, _fits, _INSTRUCTIONS, _ask, version=4)
