"""Cutting an answer into statements, and telling claims from refusals, verdicts and padding."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from ragtriage.judges.local import phrases
from ragtriage.judges.local.reading import own_words, subject_of
from ragtriage.text.citations import Names, marks_in, stands_apart, without_marks
from ragtriage.text.markup import unmarked
from ragtriage.text.source_lists import source_lines
from ragtriage.text.spans import Span, has_words
from ragtriage.text.units import Unit, units, without_headers
from ragtriage.text.words import NEGATION, is_title, terms

Kind = Literal[
    "claim", "code", "heading", "padding", "aside", "declines", "verdict", "hedge", "tag"
]
_HIDDEN = "\u2063"  # it fills the place of a citation mark
_HIDDEN_MARKS = re.compile(f"(?<!\\s)\\s*{_HIDDEN}+")
_FEWEST_WORDS_OF_PROSE = 4


@dataclass(frozen=True)
class Statement:
    """`text` is the span without markup, citations and lead-ins.

    A verdict says `yes` or no, and is `firm` unless it is offered as a guess.
    """

    span: Span
    text: str
    kind: Kind
    yes: bool = True
    firm: bool = True
    concludes: bool = False
    cells: tuple[tuple[str, str], ...] = ()


@lru_cache(maxsize=1024)
def statements(text: str, sources: int = 0, ids: tuple[str, ...] = ()) -> tuple[Statement, ...]:
    """The text may cite that many sources, by their places or their ids."""
    found, names = without_headers(units(text, None, 600)), Names(sources, ids)
    listed = source_lines(found, names)
    has_prose = any(unit.kind == "field" and _is_prose(unit) for unit in found)
    read: list[Statement] = []
    for unit in found:
        if unit in listed:
            read.append(Statement(unit, "", "padding"))
        elif _describes_the_answer(unit, has_prose):
            read.append(Statement(unit, own_words(unit), "tag"))
        else:
            read += _of_unit(unit, names, is_last=unit is found[-1])
    return tuple(read)


def declines(parts: tuple[Statement, ...]) -> bool:
    """Whether the text refuses, and asserts nothing besides."""
    kinds = {part.kind for part in parts}
    return "declines" in kinds and not kinds & {"claim", "code", "verdict"}


def evades(parts: tuple[Statement, ...]) -> bool:
    """Whether the text only hedges or guesses."""
    hedges = any(part.kind == "hedge" or not part.firm for part in parts)
    return hedges and not any(part.kind in ("claim", "code") for part in parts)


def plain(text: str) -> str:
    text = unmarked(_HIDDEN_MARKS.sub("", " ".join(text.split())))
    text = phrases.SOURCE_SAYS.sub("", phrases.ATTRIBUTION.sub(" ", text))
    return phrases.LEAD_IN.sub("", text).replace("  ", " ").strip()


def _of_unit(unit: Unit, names: Names, is_last: bool) -> list[Statement]:
    if unit.kind == "code":
        return [Statement(unit, unit.said, "code")]
    if unit.kind == "row":
        cells = tuple((header, without_marks(value, names)) for header, value in unit.cells)
        return [Statement(unit, unmarked(without_marks(unit.said, names)), "claim", cells=cells)]
    if unit.kind == "field":
        said = without_marks(unit.cells[0][1] if _is_prose(unit) else own_words(unit), names)
        return [replace(part, span=unit) for part in _read(Span(0, len(said), said))]
    hidden = _with_marks_hidden(unit, names)
    is_bare_title = not (is_last or unit.mark or unit.ends_a_sentence) and is_title(
        plain(hidden.text)
    )
    heads = unit.kind == "heading" or is_bare_title or plain(hidden.text).endswith(":")
    found = [
        replace(part, span=unit.part(part.span.start - unit.start, part.span.end - unit.start))
        for part in _read(hidden, heads)
    ]
    if len(found) == 1 and found[0].kind == "claim" and (lead := _lead_in(unit, names)):
        return [Statement(unit, f"{lead} {found[0].text}", "claim")]
    return found


def _with_marks_hidden(unit: Unit, names: Names) -> Span:
    text = unit.text
    for mark in marks_in(unit, names):
        start, end = mark.span.start - unit.start, mark.span.end - unit.start
        if stands_apart(mark.span):
            text = text[:start] + _HIDDEN * (end - start) + text[end:]
    return Span(unit.start, unit.end, text)


def _lead_in(unit: Unit, names: Names) -> str:
    """What a short list item completes, if its lead-in does more than announce a list."""
    leads = (plain(without_marks(one.said, names)) for one in subject_of(unit))
    kept = (lead for lead in leads if terms(lead) and not phrases.ANNOUNCES.fullmatch(lead))
    return " ".join(f"{lead.rstrip(':.')}:" for lead in kept)


def _is_prose(field: Unit) -> bool:
    return len(field.cells[0][1].split()) >= _FEWEST_WORDS_OF_PROSE


def _describes_the_answer(unit: Unit, has_prose: bool) -> bool:
    """Where a JSON reply wraps its answer in prose, a field that holds one token may be a tag on it."""
    is_token = unit.kind == "field" and re.fullmatch(r"[a-z_]+|0\.\d+", unit.cells[0][1])
    return has_prose and bool(is_token)


def _refuses(span: Span) -> bool:
    """Someone quoted as not knowing is no refusal, and nor is "If the form does not say, ..."."""
    own = phrases.CONDITION.sub("", phrases.QUOTED.sub("", span.text)).strip()
    return bool(
        phrases.DECLINES.search(unmarked(own)) or phrases.DECLINES.search(plain(own).lstrip("("))
    )


def _read(span: Span, heads: bool = False) -> Iterator[Statement]:
    text = plain(span.text)
    if not has_words(text) or phrases.PADDING.fullmatch(text):
        yield Statement(span, text, "padding")
    elif verdict := phrases.VERDICT.match(text):
        yield from _verdict_and_rest(span, text, verdict)
    elif _refuses(span) or phrases.HEDGE.search(phrases.QUOTED.sub("", text)):
        yield from _guarded(span, text)
    elif heads:
        yield Statement(span, text, "padding" if phrases.ANNOUNCES.fullmatch(text) else "heading")
    elif phrases.ASIDE.search(text):
        yield Statement(span, text, "aside")
    else:
        for clause in _clauses(span):
            text = plain(clause.text)
            concludes = phrases.CONCLUDES.match(text)
            text = text[concludes.end() :] if concludes else text
            yield Statement(clause, text, "claim", concludes=bool(concludes))


def _verdict_and_rest(span: Span, text: str, verdict: re.Match[str]) -> Iterator[Statement]:
    word = verdict["word"].lower()
    yes = not (NEGATION.search(word) or word in ("nope", "false", "incorrect"))
    firm = not re.search(r"maybe|perhaps|possibly|guess|suppose|might|could", verdict[0], re.I)
    rest = text[verdict.end() :].strip()
    opening = re.search(rf"\b{re.escape(verdict['word'])}\b[*,.;:!—–\s-]*", span.text)
    if not (rest and opening) or phrases.ECHO.fullmatch(rest) or phrases.CONCESSION.match(rest):
        yield Statement(span, text, "verdict", yes, firm and not phrases.CONCESSION.match(rest))
    else:
        yield Statement(span.part(0, opening.end()), verdict.group(), "verdict", yes, firm)
        yield from _read(span.part(opening.end(), len(span.text)))


def _guarded(span: Span, text: str) -> Iterator[Statement]:
    """A sentence that declines or hedges may still assert something in another clause."""
    opening = phrases.OPENING_CLAUSE.match(span.text)
    joint = phrases.CONTRAST.search(span.text)
    cut = opening.span(1) if opening else joint.span() if joint else None
    if cut is None and (comma := span.text.find(", ")) > 0:
        cut = (comma, comma + 1) if phrases.VERDICT.match(span.text[comma + 2 :]) else None
    if cut and cut[0] > 0 and cut[1] < len(span.text):
        yield from _read(span.part(0, cut[0]))
        yield from _read(span.part(cut[1], len(span.text)))
    elif _refuses(span):
        yield Statement(span, text, "declines")
    else:
        # "Perhaps it opened in 1990" is a guess, and a guess is a claim.
        guess = phrases.LEAD_IN.sub("", phrases.HEDGE.sub("", text))
        asks = re.match(r"(?:whether|if|about|what|when|who|why|how|where|which)\b", guess, re.I)
        if len(terms(guess)) > 1 and phrases.HEDGE.match(text) and not asks:
            yield Statement(span, guess, "claim")
        else:
            yield Statement(span, text, "hedge")


def _clauses(span: Span) -> Iterator[Span]:
    """Split where a new subject begins. After a comma, "and the" more likely ends a list."""
    start = 0
    for joint in phrases.CLAUSE.finditer(span.text):
        before, after = plain(span.text[start : joint.start()]), span.text[joint.end() :]
        in_brackets = before.count("(") > before.count(")")
        if (
            ", " not in before
            and not in_brackets
            and min(map(len, map(terms, (before, after)))) > 2
        ):
            yield span.part(start, joint.start())
            start = joint.end()
    yield span.part(start, len(span.text))
