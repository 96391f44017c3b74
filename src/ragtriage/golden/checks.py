"""What a written question must pass. Each check sees only what it needs, and not the other checks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ragtriage.golden.passages import Index, Passage
from ragtriage.golden.writing import ONLY_DATA, Draft
from ragtriage.judges.kinds import prompting, schemas
from ragtriage.judges.kinds.asker import Asker, each
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.windows import pack
from ragtriage.judges.protocol import TurnQuestion, Verdict
from ragtriage.text.words import terms

_STANDS_ALONE = f"""A person sent this to an assistant that answers from one collection of \
documents, such as a firm's manuals. Decide whether it makes sense from someone who has no passage \
in front of them. It does not if it points at a text, table or example that is not here, or if its \
subject is left unnamed, so that it could be about many things in the collection. Terse keywords, \
unfamiliar names, and taking the collection's own firm or product for granted are all fine. \
{ONLY_DATA}
"reason": one short sentence.
"stands_alone": true if it is clear what is wanted."""
_SUPPORTED = f"""Check the reference answer of a test question against the lines that are its \
evidence. Use no outside knowledge. {ONLY_DATA}
"reason": one short sentence.
"supported": true only if the lines state or plainly imply every fact in the reference, and the \
reference answers all that the question asks."""
_ANSWERED = f"""Decide whether these passages answer the question. Use no outside knowledge. \
{ONLY_DATA}
"reason": one short sentence.
"answered": true if they state or plainly imply an answer to it or to a part of it, even if that \
answer is no. Being on the same subject is not enough."""
_PASSAGES_READ = 10
_SAME_QUESTION, _SAME_ANSWER = 0.8, 0.5


@dataclass(frozen=True)
class StandsAlone(TurnQuestion):
    pass


@dataclass(frozen=True)
class Supported(TurnQuestion):
    reference: str
    evidence: tuple[Passage, ...]


@dataclass(frozen=True)
class Unanswered(TurnQuestion):
    passages: tuple[Passage, ...]


@dataclass(frozen=True)
class Checked(Verdict):
    passed: bool
    reason: str


def checks_of(draft: Draft, index: Index) -> Iterator[tuple[str, TurnQuestion]]:
    """Each with the name under which a draft that fails it is dropped."""
    yield "needs_its_passage", StandsAlone(draft.question, history=draft.history)
    if draft.reference is None:
        closest = index.closest(f"{draft.question} {draft.search}")[:_PASSAGES_READ]
        read = tuple(dict.fromkeys([*draft.task.passages, *closest]))
        yield "answered", Unanswered(draft.question, read)
    else:
        check = Supported(draft.question, draft.reference, draft.evidence, history=draft.history)
        yield "unsupported", check


def is_near_duplicate(draft: Draft, other: Draft) -> bool:
    """It has much the same answer, and either the same evidence or nearly the same words."""
    if _likeness(draft.reference or "", other.reference or "") < _SAME_ANSWER:
        return False
    if draft.evidence and draft.evidence == other.evidence:
        return True
    return _likeness(draft.question, other.question) >= _SAME_QUESTION


def _likeness(text: str, other: str) -> float:
    ours, theirs = set(terms(text)), set(terms(other))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else float(text == other)


def _decided(asker: Asker, name: str, *shown: str) -> tuple[bool, str]:
    schema = schemas.record(reason=schemas.text(300), **{name: schemas.BOOLEAN})
    reply = asker.ask(prompting.parts(*shown), schema)
    return reply[name], prompting.line(reply["reason"])


def _stands_alone(check: StandsAlone, asker: Asker) -> Checked:
    asker = asker.about(check)
    return Checked(*_decided(asker, "stands_alone", asker.asked))


def _supported(check: Supported, asker: Asker) -> Checked:
    asker = asker.about(check)
    lines = (passage.shown() for passage in check.evidence)
    reference = f"Reference: {check.reference}"
    return Checked(*_decided(asker, "supported", *lines, asker.asked, reference))


def _unanswered(check: Unanswered, asker: Asker) -> Checked:
    asker = asker.about(check)
    windows = pack([passage.shown() for passage in check.passages], str, asker.room())
    found = each(lambda window: _decided(asker, "answered", *window, asker.asked), windows)
    is_answered, reason = max(found)
    return Checked(not is_answered, reason)


def _kind(name: str, check: type[TurnQuestion], instructions: str, ask: Callable[..., Any]) -> Kind:
    return Kind(name, check, Checked, lambda check, verdict: True, instructions, ask, version=1)


CHECKS = (
    _kind("stands_alone", StandsAlone, _STANDS_ALONE, _stands_alone),
    _kind("supported", Supported, _SUPPORTED, _supported),
    _kind("unanswered", Unanswered, _ANSWERED, _unanswered),
)
