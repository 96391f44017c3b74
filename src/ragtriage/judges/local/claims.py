"""The claims of a text against sources: plain claims, short replies, verdicts and conclusions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from ragtriage.judges.kinds.claims import Claim, ClaimsQuestion, ClaimsVerdict
from ragtriage.judges.local.evidence import LONGEST_UNIT, Sources, units_of
from ragtriage.judges.local.needs import (
    inner_question,
    is_open,
    is_polar,
    is_stated,
    needs,
    situation,
)
from ragtriage.judges.local.odds import Inquiry
from ragtriage.judges.local.own_case import own_case
from ragtriage.judges.local.profile import Profile, certainty
from ragtriage.judges.local.replies import needs_replied_to
from ragtriage.judges.local.statements import (
    ASSERTING,
    VERDICTS,
    Statement,
    is_a_reply,
    statements,
)
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.local.structured import check_code, check_row
from ragtriage.judges.local.support import (
    CERTAIN,
    NO_SOURCES,
    Check,
    Setting,
    as_a_reply,
    decided,
    inquiry_into,
)
from ragtriage.judges.local.values import lacking_values
from ragtriage.judges.local.verdicts import OPEN, against_another, concluded
from ragtriage.text.conversation import said_by_the_user
from ragtriage.text.markup import unmarked
from ragtriage.text.spans import Span
from ragtriage.text.units import Unit
from ragtriage.text.words import share_found, terms, word_count

_ENTRY = re.compile(r"(?:[^,;、，]|(?<=\d),(?=\d))+")
# In a lead-in, a small number counts the items after it, and a length is the answer's own.
_ABOUT_THE_ANSWER = re.compile(
    r"(?<![\w$€£.,])(?:\d\d?(?= [^\W\d])|[\d,]+[ -](?:word|character|sentence|line)s?\b)"
)
_HEADER_OF_ANY_VALUE = re.compile(r"(?:value|detail|setting|description)s?|information", re.I)
_LONGEST_ENTRY = 4  # words
_SHORTEST_SENTENCE = 4  # words
_LONGEST_QUESTION = 300
_MOST_BEFORE = 4  # statements, whose values a claim may calculate with


def judge_claims(question: ClaimsQuestion, profile: Profile) -> Steps[ClaimsVerdict]:
    checked = yield from check_statements(question, profile)
    confidence = confidence_in([check for _, check in checked], question.source_answers)
    return ClaimsVerdict(claims_of(checked), confidence=confidence)


def claims_of(checked: Sequence[tuple[Statement, Check]]) -> tuple[Claim, ...]:
    grounded = any(part.role == "claim" and check.verdict == "supported" for part, check in checked)
    claims = []
    for part, check in checked:
        if check.verdict == "unverifiable" and not grounded and part.role != "code":
            check = replace(check, verdict="unsupported", reason="Nothing supported backs this up.")
        claims.append(
            Claim(
                part.text if part.text and part.role == "claim" else part.span.text,
                check.verdict,
                part.span,
                check.evidence,
                check.reason,
                check.contradicted,
                confidence=certainty(part.chance if check.chance is None else check.chance),
            )
        )
    return tuple(claims)


def confidence_in(checks: Sequence[Check], is_a_share: bool = False) -> float | None:
    """An answer fails by its worst claim, but agrees with a reference by the share of its claims."""
    chances = [check.chance for check in checks if check.chance is not None]
    if not chances:
        return None
    return round(fmean(map(certainty, chances)), 2) if is_a_share else certainty(min(chances))


def check_statements(
    question: ClaimsQuestion, profile: Profile, within: Span | None = None
) -> Steps[list[tuple[Statement, Check]]]:
    """Of the whole text, or of one part of it."""
    reading = yield from read(question, profile)
    parts = [p for p in reading.parts if not within or within.start <= p.span.start < within.end]
    checks = yield from reading.checks(parts)
    return [(part, checks[part]) for part in parts]


def read(asked: ClaimsQuestion, profile: Profile) -> Steps[Reading]:
    other_answer = asked.sources[0] if asked.source_answers and asked.sources else ""
    ours, theirs = yield from together(
        [
            statements(asked.text, len(asked.sources), asked.source_ids, asked),
            statements(other_answer),
        ]
    )
    if asked.source_answers and len(ours) == 1:
        ours = _entries(ours[0])
    return Reading(asked, ours, theirs, profile)


class Reading:
    """One text beside its question and its sources. `theirs` are the statements of another answer."""

    def __init__(
        self,
        asked: ClaimsQuestion,
        ours: list[Statement],
        theirs: list[Statement],
        profile: Profile,
    ) -> None:
        self.parts = ours
        self._places = {part: place for place, part in enumerate(ours)}
        self._claims = sum(part.role == "claim" for part in ours)
        self._asked = asked
        self._profile = profile
        said = said_by_the_user(asked.history, LONGEST_UNIT) if asked.user_is_a_source else []
        self._sources = Sources([*units_of(asked.sources), *filter(is_stated, said)])
        self._all_asked = "\n".join([*(unit.text for unit in said), asked.question])
        takes_their_word = asked.user_is_a_source and profile.in_english
        self._own_case = own_case(asked.question) if takes_their_word else []
        wanted = needs(asked.question)
        self._polar = next(filter(is_polar, wanted), None)
        self._situation = situation(asked.question)
        is_one_of_many = self._polar and wanted[1:]
        first = self._in_situation(self._polar or "") if is_one_of_many else asked.question
        self._question = first[-_LONGEST_QUESTION:]
        self._need_of = needs_replied_to(ours, wanted)
        is_a_request = not self._polar and "?" not in asked.question and profile.in_english
        self._wants_no_verdict = is_a_request or all(map(is_open, wanted))
        self._their_verdict = next((part for part in theirs if part.role in VERDICTS), None)
        self._they_reply = bool(theirs) and is_a_reply(theirs)

    def checks(self, parts: Sequence[Statement]) -> Steps[dict[Statement, Check]]:
        """A yes or a no comes last, since it may rest on the claims that are supported."""
        inquiries = yield from together(list(map(self.inquiry, parts)))
        found = dict(zip(parts, inquiries, strict=True))
        checks = {part: one for part, one in found.items() if isinstance(one, Check)}
        unsettled = {part: one for part, one in found.items() if isinstance(one, Inquiry)}
        verdicts = {part: one for part, one in unsettled.items() if part.role in VERDICTS}
        claims = {part: one for part, one in unsettled.items() if part not in verdicts}
        checks |= yield from self._of_claims(claims)
        supported = [
            part
            for part, check in checks.items()
            if part.role == "claim" and check.verdict == "supported"
        ]
        for part, inquiry in verdicts.items():
            checks[part] = yield from concluded(
                part, inquiry, supported, not self._claims, self._profile
            )
        return checks

    def inquiry(self, part: Statement) -> Steps[Inquiry | Check]:
        """What to ask the models, unless the statement is settled without them.

        A no is asked about as a yes, so that one reading gives the odds of both.
        """
        if settled := self._set_aside(part) or self._exactly(part):
            return settled
        claim = "Yes" if part.role in VERDICTS else self._without_idle_words(part)
        replies = part.role in VERDICTS or (is_a_reply(self.parts) and not self._stands_alone(part))
        need = self._need_of.get(part)
        question = self._in_situation(need)[-_LONGEST_QUESTION:] if need else self._question
        hypothesis = as_a_reply(question, claim) if replies else claim
        place = self._places[part]
        before = " ".join(one.text for one in self.parts[max(place - _MOST_BEFORE, 0) : place])
        setting = Setting(self._asked.question, self._own_case, before)
        inquiry = yield from inquiry_into(claim, hypothesis, self._sources, setting, self._profile)
        # Another answer may leave to the question a name that this claim spells out.
        left_out = set(terms(claim)) & set(terms(self._question)) - self._sources.terms
        if self._they_reply or (
            self._asked.source_answers and left_out and not (replies or self._polar)
        ):
            return replace(inquiry, premise=as_a_reply(self._question, inquiry.premise))
        return inquiry

    def _in_situation(self, need: str) -> str:
        return " ".join([*self._situation, need])

    def _of_claims(self, claims: dict[Statement, Inquiry]) -> Steps[dict[Statement, Check]]:
        decision = "reference" if self._asked.source_answers else "claim"
        found = yield from decided(
            list(claims.values()), max(self._claims, 1), decision, self._profile
        )
        checks = {}
        for (part, inquiry), check in zip(claims.items(), found, strict=True):
            is_left_open = self._restates_the_question(part) and not (
                check.verdict == "supported" or check.contradicted or inquiry.lacking
            )
            checks[part] = Check("unverifiable", check.evidence, OPEN) if is_left_open else check
        return checks

    def _set_aside(self, part: Statement) -> Check | None:
        """A pleasantry or a lead-in that brings a value of its own is judged after all."""
        if part.role == "declines" and not self._presumes_a_value(part):
            return Check("declines", (), "It declines to answer.")
        if part.role == "asks":
            return Check("no_claim", (), "It asks the user.")
        if part.role == "hedges":
            if any(one.role in (*ASSERTING, "declines", "asks") for one in self.parts):
                return Check("no_claim", (), "It only hedges what is said beside it.")
            reason = "It is a guess, and cites nothing in the sources."
            return Check("unsupported", (), reason, 1 - part.chance)
        if part.role in VERDICTS and self._wants_no_verdict and not is_a_reply(self.parts):
            return Check("no_claim", (), "Nothing was asked that takes a yes or a no.")
        if part.role == "tag" and not self._names_the_subject(part):
            return Check("no_claim", (), "It describes the answer, not the subject.")
        if part.role in ("chat", "frame") and not self._brings_a_value(part):
            return Check("no_claim", (), "It asserts nothing.")
        return None

    def _exactly(self, part: Statement) -> Check | None:
        if not self._sources.spans:
            return NO_SOURCES
        if part.role == "code":
            return check_code(part.text, self._sources, self._all_asked)
        if part.cells:
            return check_row(part.cells, self._sources, self._profile.in_english)
        if part.role in VERDICTS and (theirs := self._their_verdict):
            return against_another(part, theirs)
        may_be_only_mentioned = len(terms(part.text)) <= 2 and not self._asked.source_answers
        if not may_be_only_mentioned and (same := self._sources.verbatim(part.text)):
            return Check("supported", (same,), "A source says this word for word.", CERTAIN)
        return None

    def _restates_the_question(self, part: Statement) -> bool:
        """Among other claims, that is a conclusion, as a yes is."""
        return self._claims > 1 and share_found(part.text, self._polar or "") >= 0.8

    def _brings_a_value(self, part: Statement) -> bool:
        text = _ABOUT_THE_ANSWER.sub("", part.text)
        known = f"{self._sources.text}\n{self._asked.question}"
        return bool(lacking_values(text, known, "", self._profile.in_english))

    def _presumes_a_value(self, refusal: Statement) -> bool:
        """As in "I cannot say why it closed in 1971", where nobody gave that year."""
        if not (clause := inner_question(refusal.text)):
            return False
        said = "\n".join([self._asked.question, *(turn.content for turn in self._asked.history)])
        return bool(lacking_values(clause, self._sources.text, said, self._profile.in_english))

    def _without_idle_words(self, part: Statement) -> str:
        """An item with a label of its own needs no lead-in that is a sentence about nothing here. Nor
        does a name and its value need headers that only lay them out, such as "Item" and "Detail"."""
        if len(part.cells) == 2 and _HEADER_OF_ANY_VALUE.fullmatch(unmarked(part.cells[1][0])):
            return unmarked(": ".join(value for _, value in part.cells))
        lead, _, item = part.text.partition(": ")
        has_a_lead = isinstance(part.span, Unit) and part.span.lead and part.span.mark
        known = {*self._sources.terms, *terms(self._asked.question)}
        is_idle = word_count(lead) > _SHORTEST_SENTENCE and known.isdisjoint(terms(lead))
        return item if has_a_lead and is_idle and ": " in item else part.text

    def _stands_alone(self, part: Statement) -> bool:
        """A short sentence that repeats some of the question says what it is about."""
        is_a_sentence = word_count(part.text) >= _SHORTEST_SENTENCE and part.span.text.endswith(".")
        return is_a_sentence and share_found(part.text, self._question) >= 0.25

    def _names_the_subject(self, tag: Statement) -> bool:
        name = set(terms(tag.text.rpartition(": ")[0]))
        return not name.isdisjoint({*self._sources.terms, *terms(self._asked.question)})


def _entries(part: Statement) -> list[Statement]:
    """A bare list is one claim for each entry. Two parts may be one thing, such as a town and its land."""
    spans = [part.span.part(*found.span()) for found in _ENTRY.finditer(part.span.text)]
    is_a_list = len(spans) > 2 or (len(spans) == 2 and ";" in part.span.text)
    if part.role != "claim" or not is_a_list or part.cells:
        return [part]
    if any(not 0 < word_count(span.text) <= _LONGEST_ENTRY for span in spans):
        return [part]
    return [Statement(span, re.sub(r"^(?:and|or) ", "", span.text), "claim") for span in spans]
