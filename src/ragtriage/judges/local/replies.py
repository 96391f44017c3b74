"""Which of a message's several questions each yes, no or short reply answers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from ragtriage.judges.local.needs import is_polar
from ragtriage.judges.local.statements import ASSERTING, VERDICTS, Statement
from ragtriage.text.words import share_found

_LIKE_THE_LAST = re.compile(r"(?:and )?(?:what|how) about ", re.I)


def needs_replied_to(parts: Sequence[Statement], wanted: Sequence[str]) -> dict[Statement, str]:
    """A statement is left out if nothing tells. So is a lone yes or no that opens the answer, since
    the words after it may go on to the next question."""
    if len(wanted) < 2:
        return {}
    replying = [part for part in parts if part.role in (*ASSERTING, "declines")]
    claims = {part: part.text for part in replying if part.role == "claim"}
    verdicts = {
        part: " ".join(one.span.text for one in replying[place : place + 2])
        for place, part in enumerate(replying)
        if part.role in VERDICTS
    }
    found = _paired(claims, wanted, may_be_in_order=len(claims) == len(replying))
    if any(map(is_polar, wanted)) and list(verdicts) != replying[:1]:
        closed = [need for need in wanted if is_polar(need) or _LIKE_THE_LAST.match(need)]
        found |= _paired(verdicts, closed, may_be_in_order=True)
    return found


def _paired(
    said: dict[Statement, str], needs: Sequence[str], may_be_in_order: bool
) -> dict[Statement, str]:
    """By their words. Where those do not tell them all apart, as many replies as needs go in order."""
    by_words = {part: need for part, text in said.items() if (need := _nearest(needs, text))}
    in_order = dict(zip(said, needs, strict=False))
    are_told_apart = len(set(by_words.values())) == len(said)
    goes_in_order = may_be_in_order and len(said) == len(needs) and not are_told_apart
    return in_order if goes_in_order else by_words


def _nearest(needs: Sequence[str], said: str) -> str:
    """Nothing, if none of them shares a word with it."""
    best = max(needs, key=partial(share_found, text=said))
    return best if share_found(best, said) else ""
