"""The separate questions in a message, read from its wording alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import filterfalse

from ragtriage.text.requests import is_about_the_sources
from ragtriage.text.spans import Span, has_words
from ragtriage.text.units import units

WH = r"(?:who|whom|whose|what|when|where|why|how|which)"
_AUX = r"(?:is|are|was|were|am|do|does|did|can|could|would|will|should|has|have|had|may|might|must)"
_FIRST_VERB = rf"{_AUX}(?:n?['’]t)? "
_SUBJECT = r"(?:i|we|you|he|she|it|they|there)\b"
# Word order shows a question that has no question mark: "can I", but not "do it" or "when I".
_VERB_FIRST = (
    rf"{_FIRST_VERB}(?:i|we|you|u|they)\b|(?!do |ha[dv]){_FIRST_VERB}"
    rf"(?:{_SUBJECT}|(?:the|an?|any\w*|my|our|your|this|that|these|those) )"
)
_WH_FIRST = (
    rf"(?:what|how)(?:['’]?s)? (?!{_SUBJECT})|(?:when|where|why)(?:['’]?s | to | {_FIRST_VERB})"
)
_ANY_VERB_FIRST = rf"(?!ha[dv]|may |do not ){_FIRST_VERB}(?!.*[.!]$)"
_OF_THE_SPEAKERS = rf"{WH} (?:\w+ )?{_FIRST_VERB}(?:i|we|you)\b"
_LINK = r"(?:so|and|but|then|also|now)"
_START = re.compile(
    rf"^(?:{_LINK},? )*(?=(?:who|whom|whose|which) |{_WH_FIRST}|{_VERB_FIRST}|{_ANY_VERB_FIRST})"
    rf"|(?:[,;:]|,? [-–—]|,? so) (?:{_LINK} )*(?={_WH_FIRST}|{_VERB_FIRST})(?!.*[.!]$)"
    rf"| (?={_OF_THE_SPEAKERS})",
    re.I,
)
_NEXT_QUESTION = re.compile(
    rf"(?:,? and|;) (?:also )?(?=(?:(?:in|at|for) )?{WH}(?:['’]?s)? )|, and (?={_AUX} )"
    r"|,? [ye] ¿?(?=(?:qué|quién|cuán[dt]\w+|cuál\w*|dónde|cómo) )"
    r"|,? und (?=(?:wer|was|wann|wo|wie|warum|welche\w?) )"
    r"|,? et (?=(?:quand|où|comment|combien|pourquoi|quel\w*) )"
)
# These begin another question only after a first one.
_FURTHER_QUESTION = re.compile(
    rf", (?:also )?(?={_WH_FIRST}|{_VERB_FIRST}|{_OF_THE_SPEAKERS}|do the )"
    rf"|,? and (?:also )?(?={_VERB_FIRST})",
    re.I,
)
# What may come before a question's first word: a conjunction, or a phrase up to a comma.
OPENING = rf"(?:(?!{WH}\b|{_AUX}\b)[^,?]{{1,80}}, )?(?:{_LINK} )?"
_POLAR = re.compile(OPENING + _FIRST_VERB, re.I)
_TWO_WH = re.compile(rf"({WH}) and ({WH}) (.+)", re.I)
_NAME = re.compile(r"(?:the )?(?<=[\w,] )(?!I\b)[A-Z][\w'’-]*(?: (?:of |the )?[A-Z0-9][\w'’-]*)*")
_PRONOUN = re.compile(r"\b(?:it|he|she|they|him|them)\b")
QUESTION_MARKS = ("?", "？", "؟")
_ENDINGS = "".join(QUESTION_MARKS) + ". "
_LONGEST = 300


@lru_cache(maxsize=1024)
def needs(question: str) -> tuple[str, ...]:
    """Each as a question, with "it" replaced by the name that an earlier one asked about."""
    if not has_words(question) or is_about_the_sources(question):
        return ()
    asking, stating = _sentences(question)
    if not asking:
        asking = (question,) if len(question) <= _LONGEST else stating
    return needs_of(asking)


def needs_of(asking: Sequence[str]) -> tuple[str, ...]:
    """Those of sentences that are known to ask."""
    found, name = [], ""
    for part in (part for sentence in asking for part in _parts(sentence) if part):
        if own := _NAME.search(part):
            name = name or own.group()
        elif name:
            part = _PRONOUN.sub(name, part, count=1)
        found.append(as_a_need(part))
    return tuple(dict.fromkeys(found))


def as_a_need(asked: str) -> str:
    """With a capital letter and one question mark."""
    text = asked.strip().rstrip(_ENDINGS)
    return f"{text[:1].upper()}{text[1:]}?"


def situation(question: str) -> tuple[str, ...]:
    """The sentences that stand beside those that ask, as the first of "I lost my key. What now?" does."""
    asking, stating = _sentences(question)
    return stating if asking else ()


def asks_anything(message: str) -> bool:
    """Whether any of it is worded as a question."""
    return bool(_sentences(message)[0])


def before_it_asks(sentence: str) -> str:
    """All of a statement, or what leads up to a question, as in "I am 17, can I hire a car?"."""
    if start := _START.search(sentence):
        return sentence[: start.start()]
    return sentence * (not sentence.endswith(QUESTION_MARKS))


def is_polar(need: str) -> bool:
    """Whether it asks for a yes or a no."""
    return _POLAR.match(need) is not None


def is_open(need: str) -> bool:
    """Whether it cannot be answered with a yes or a no."""
    return re.match(rf"{OPENING}{WH}\b", need, re.I) is not None


def inner_question(text: str) -> str:
    """The question that begins inside it, with no comma before, as in "know when it", or nothing."""
    found = re.search(rf"(?<=\w )(?:{WH}|whether|if)\b.*", text)
    return found.group() if found else ""


def is_stated(said: Span) -> bool:
    """Whether a sentence of the user's tells something, and does not ask."""
    return not (is_a_question(said.text) or re.match(f"{WH} |{_FIRST_VERB}", said.text, re.I))


def is_a_question(sentence: str) -> bool:
    """By its mark or its word order."""
    return sentence.endswith(QUESTION_MARKS) or _START.search(sentence) is not None


@lru_cache(maxsize=1024)
def sentences_of(message: str) -> tuple[str, ...]:
    return tuple(unit.text for unit in units(message, None, _LONGEST))


def _sentences(message: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those that ask, and the others."""
    texts = sentences_of(message)
    return tuple(filter(is_a_question, texts)), tuple(filterfalse(is_a_question, texts))


def _parts(sentence: str) -> list[str]:
    text = " ".join(sentence.split()).rstrip(_ENDINGS)
    if two := _TWO_WH.fullmatch(text):
        return [f"{two[1]} {two[3]}", f"{two[2]} {two[3]}"]
    parts = []
    for part in _NEXT_QUESTION.split(text):
        first = start.end() if (start := _START.search(part)) else len(part)
        asked, *further = _FURTHER_QUESTION.split(part[first:])
        parts += [part[:first] + asked, *further]
    return parts if all(" " in part for part in parts) else [text]
