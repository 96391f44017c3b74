"""Cutting an answer into statements, and telling claims from refusals, verdicts and padding."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ragtriage.judges.local import phrases
from ragtriage.judges.local.words import NEGATION, terms
from ragtriage.text.sentences import Span, sentences

Kind = Literal["claim", "heading", "padding", "aside", "declines", "verdict", "hedge"]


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


@lru_cache(maxsize=1024)
def statements(text: str) -> tuple[Statement, ...]:
    spans = sentences(text, longest=600)
    found = [statement for span in spans for statement in _read(span)]
    # A list run into a paragraph leaves its numbers standing alone.
    if re.search(r"(?:^|\s)1\. ", text):
        return tuple(part for part in found if not re.fullmatch(r"\d{1,2}\.", part.span.text))
    return tuple(found)


def declines(parts: tuple[Statement, ...]) -> bool:
    """Whether the text refuses, and asserts nothing besides."""
    kinds = {part.kind for part in parts}
    return "declines" in kinds and not kinds & {"claim", "verdict"}


def evades(parts: tuple[Statement, ...]) -> bool:
    """Whether the text only hedges or guesses."""
    hedges = any(part.kind == "hedge" or not part.firm for part in parts)
    return hedges and not any(part.kind == "claim" for part in parts)


def plain(text: str) -> str:
    text = phrases.CITATION.sub("", phrases.MARKUP.sub("", " ".join(text.split())))
    text = phrases.SOURCE_SAYS.sub("", phrases.ATTRIBUTION.sub(" ", text))
    return phrases.LEAD_IN.sub("", text).replace("  ", " ").strip()


def _refuses(span: Span) -> bool:
    """Someone quoted as not knowing is no refusal, and nor is "If the form does not say, ..."."""
    own = phrases.CONDITION.sub("", phrases.QUOTED.sub("", span.text)).strip()
    return bool(
        phrases.DECLINES.search(phrases.MARKUP.sub("", own))
        or phrases.DECLINES.search(plain(own).lstrip("("))
    )


def _read(span: Span) -> Iterator[Statement]:
    text = plain(span.text)
    if not any(map(str.isalnum, text)) or phrases.PADDING.fullmatch(text):
        yield Statement(span, text, "padding")
    elif verdict := phrases.VERDICT.match(text):
        yield from _verdict_and_rest(span, text, verdict)
    elif _refuses(span) or phrases.HEDGE.search(phrases.QUOTED.sub("", text)):
        yield from _guarded(span, text)
    elif phrases.HEADING.fullmatch(span.text):
        text = re.sub(r"\s*1\.$", "", text)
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
