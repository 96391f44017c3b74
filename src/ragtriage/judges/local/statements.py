"""Cutting an answer into statements, by what a trained tagger says that its words are doing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, zip_longest
from typing import Any, Literal

from ragtriage.judges.local.needs import QUESTION_MARKS, inner_question, is_open
from ragtriage.judges.local.reading import leans_on_its_lead, own_words, subject_of, with_subject
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.protocol import TurnQuestion
from ragtriage.text.citations import Names, without_marks
from ragtriage.text.markup import unmarked
from ragtriage.text.source_lists import source_lines
from ragtriage.text.spans import Span, has_words, pieces
from ragtriage.text.units import Unit, units, without_headers
from ragtriage.text.words import is_title, terms, word_count

# A frame leads in or names a source, and chat is a pleasantry. The tagger gives all but the last two.
Role = Literal["claim", "chat", "frame", "declines", "hedges", "asks", "yes", "no", "code", "tag"]
VERDICTS = ("yes", "no")
ASSERTING = ("claim", "code", *VERDICTS)
_LONGEST = 600
_LONGEST_DENSE = 150  # characters of a script in which each may be several tokens
_FEWEST_WORDS_OF_PROSE = 4
_SURE_BESIDE_A_CLAIM = 0.8
_SURE_ALONE = 0.65
_LONGEST_REPLY = 6  # words
_PART_OF_A_WORD = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]+(?:['’.][A-Za-z0-9]*)?$")
_PART_OF_A_CLAUSE = re.compile(r"(?<=,)[\w'’ ]+$")
_Start = tuple[int, Any, float]  # of a stretch, with its role and the chance of that


@dataclass(frozen=True)
class Statement:
    """`text` is the span without markup, citations and frames. `chance` is that of its role."""

    span: Span
    text: str
    role: Role
    chance: float = 1.0
    cells: tuple[tuple[str, str], ...] = ()


def statements(
    text: str, sources: int = 0, ids: tuple[str, ...] = (), asked: TurnQuestion | None = None
) -> Steps[list[Statement]]:
    """The text may cite that many sources, by their places or their ids. It replies to `asked`."""
    found, names = without_headers(units(text, None, _LONGEST)), Names(sources, ids)
    listed = source_lines(found, names)
    has_prose = any(unit.kind == "field" and _is_prose(unit) for unit in found)

    def read(unit: Unit, after: Unit | None) -> Steps[list[Statement]]:
        if unit in listed:
            return [Statement(unit, "", "frame")]
        if _describes_the_answer(unit, has_prose):
            return [Statement(unit, own_words(unit), "tag")]
        return (yield from _of_unit(unit, after, names))

    each = yield from together([read(*pair) for pair in zip_longest(found, found[1:])])
    return [part for parts in each for part in _with_whole_refusals(parts, asked)]


def declines(parts: Sequence[Statement]) -> bool:
    """Whether the text refuses, and asserts nothing besides."""
    roles = {part.role for part in parts}
    return "declines" in roles and roles.isdisjoint(ASSERTING)


def asks(parts: Sequence[Statement]) -> bool:
    """Whether the text asks the user something. Among claims, a bare item of a list does not.

    Nor does a short question between two claims that takes a yes or a no. That is a condition of the
    claim after it, as in "No receipt? Bring your card."
    """
    claims = [place for place, part in enumerate(parts) if part.role == "claim"]
    asking = {place: part for place, part in enumerate(parts) if part.role == "asks"}
    if not claims:
        return bool(asking)

    def is_a_condition(place: int, part: Statement) -> bool:
        is_between = claims[0] < place and place + 1 in claims
        is_short = word_count(part.text) <= _LONGEST_REPLY
        return is_between and is_short and part.text.endswith("?") and not is_open(part.text)

    return not all(
        _is_a_bare_item(part.span) or is_a_condition(place, part) for place, part in asking.items()
    )


def evades(parts: Sequence[Statement]) -> bool:
    """Whether the text only hedges, or guesses at a yes or a no."""
    roles = {part.role for part in parts}
    guesses = "declines" in roles and not roles.isdisjoint(VERDICTS)
    return ("hedges" in roles or guesses) and roles.isdisjoint(("claim", "code"))


def is_a_reply(parts: Sequence[Statement]) -> bool:
    """Whether its claims are so short that they may mean nothing without the question."""
    claims = [part for part in parts if part.role == "claim"]
    return all(word_count(part.text) <= _LONGEST_REPLY and not part.cells for part in claims)


def visible(text: str, names: Names) -> str:
    return " ".join(unmarked(without_marks(text, names)).split())


def _of_unit(unit: Unit, after: Unit | None, names: Names) -> Steps[list[Statement]]:
    if unit.kind == "code":
        return [Statement(unit, unit.said, "code")]
    if unit.kind == "row":
        cells = tuple((header, without_marks(value, names)) for header, value in unit.cells)
        return [Statement(unit, visible(own_words(unit), names), "claim", cells=cells)]
    subject = [visible(own_words(one), names) for one in subject_of(unit)]
    if unit.kind == "field" and not _is_prose(unit):
        return [Statement(unit, with_subject(subject, visible(own_words(unit), names)), "claim")]
    text = visible(unit.cells[0][1] if unit.kind == "field" else unit.text, names)
    if not has_words(text):
        return [Statement(unit, "", "frame")]
    heads = _heads(unit, after, text)
    found = yield from _tagged(unit, text, heads)
    labels_items = heads and after and leans_on_its_lead(after) and unit in subject_of(after)
    if labels_items and word_count(text) == 1 and found[0].role == "claim":
        return [Statement(unit, text, "frame")]  # it is judged with each item that it labels
    if leans_on_its_lead(unit) and not heads and {p.role for p in found} <= {"claim", "frame"}:
        return [Statement(unit, with_subject(subject, text), "claim")]
    return [replace(part, span=unit) for part in found] if unit.kind == "field" else found


def _heads(unit: Unit, after: Unit | None, text: str) -> bool:
    if after is None or unit.ends_a_sentence or unit.kind == "field":
        return False
    return unit.kind == "heading" or after.lead == unit or (not unit.mark and is_title(text))


def _tagged(unit: Unit, text: str, heads: bool) -> Steps[list[Statement]]:
    """The tagger knows a heading by its colon. A frame joins the statement beside it."""
    shown = f"{text.rstrip(':：')}:" if heads else text
    is_dense = len(shown.encode()) > 1.5 * len(shown)
    parts = list(pieces(Span(0, len(shown), shown), _LONGEST_DENSE if is_dense else 2 * _LONGEST))
    tagged = yield [("roles", part.text) for part in parts]
    starts: list[_Start] = [
        (part.start + start, role, chance)
        for part, stretches in zip(parts, tagged, strict=True)
        for start, role, chance in stretches
    ]
    starts = [*_at_joints(starts, text), (len(text), None, 0.0)]
    stretches = [
        Statement(Span(start, end, ""), text[start:end].strip(), role, chance)
        for (start, role, chance), (end, _, _) in pairwise(starts)
        if has_words(text[start:end])
    ]
    said = [one for one in _doubts_as_claims(stretches) if one.role != "frame"]
    if said[1:] and said[1].role in VERDICTS and re.fullmatch(r"[A-Za-z]+[,:]?", said[0].text):
        del said[0]  # one word before a yes or a no only leads in to it
    if not said:
        return [Statement(unit, text, "frame")]
    merged = [list(same) for _, same in groupby(said, lambda one: one.role)]
    places = list(_places(text, unit.text))
    cuts = [0, *(places[same[0].span.start] for same in merged[1:]), len(unit.text)]
    return [
        Statement(
            unit.part(start, end) if len(merged) > 1 else unit,
            " ".join(one.text for one in same).strip(" ,;"),
            same[0].role,
            min(one.chance for one in same),
        )
        for same, (start, end) in zip(merged, pairwise(cuts), strict=True)
    ]


def _at_joints(starts: list[_Start], text: str) -> list[_Start]:
    """A cut moves back out of a word. The claim after a yes or a no also gets back the start of its
    clause, so that "No, it can't | go by post" keeps its "can't"."""
    found = starts[:1]
    for start, role, chance in starts[1:]:
        begun, before, _ = found[-1]
        said = text[begun:start]
        if text[start : start + 1].isalnum():
            said = _PART_OF_A_WORD.sub("", said)
        if before in VERDICTS and role == "claim" and "," in said:
            said = _PART_OF_A_CLAUSE.sub("", said)
        found.append((begun + len(said), role, chance))
    return found


def _doubts_as_claims(stretches: Sequence[Statement]) -> Iterator[Statement]:
    """Judging harmless words costs less than missing a claim. Cutting one can change its meaning."""
    has_a_claim = any(one.role == "claim" for one in stretches)
    for one in stretches:
        least = (
            _SURE_BESIDE_A_CLAIM if has_a_claim else _SURE_ALONE * (one.role in ("chat", "frame"))
        )
        is_doubtful = one.chance < least and one.role not in VERDICTS
        yield replace(one, role="claim") if is_doubtful else one


def _with_whole_refusals(parts: list[Statement], asked: TurnQuestion | None) -> list[Statement]:
    """A refusal may name what it does not know, as in "I cannot say when the dam was built".

    That clause asserts nothing, unless it brings a word that the conversation did not have.
    """
    found = parts[:1]
    for before, part in pairwise(parts):
        joint = " ".join([*before.text.split()[-2:], *part.text.split()[:1]])
        is_inside = (before.role, part.role) == ("declines", "claim") and inner_question(joint)
        if asked and is_inside and not before.span.text.endswith((",", ";", ":")):
            said = (asked.question, *(turn.content for turn in asked.history))
            if not set(terms(part.text)).difference(*map(terms, said)):
                part = replace(part, role="declines", chance=before.chance)
        found.append(part)
    return found


def _places(shown: str, written: str) -> Iterator[int]:
    """For each character that is shown, its place in the text as it was written."""
    at = 0
    for character in shown:
        if character != " ":
            at = max(written.find(character, at), at) + 1
        yield at - (character != " ")


def _is_a_bare_item(span: Span) -> bool:
    is_an_item = isinstance(span, Unit) and bool(span.mark)
    is_short = word_count(span.text) <= _LONGEST_REPLY
    return is_an_item and is_short and not span.text.endswith(QUESTION_MARKS)


def _is_prose(field: Unit) -> bool:
    return word_count(field.cells[0][1]) >= _FEWEST_WORDS_OF_PROSE


def _describes_the_answer(unit: Unit, has_prose: bool) -> bool:
    """Where a JSON reply wraps its answer in prose, a field that holds one token may be a tag on it."""
    is_token = unit.kind == "field" and re.fullmatch(r"[a-z_]+|0\.\d+", unit.cells[0][1])
    return has_prose and bool(is_token)
