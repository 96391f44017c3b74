"""Whether sources settle a yes-or-no question."""

from __future__ import annotations

from ragtriage.judges.local.evidence import Sources, joined
from ragtriage.judges.local.needs import Need, as_statement
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.steps import Steps
from ragtriage.text.spans import Span
from ragtriage.text.words import share_found


def settle(
    need: Need, sources: Sources, profile: Profile
) -> Steps[tuple[bool | None, tuple[Span, ...]]]:
    """Yes, no or None, with the sentences that were read.

    Across several facts the model's "contradiction" is often a guess, so it is believed only
    where one chunk speaks of most of the question.
    """
    if not sources.spans:
        return None, ()
    statement = as_statement(need)
    evidence = yield from sources.premise(statement)
    by_chunk = [tuple(s for s in evidence if s.chunk == span.chunk) for span in evidence]
    closest = max(by_chunk, key=lambda spans: share_found(statement, joined(spans)))
    if share_found(statement, joined(closest)) < (0.8 if need.inferred else 0.5):
        return None, evidence
    [(entailed, contradicted)] = yield [("entailment", joined(closest), statement)]
    limits = profile.thresholds["polar"]
    if entailed > limits["entailment"]:
        return True, closest
    if contradicted > limits["contradiction"] and share_found(statement, joined(closest)) >= 0.6:
        return False, closest
    return None, evidence
