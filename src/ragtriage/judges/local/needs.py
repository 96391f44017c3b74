"""What a question asks for, read from its wording alone."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ragtriage.text.moments import MONTH
from ragtriage.text.quantities import quantities
from ragtriage.text.requests import is_about_the_sources
from ragtriage.text.spans import Span, pieces
from ragtriage.text.units import units
from ragtriage.text.words import FUNCTION_WORDS, terms

_WH = r"(?:who|whom|whose|what|when|where|why|how|which)"
_AUX = r"(?:is|are|was|were|am|do|does|did|can|could|would|will|should|has|have|had|may|might|must)"
_POLITE = re.compile(
    r"^(?:please |(?:can|could|would|will) you (?:please )?(?=tell|explain|give|list|describe|show|"
    rf"provide|summari|help|say)|do you know (?={_WH})|tell me (?={_WH}))+",
    re.I,
)
_NEXT_QUESTION = re.compile(
    rf"(?:,? and|;|,) (?:also )?(?=(?:(?:in|at|for) )?{_WH} )|, and (?={_AUX} )"
)
_TWO_WH = re.compile(rf"({_WH}) and ({_WH}) (.+)", re.I)
_NAME = re.compile(r"(?:the )?(?<= )[A-Z][\w'’-]*(?: (?:of |the )?[A-Z0-9][\w'’-]*)*")
_INFERENCE = re.compile(r"^(?:would|could)\b(?! I\b)|\b(?:than|same as|enough)\b", re.I)
_TIME = re.compile(
    r"\b(?:today|tomorrow|yesterday|now|\w+days?|days?|weeks?|months?|years?|hours?|century|"
    r"morning|evening|night|noon|spring|summer|autumn|fall|winter|after|before|during|once|until|"
    r"when|whenever|if|never|always|immediately|soon|daily|weekly|monthly|annually|season|age|era)\b|"
    r"\b(?<![,.])(?:1\d|20)\d\ds?\b|\d:\d\d|\d ?(?:[ap]\.?m|BCE?|AD|CE)\b|\d[/-]\d",
    re.I,
)
_AMOUNT = re.compile(
    r"\b(?:few|several|many|most|some|half|dozens?|hundreds?|thousands?|millions?|none|no|free|"
    r"once|twice|thrice|both|couple|all|every|daily|weekly|monthly|"
    r"unlimited|until|forever|indefinitely|an? (?:hour|day|week|month|year|decade|century))\b",
    re.I,
)
_LONGEST = 400


@dataclass(frozen=True)
class Need:
    """An `open` or `polar` (yes or no) question, or a `subject` that an inference rests on."""

    text: str
    form: Literal["open", "polar", "subject"]

    @property
    def inferred(self) -> bool:
        """Whether the answer would be worked out from several facts, rather than looked up."""
        return self.form == "polar" and bool(_INFERENCE.search(self.text))

    @property
    def wants(self) -> Literal["time", "amount", "name"] | None:
        asked = self.text.lower()
        if re.match(r"when |(?:in |on |at )?(?:what|which) (?:year|date|day|month|time)\b", asked):
            return "time"
        if re.match(r"how (?:many|much|long|old|far|tall|high|big|heavy|wide|deep|fast)\b", asked):
            return "amount"
        return "name" if re.match(r"(?:who|whom|where) ", asked) else None

    def could_be_met_by(self, text: str) -> bool:
        """A "when" needs a time and a "how many" an amount, however close the topic."""
        if self.wants == "time":
            return bool(_TIME.search(text) or re.search(MONTH, text))
        return self.wants != "amount" or bool(quantities(text) or _AMOUNT.search(text))


@lru_cache(maxsize=1024)
def needs(question: str) -> tuple[Need, ...]:
    if not terms(question) or is_about_the_sources(question):
        return ()
    found: list[Need] = []
    for text in _asked(question):
        either_or = " or " in text and " or not" not in text
        polar = re.match(rf"{_AUX}(?:n['’]t)? ", text, re.I) and not either_or
        found.append(need := Need(text, "polar" if polar else "open"))
        if need.inferred:
            found += [Need(subject, "subject") for subject in _subjects(text)]
    return tuple(dict.fromkeys(found))


def is_stated(said: Span) -> bool:
    """Whether a sentence of the user's tells something, and does not ask."""
    return not (said.text.endswith("?") or re.match(f"(?:{_WH}|{_AUX}) ", said.text, re.I))


def need_named(question: str, aspect: str) -> Need:
    return next((need for need in needs(question) if need.text == aspect), Need(aspect, "open"))


def as_statement(need: Need, answer: str = "") -> str:
    """The question as an assertion, with a short answer in the place of its question word.

    The grammar is rough, which entailment models forgive.
    """
    asked, answer = need.text.rstrip("? "), answer.rstrip(". ")
    if need.form == "polar":
        return _uninverted(asked) + "."
    if inverted := re.match(rf"(?:\w+ )?{_WH}(?: \w+){{0,2}}? ({_AUX} .+)", asked, re.I):
        if re.match(r"(?:who|what|which)(?: \w+)? (?:is|are|was|were) ", asked, re.I):
            return f"{answer} {inverted[1]}."
        return f"{_uninverted(inverted[1])} {answer}."
    if subject := re.match(r"(?:who|what|which \w+) (.+)", asked, re.I):
        return f"{answer} {subject[1]}."
    return f"{asked}: {answer}."


def _uninverted(asked: str) -> str:
    auxiliary, _, rest = asked.partition(" ")
    if auxiliary.lower() in ("do", "does", "did"):
        return rest[:1].upper() + rest[1:]
    subject = re.match(r"(?:(?:the|an?|this|my) )?\S+(?: (?:of )?[A-Z]\S*)*", rest)
    cut = subject.end() if subject else 0
    return f"{rest[:1].upper()}{rest[1:cut]} {auxiliary.lower()}{rest[cut:]}"


def _asked(question: str) -> list[str]:
    """Each separate question in the text, with "it" replaced by the name that came before."""
    spans = units(question, None, _LONGEST)
    asking: list[Span] = [
        s for s in spans if s.text.endswith("?") or re.match(f"{_WH} ", s.text, re.I)
    ]
    if not asking and spans:
        whole = Span(0, len(question), question)
        asking = list(pieces(whole, _LONGEST))
    found, before = [], ""
    for span in asking:
        text = _POLITE.sub("", " ".join(span.text.split())).rstrip("?. ")
        two = _TWO_WH.fullmatch(text)
        before = question[: span.start]
        for part in [f"{two[1]} {two[3]}", f"{two[2]} {two[3]}"] if two else _split(text):
            if (name := _NAME.search(before.lstrip())) and not _NAME.search(
                part.replace(" I ", " ")
            ):
                part = re.sub(r"\b(?:it|he|she|they|him|them)\b", name.group(), part, count=1)
            if part:
                found.append(f"{part[0].upper()}{part[1:]}?")
            before += f" {part}"
    return found


def _split(text: str) -> list[str]:
    """At a bare comma, only after a first question: "In 1990, who won?" is one."""
    first, *rest = _NEXT_QUESTION.split(text)
    is_question = re.match(rf"(?:\w+ )?{_WH} |{_AUX} ", first, re.I)
    is_joined = " " in first and re.match(r",? and ", text[len(first) :])
    is_whole = all(" " in part for part in rest)
    return [first, *rest] if (is_question or is_joined) and is_whole else [text]


def _subjects(question: str) -> list[str]:
    """The names in the question, and if they are fewer than two, its first and last phrases."""
    named = [name for name in _NAME.findall(question) if terms(name)]
    rest = _NAME.sub(",", question)
    stops = "|".join(sorted(FUNCTION_WORDS))
    phrases = [
        p.strip() for p in re.split(rf"\b(?:{stops})\b|[^\w -]", rest, flags=re.I) if terms(p)
    ]
    others = [*phrases[-1:], *phrases[:1]]
    return list(dict.fromkeys([*named, *others]))[: max(2, min(len(named), 3))]
