"""Playing scripted conversations turn by turn, with the system's own answers as their history."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ragtriage.generators.replies import Reply, failed
from ragtriage.samples.conversations import continued
from ragtriage.samples.sample import Sample

# It is given the samples to ask, and those that were answered before.
AskAll = Callable[[list[Sample], list[Sample]], list[Reply]]
_NOT_ASKED = "it was not asked, since an earlier turn of its conversation failed"


class Played(NamedTuple):
    """`sample` has the history that the system was given."""

    sample: Sample
    reply: Reply
    was_asked: bool = True


def play(samples: Sequence[Sample], ask_all: AskAll) -> list[Played]:
    """In rounds, so that many conversations go on at once. A given history is passed as it is."""
    before: dict[str, str] = {}
    latest: dict[tuple[str | None, str | None], str] = {}
    depth: Counter[str] = Counter()
    rounds: dict[int, list[Sample]] = defaultdict(list)
    for sample in samples:
        script = (sample.conversation_id, sample.variant)
        if sample.conversation_id is not None and sample.history is None and script in latest:
            before[sample.id] = latest[script]
            depth[sample.id] = depth[latest[script]] + 1
        latest[script] = sample.id
        rounds[depth[sample.id]].append(sample)

    played: dict[str, Played] = {}
    answered: list[Sample] = []
    for its_samples in rounds.values():
        ready = []
        for sample in its_samples:
            if sample.id not in before:
                ready.append(sample)
            elif failed((last := played[before[sample.id]]).reply):
                played[sample.id] = Played(sample, {"generation_error": _NOT_ASKED}, False)
            else:
                history = continued(
                    last.sample.history, last.sample.question, last.reply.get("answer")
                )
                ready.append(replace(sample, history=history))
        for sample, reply in zip(ready, ask_all(ready, answered), strict=True):
            played[sample.id] = Played(sample, reply)
            if not failed(reply):
                answered.append(sample)
    return list(played.values())
