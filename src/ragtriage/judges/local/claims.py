"""The claims of a text against sources: plain claims, short answers, verdicts and conclusions."""

from __future__ import annotations

from dataclasses import replace

from ragtriage.judges.kinds.claims import Claim, ClaimsQuestion, ClaimsVerdict
from ragtriage.judges.local.answers import short_answer
from ragtriage.judges.local.evidence import LONGEST_UNIT, Sources, joined, units_of
from ragtriage.judges.local.names import unknown_names
from ragtriage.judges.local.needs import as_statement, is_stated, needs
from ragtriage.judges.local.polar import settle
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.statements import Statement, statements
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.local.structured import check_code, check_row
from ragtriage.judges.local.support import (
    NO_SOURCES,
    Check,
    check_claim,
    lacking,
    not_in_sources,
    restates,
    verbatim,
)
from ragtriage.judges.local.values import lacking_values
from ragtriage.text.conversation import said_by_the_user
from ragtriage.text.spans import Span
from ragtriage.text.words import share_found, terms

_OPEN = Check(
    "unverifiable", (), "The sources neither confirm nor refute this conclusion directly."
)
_SAME_ANSWER = "The sources give this answer to the question."


def check_statements(
    question: ClaimsQuestion, profile: Profile, within: Span | None = None
) -> Steps[list[tuple[Statement, Check]]]:
    """Of the whole text, or of one part of it."""
    reading = _Reading(question, profile)
    parts = [p for p in reading.parts if not within or within.start <= p.span.start < within.end]
    checks = yield from together(list(map(reading.check, parts)))
    return list(zip(parts, checks, strict=True))


def judge_claims(question: ClaimsQuestion, profile: Profile) -> Steps[ClaimsVerdict]:
    checked = yield from check_statements(question, profile)
    grounded = any(part.kind == "claim" and check.verdict == "supported" for part, check in checked)
    claims = []
    for part, check in checked:
        if check.verdict == "unverifiable" and not grounded and part.kind != "code":
            check = replace(check, verdict="unsupported", reason="Nothing supported backs this up.")
        text = part.text if part.text and part.kind == "claim" else part.span.text
        claims.append(
            Claim(text, check.verdict, part.span, check.evidence, check.reason, check.contradicted)
        )
    return ClaimsVerdict(tuple(claims))


class _Reading:
    """One text beside its question and its sources."""

    def __init__(self, asked: ClaimsQuestion, profile: Profile) -> None:
        self.profile = profile
        self.question = asked.question
        self.parts = statements(asked.text, len(asked.sources), asked.source_ids)
        said = said_by_the_user(asked.history, LONGEST_UNIT) if asked.user_is_a_source else []
        self.sources = Sources([*units_of(asked.sources), *filter(is_stated, said)])
        self.wanted = [need for need in needs(asked.question) if need.form != "subject"]
        self.polar = next((need for need in self.wanted if need.form == "polar"), None)
        self.substantial = any(
            part.kind in ("claim", "code", "verdict", "declines") for part in self.parts
        )
        theirs = statements(asked.sources[0]) if asked.source_answers and asked.sources else ()
        self.their_verdict = next((part for part in theirs if part.kind == "verdict"), None)
        self.their_fragment = self._fragment_of(theirs)

    def check(self, part: Statement) -> Steps[Check]:
        if part.kind == "verdict":
            return (yield from self._verdict(part))
        if part.kind == "code":
            return check_code(part.text, self.sources, self.question)
        if part.cells and (settled := check_row(part.cells, self.sources)):
            return settled
        if part.kind == "tag" and not self._names_the_subject(part):
            return Check("no_claim", (), "It describes the answer, not the subject.")
        if part.kind == "padding" or (part.kind == "heading" and self._only_heads(part)):
            return Check("no_claim", (), "It asserts nothing.")
        if len(terms(part.text)) > 2 and (same := verbatim(part.text, self.sources)):
            return same
        if part.kind == "aside" and not lacking(part.text, self.sources, self.question):
            return Check("no_claim", (), "It is about the answer or the sources, not the subject.")
        if part.kind == "declines":
            return Check("declines", (), "It declines to answer.")
        if part.kind == "hedge" and self.substantial:
            return Check("no_claim", (), "It only hedges what is said beside it.")
        if part.kind == "hedge":
            return Check("unsupported", (), "It is a guess, and cites nothing in the sources.")
        if part == self._fragment_of(self.parts):
            return (yield from self._fragment(part))
        return (yield from self._claim(part))

    def _claim(self, part: Statement) -> Steps[Check]:
        if self.their_fragment and share_found(self.their_fragment.text, part.text) == 1:
            spelled_out = Sources(
                units_of([as_statement(self.wanted[0], self.their_fragment.text)])
            )
            check = yield from check_claim(part.text, spelled_out, self.question, self.profile)
            return replace(check, evidence=(replace(self.their_fragment.span, chunk=0),))
        check = yield from check_claim(part.text, self.sources, self.question, self.profile)
        refuted = check.contradicted and not (self.polar and self.polar.inferred)
        if check.verdict == "supported" or refuted or not self._concludes(part):
            return check
        return replace(_OPEN, evidence=check.evidence)

    def _concludes(self, part: Statement) -> bool:
        """A conclusion restates the question or follows a "so", and brings nothing new."""
        settles = self.polar is not None and restates(part.text, self.question)
        follows = (
            part.concludes and share_found(part.text, f"{self.sources.text} {self.question}") >= 0.7
        )
        return (settles or follows) and not lacking(part.text, self.sources, self.question)

    def _names_the_subject(self, tag: Statement) -> bool:
        name = set(terms(tag.text.rpartition(": ")[0]))
        return not name.isdisjoint({*self.sources.terms, *terms(self.question)})

    def _only_heads(self, part: Statement) -> bool:
        """A heading is judged as a claim if it stands alone, or brings a value or much of its own."""
        if not self.substantial or lacking_values(part.text, self.sources.text, self.question):
            return False
        own = set(terms(part.text)) - self.sources.terms - set(terms(self.question))
        is_title = part.text.istitle() or len(part.text.split()) < 7
        return len(own) < 6 and (is_title or not lacking(part.text, self.sources, self.question))

    def _verdict(self, part: Statement) -> Steps[Check]:
        settled, evidence = None, _OPEN.evidence
        if self.their_verdict:
            settled, evidence = self.their_verdict.yes, (replace(self.their_verdict.span, chunk=0),)
        elif self.polar:
            settled, evidence = yield from settle(self.polar, self.sources, self.profile)
        if settled is None:
            return replace(_OPEN, evidence=evidence)
        if settled == part.yes:
            return Check("supported", evidence, _SAME_ANSWER)
        return Check("unsupported", evidence, "The sources give the opposite answer.", True)

    def _fragment_of(self, parts: tuple[Statement, ...]) -> Statement | None:
        return short_answer(self.question, parts) if self.wanted and not self.polar else None

    def _fragment(self, part: Statement) -> Steps[Check]:
        """Being in the sources is not enough: there it must be the answer to this question."""
        if not self.sources.spans:
            return NO_SOURCES
        need = next(
            (need for need in self.wanted if need.could_be_met_by(part.text)), self.wanted[0]
        )
        statement = as_statement(need, part.text)
        evidence = yield from self.sources.premise(statement)
        wrong = lacking_values(part.text, self.sources.text, "")
        if wrong := wrong or unknown_names(part.text, self.sources.text):
            return Check("unsupported", evidence, not_in_sources(wrong))
        premise = (
            as_statement(need, self.their_fragment.text)
            if self.their_fragment
            else joined(evidence)
        )
        (entailed, _), (margin, start, end) = yield [
            ("entailment", premise, statement),
            ("extraction", need.text, premise),
        ]
        extracted = premise[start:end] if margin > 0 else ""
        shared = share_found(part.text, extracted)
        if shared >= 0.75 or (entailed > 0.5 and (shared > 0 or not (extracted and need.wants))):
            return Check("supported", evidence, _SAME_ANSWER)
        return Check(
            "unsupported", evidence, "The sources do not give this answer to the question."
        )
