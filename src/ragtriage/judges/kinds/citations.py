"""Whether the chunks that a part of an answer cites bear it out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

from ragtriage.judges.kinds import prompting, schemas
from ragtriage.judges.kinds.asker import Asker
from ragtriage.judges.kinds.claims import LAYOUT, Claim, Support
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.prompting import ONLY_DATA, shown
from ragtriage.judges.kinds.windows import pack, size
from ragtriage.judges.protocol import TurnQuestion, Verdict
from ragtriage.text.citations import Names
from ragtriage.text.units import Unit

_INSTRUCTIONS = f"""Each check C1, C2... is a line of an answer, with the chunks that it cites. Judge \
the line against those chunks alone: not against the others, and with no outside knowledge. \
{ONLY_DATA}
"checks": for each check in order, its "number", its "evidence" (the [numbers] of the lines of those \
chunks that bear on it) and its "verdict":
"supported" if those chunks state or clearly imply all of it; "partial" if only some of it; \
"unsupported" if none of it, if they say otherwise, or if it makes a claim and cites no chunk; \
"no_claim" if it only greets, leads in, asks, declines, or repeats what the user said.
{LAYOUT}"""
_REPLY_TOKENS_A_CHECK = 30
_WORST_FIRST = ("no_claim", "unsupported", "partial", "supported")


class Check(NamedTuple):
    """A part of the answer, and the indexes of the chunks to hold it against. There may be none."""

    part: Unit
    chunks: tuple[int, ...]


@dataclass(frozen=True)
class CitationsQuestion(TurnQuestion):
    answer: str
    chunks: tuple[str, ...]
    chunk_ids: tuple[str, ...]
    checks: tuple[Check, ...]


@dataclass(frozen=True)
class CitationsVerdict(Verdict):
    """One claim for each check."""

    claims: tuple[Claim, ...]


def _fits(question: CitationsQuestion, verdict: CitationsVerdict) -> bool:
    known = all(claim.verdict in get_args(Support) for claim in verdict.claims)
    return known and len(verdict.claims) == len(question.checks)


def _ask(question: CitationsQuestion, asker: Asker) -> CitationsVerdict:
    """One request, if it fits. Otherwise a check is as good as its best window of its chunks."""
    asker = asker.about(question)
    names = Names(len(question.chunks), question.chunk_ids)
    lines = {check: prompting.shown_without_marks(check.part, names) for check in question.checks}
    cited = {chunk for check in lines for chunk in check.chunks}
    sources = [unit for unit in asker.chunk_units(question.chunks) if unit.chunk in cited]
    room = asker.room()
    check_room = max(room - size(map(shown, sources)), room // 3)
    most = max(1, asker.reply_limit // _REPLY_TOKENS_A_CHECK)
    found: dict[Check, Claim] = {}
    for group in pack(list(lines), lambda check: f"(chunks 1, 2) {lines[check]}", check_room, most):
        wanted = {chunk for check in group for chunk in check.chunks}
        own = [unit for unit in sources if unit.chunk in wanted]
        left = room - size(f"(chunks 1, 2) {lines[check]}" for check in group)
        for window in pack(own, shown, left) or [[]]:
            present = prompting.chunk_numbers(window).keys()
            asked = [c for c in group if c not in found or present & set(c.chunks)]
            for check, claim in zip(asked, _claims(asked, lines, window, asker), strict=True):
                found[check] = max(found.get(check, claim), claim, key=_rank)
    return CitationsVerdict(tuple(found[check] for check in question.checks))


def _claims(
    checks: Sequence[Check], lines: dict[Check, str], window: Sequence[Unit], asker: Asker
) -> list[Claim]:
    numbers = prompting.chunk_numbers(window)
    cites = [[str(numbers[c]) for c in check.chunks if c in numbers] for check in checks]
    listed = [
        f"({'chunks ' + ', '.join(cited) if cited else 'no chunk'}) {lines[check]}"
        for check, cited in zip(checks, cites, strict=True)
    ]
    entry = schemas.record(
        number=schemas.integer(1, len(checks)),
        evidence=schemas.array(schemas.integer(1, len(window) or 1), 0, min(len(window), 4)),
        verdict=schemas.choice(_WORST_FIRST[::-1]),
    )
    reply = asker.ask(
        prompting.parts(
            prompting.chunks(window), asker.asked, prompting.numbered("Checks:", "C{}:", listed)
        ),
        schemas.record(checks=schemas.array(entry, len(checks), len(checks))),
        lambda reply: prompting.misnumbered(reply["checks"], "check"),
    )
    entries = prompting.in_order(reply["checks"])
    return [_claim(*pair, window) for pair in zip(checks, entries, strict=True)]


def _claim(check: Check, entry: dict[str, Any], window: Sequence[Unit]) -> Claim:
    """Nothing is supported by chunks that the model was not shown."""
    evidence = [s for s in prompting.cited(entry["evidence"], window) if s.chunk in check.chunks]
    was_shown = any(unit.chunk in check.chunks for unit in window)
    verdict: Support = (
        entry["verdict"] if was_shown or entry["verdict"] == "no_claim" else "unsupported"
    )
    return Claim(check.part.said, verdict, check.part, tuple(evidence))


def _rank(claim: Claim) -> int:
    return _WORST_FIRST.index(claim.verdict)


CITATIONS = Kind(
    "citations", CitationsQuestion, CitationsVerdict, _fits, _INSTRUCTIONS, _ask, version=1
)
