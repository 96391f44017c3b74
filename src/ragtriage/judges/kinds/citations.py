"""Whether the chunks that a part of an answer cites bear it out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

from ragtriage.judges.kinds import prompting, schemas
from ragtriage.judges.kinds.asker import Asker, each
from ragtriage.judges.kinds.claims import LAYOUT, Claim, Support
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.kinds.matching import Matcher
from ragtriage.judges.kinds.prompting import ONLY_DATA, shown
from ragtriage.judges.kinds.windows import pack, size
from ragtriage.judges.protocol import TurnQuestion, Verdict
from ragtriage.text.citations import Names
from ragtriage.text.units import Unit

_INSTRUCTIONS = f"""Each check C1, C2... is a line of an answer, with the chunks that it cites. Judge \
the line against those chunks alone: not against the others, and with no outside knowledge. \
{ONLY_DATA}
"checks": for each check in order, its "number", its "evidence" (the [numbers] of up to 4 lines of those \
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
    """One request, if it fits. Otherwise in two looks, as claims are, and a check is as good as its best."""
    asker = asker.about(question)
    names = Names(len(question.chunks), question.chunk_ids)
    lines = {check: prompting.shown_without_marks(check.part, names) for check in question.checks}
    sized = {check: f"(chunks 1, 2) {line}" for check, line in lines.items()}
    units, room = asker.chunk_units(question.chunks), asker.room()
    most = max(1, asker.reply_limit // _REPLY_TOKENS_A_CHECK)
    found: dict[Check, Claim] = {}

    def cited_by(checks: Sequence[Check]) -> list[Unit]:
        wanted = {chunk for check in checks for chunk in check.chunks}
        return [unit for unit in units if unit.chunk in wanted]

    def look(looks: list[tuple[list[Check], list[Unit]]]) -> None:
        replies = each(lambda one: _claims(one[0], lines, one[1], asker), looks)
        for (checks, _), claims in zip(looks, replies, strict=True):
            for check, claim in zip(checks, claims, strict=True):
                found[check] = max(found.get(check, claim), claim, key=_rank)

    first, cut_short = [], []
    check_room = max(room - size(map(shown, cited_by(question.checks))), room // 3)
    for group in pack(list(lines), sized.__getitem__, check_room, most):
        own, texts = cited_by(group), [sized[check] for check in group]
        first.append((group, window := Matcher(own).closest_lines(texts, room - size(texts))))
        cut_short += group * (len(window) < len(own))
    look(first)
    open_ = [c for c in cut_short if c.chunks and found[c].verdict in ("partial", "unsupported")]
    check_room = min(size(sized[check] for check in open_), room // 3)
    matcher, second = Matcher(cited_by(open_)), []
    for window in pack(cited_by(open_), shown, room - check_room):
        citing = [c for c in open_ if prompting.chunk_numbers(window).keys() & set(c.chunks)]
        chosen = matcher.closest_texts([sized[c] for c in citing], window, check_room, most)
        second += [([citing[n] for n in chosen], window)] * bool(chosen)
    look(second)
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
    "citations", CitationsQuestion, CitationsVerdict, _fits, _INSTRUCTIONS, _ask, version=3
)
