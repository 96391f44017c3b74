"""The benchmark: five answers of known quality to each StrategyQA question."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from random import Random

from ragtriage.base.console import note
from ragtriage.samples.benchmark import planting, rewording
from ragtriage.samples.benchmark.strategyqa import Entry
from ragtriage.samples.sample import Sample

VARIANTS = ("ideal", "partial", "unclear", "off_topic", "hallucinated")

_VERDICTS = ("{Word}.", "The answer is {word}.", "{Word}, that is {truth}.", "In short, {word}.")
_UNCLEAR = (
    "It is hard to say, but probably {word}.",
    "Maybe {word}, maybe {other}. It really depends.",
    "I am not entirely sure. My guess would be {word}.",
    "That could go either way, depending on how you look at it.",
    "{Word}, though there is no strong evidence.",
    "Some would say one thing and some another, so who knows.",
    "Possibly {truth}, but it is difficult to tell.",
)
_ASIDES = (
    "{facts}",
    "{facts}",
    "Here is something interesting. {facts}",
    "On another note: {facts}",
)
_EDITS_TRIED = {0: ("changed_number", "swapped_name"), 1: ("swapped_name", "changed_number")}
_UNRELATED = (
    "Repotting a fern is easiest in early spring, before the new fronds unfurl.",
    "A bicycle chain lasts longer when it is wiped dry after each wet ride.",
    "Watercolour paper buckles less if it is stretched before painting.",
)


def build_variants(
    entries: Sequence[Entry], questions: int, seed: int, reword: bool = False
) -> Iterator[Sample]:
    """The variants of the first `questions` entries. The rest lend names and unrelated facts.

    Each question has its own random stream, so a larger benchmark extends a smaller one. With
    `reword`, the answers state the facts in other words, and errors are planted in those words.
    """
    facts = [fact for entry in entries for fact in entry.chunks]
    names = sorted({found.group() for fact in facts for found in planting.names_in(fact)})
    if reword:
        _tell_of_rules(entries[:questions])
    for position, entry in enumerate(entries[:questions]):
        said = [rewording.reworded(fact) if reword else fact for fact in entry.chunks]
        rng = Random(f"{seed}:{entry.qid}")
        kind, hallucinated = _hallucinated(entry, said, names, position + seed, rng)
        some_facts = [rng.choice(said)] if len(said) > 1 else []
        answers = {
            "ideal": _explained(entry.answer, said, rng),
            "partial": _explained(entry.answer, some_facts, rng),
            "unclear": _worded(_UNCLEAR, rng.random() < 0.5, rng),
            "off_topic": rng.choice(_ASIDES).format(facts=_unrelated(entry, entries, rng)),
            "hallucinated": hallucinated,
        }
        for variant in VARIANTS:
            yield Sample(
                id=f"{entry.qid}-{variant}",
                question_id=entry.qid,
                question=entry.question,
                answer=answers[variant],
                variant=variant,
                contexts=entry.chunks,
                extra={
                    "qid": entry.qid,
                    "label": entry.answer,
                    "facts": entry.facts,
                    "decomposition": entry.decomposition,
                    "evidence_titles": entry.evidence_titles,
                    "planted_error": kind if variant == "hallucinated" else None,
                    "source": entry.source,
                },
            )


def _tell_of_rules(entries: Sequence[Entry]) -> None:
    facts = [fact for entry in entries for fact in entry.chunks]
    if unwritten := [fact for fact in facts if not rewording.written(fact)]:
        kept = sum(rewording.by_rules(fact) == fact for fact in unwritten)
        note(
            f"dataset.reword has no written rewording for {len(unwritten):,} of {len(facts):,} facts. "
            f"Rules changed {len(unwritten) - kept:,} of those, and {kept:,} stay word for word."
        )


def _worded(wordings: Sequence[str], yes: bool, rng: Random) -> str:
    word, other, truth = ("yes", "no", "true") if yes else ("no", "yes", "not true")
    return rng.choice(wordings).format(word=word, Word=word.title(), other=other, truth=truth)


def _explained(yes: bool, facts: Sequence[str], rng: Random) -> str:
    grounds = [fact[0].upper() + fact[1:] for fact in facts]
    if grounds and rng.random() < 0.3:
        return " ".join(
            [*grounds, _worded(("So the answer is {word}.", "Hence, {word}."), yes, rng)]
        )
    return " ".join([_worded(_VERDICTS, yes, rng), *grounds])


def _hallucinated(
    entry: Entry, said: Sequence[str], names: list[str], turn: int, rng: Random
) -> tuple[str, str]:
    """The kinds take turns. One that the facts do not allow passes its turn to the next."""
    sources = " ".join([entry.question, *entry.chunks, *said])
    edits: dict[str, Callable[[str], str | None]] = {
        "swapped_name": lambda fact: planting.swap_name(fact, sources, names, rng),
        "changed_number": lambda fact: (
            planting.change_date(fact, sources, rng) or planting.change_number(fact, sources, rng)
        ),
    }
    facts = list(said)
    if turn % 4 == 3:
        return "flipped_verdict", _explained(not entry.answer, facts, rng)
    for kind in _EDITS_TRIED.get(turn % 4, ()):
        for index in rng.sample(range(len(facts)), len(facts)):
            if edited := edits[kind](facts[index]):
                facts[index] = edited
                return kind, _explained(entry.answer, facts, rng)
    facts.insert(rng.randint(1, len(facts)), planting.invent(entry.term or "this subject", rng))
    return "invented_fact", _explained(entry.answer, facts, rng)


def _unrelated(entry: Entry, entries: Sequence[Entry], rng: Random) -> str:
    """Facts of another question that shares no long word with this one."""
    own = {word for word in entry.question.lower().strip("?").split() if len(word) > 4}
    for other in rng.sample(entries, min(len(entries), 20)):
        text = " ".join(other.chunks[:2])
        if other is not entry and not any(word in text.lower() for word in own):
            return text
    return rng.choice(_UNRELATED)
