"""Which chunks help to arrive at a reference answer."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import compress

from ragtriage.judges.kinds import prompting, schemas
from ragtriage.judges.kinds.asker import Asker, each
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.prompting import ONLY_DATA
from ragtriage.judges.kinds.windows import pack, size
from ragtriage.judges.protocol import TurnQuestion, Verdict
from ragtriage.text.units import Unit

_INSTRUCTIONS = f"""Judge which chunks help to arrive at the reference answer to a question. {ONLY_DATA}
"useful": for each chunk in order, true if it gives a fact that the reference relies on, else false."""


@dataclass(frozen=True)
class UsefulQuestion(TurnQuestion):
    """Which chunks help to arrive at the reference answer?"""

    reference: str
    chunks: tuple[str, ...]


@dataclass(frozen=True)
class UsefulVerdict(Verdict):
    useful: tuple[bool, ...]


def _fits(question: UsefulQuestion, verdict: UsefulVerdict) -> bool:
    return len(verdict.useful) == len(question.chunks)


def _ask(question: UsefulQuestion, asker: Asker) -> UsefulVerdict:
    """A chunk is useful if any part of it is, for any part of the reference."""
    asker = asker.about(question)
    spans = asker.chunk_units(question.chunks)
    room = asker.room()
    pairs = [
        (reference, window)
        for reference in asker.in_parts(question.reference, room // 2)
        for window in pack(
            spans, prompting.shown, room - size([reference]), asker.most_rated(spans)
        )
    ]
    found = set().union(*each(lambda pair: _useful(*pair, asker), pairs))
    return UsefulVerdict(tuple(index in found for index in range(len(question.chunks))))


def _useful(reference: str, window: list[Unit], asker: Asker) -> set[int | None]:
    shown = dict.fromkeys(span.chunk for span in window)
    prompt = prompting.parts(
        asker.asked, f"Reference: {prompting.line(reference)}", prompting.chunks(window)
    )
    schema = schemas.record(useful=schemas.array(schemas.BOOLEAN, len(shown), len(shown)))
    return set(compress(shown, asker.ask(prompt, schema)["useful"]))


USEFUL = Kind("useful", UsefulQuestion, UsefulVerdict, _fits, _INSTRUCTIONS, _ask, version=4)
