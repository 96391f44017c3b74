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
    """A statement is left out if nothing tells."""
    if len(wanted) < 2:
        return {}
    asserting = [part for part in parts if part.role in ASSERTING]
    claims = [part for part in asserting if part.role not in VERDICTS]
    if len(claims) == len(asserting) == len(wanted):
        return dict(zip(claims, wanted, strict=True))
    found = {claim: _nearest(wanted, claim.text) for claim in claims}
    return {part: need for part, need in (found | _of_verdicts(asserting, wanted)).items() if need}


def _of_verdicts(asserting: Sequence[Statement], wanted: Sequence[str]) -> dict[Statement, str]:
    """They come in order, unless the answer has too few or too many. Then one that does not open the
    answer goes by its label and by the words that follow it."""
    closed = [need for need in wanted if is_polar(need) or _LIKE_THE_LAST.match(need)]
    places = [place for place, part in enumerate(asserting) if part.role in VERDICTS]
    if not any(map(is_polar, closed)):
        return {}
    if len(places) == len(closed):
        return {asserting[place]: need for place, need in zip(places, closed, strict=True)}
    return {
        asserting[place]: _nearest(closed, " ".join(p.span.text for p in asserting[place:][:2]))
        for place in places
        if place
    }


def _nearest(wanted: Sequence[str], said: str) -> str:
    """Nothing, if none of them shares a word with it."""
    best = max(wanted, key=partial(share_found, text=said))
    return best if share_found(best, said) else ""
