"""Cutting an answer into statements, and telling claims from refusals, verdicts and padding."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ragtriage.judges.local.words import NEGATION, terms
from ragtriage.text import Span, sentences

Kind = Literal["claim", "heading", "padding", "aside", "declines", "verdict", "hedge"]

_SOURCE = (
    r"(?:passages?|documents?|docs|contexts?|sources?|articles?|texts?|excerpts?|chunks?|"
    r"information|materials?|search results|knowledge base|documentation)"
)
_GIVEN = r"(?:provided|given|above|available|retrieved|supplied|following|referenced)"
_NUMBERS = r"#?\d+(?:(?:\s*(?:,|&|-|and))+\s*(?:passage\s+)?\d+)*"
_THE_SOURCE = (
    rf"(?:(?:the|these|this|those|all|both|your|my)\s+)?(?:(?:first|second|third|three)\s+)?"
    rf"(?:{_GIVEN}\s+)?{_SOURCE}(?:\s+{_NUMBERS})?(?:\s+(?:that\s+)?(?:you\s+|I\s+have\s*)?{_GIVEN})?"
)
_CITATION = re.compile(
    rf"\s*(?:\[\^?(?:{_SOURCE}\s*)?{_NUMBERS}\]|【[^】]{{0,40}}】|"
    rf"[(\[](?:(?:see|from|per|in|as \w+ in|according to|refer to)\s+)?"
    rf"{_SOURCE}(?:\s*{_NUMBERS}|:)[^()\[\]]{{0,60}}[)\]])",
    re.I,
)
_ATTRIBUTION = re.compile(
    rf",?\s*\b(?:based (?:solely )?(?:on|upon)|according to|as per|"
    rf"(?:as )?(?:mentioned|stated|described|noted|outlined|provided|given|shown) in)\s+"
    rf"{_THE_SOURCE}(?:\s+(?:in|from)\s+{_THE_SOURCE})?\b(?!\s+of\b),?|"
    rf",?\s*\b(?:in|from) passages? {_NUMBERS},?",
    re.I,
)
_LEAD_IN = re.compile(
    r"^(?:[\s,:]+|(?:however|additionally|also|furthermore|moreover|overall|finally|lastly|"
    r"meanwhile|in addition|in summary|in conclusion|in short|for example|for instance|"
    r"unfortunately|sure|certainly|of course|well|honestly|similarly|specifically)[,!]|"
    r"(?:but|and)\s|(?:step \d+|note|answer|summary|passage \d+)\s*[:.]|"
    r"(?:it(?: is|['’]s) (?:also )?(?:important to note|worth noting)|(?:please )?note|"
    r"keep in mind) that\b|"
    r"it is worth mentioning that\b|in fact,|as far as I know,|to summari[sz]e,|"
    r"on the other hand,|(?:it (?:is clear|appears|seems)|we (?:can see|know)) that\b)+",
    re.I,
)
_SOURCE_SAYS = re.compile(
    rf"\b(?:(?:the|these|this) (?:{_GIVEN} |first |second |third )?{_SOURCE}|"
    rf"(?:passage|document|source)s? {_NUMBERS})"
    rf"(?: {_GIVEN})?\s+(?:also |\w+ly )?(?:(?:state|say|mention|note|explain|suggest|indicate|"
    rf"report|highlight|discuss|describe|list|add|emphasi[sz]e|focus)(?:e?s)?\b(?: that| on)?|"
    rf"(?:provide|give|offer)s?(?: (?:\w+ ){{0,2}}(?:information|instructions|details|tips|steps) "
    rf"(?:on|about|for))?)(?! no\b| nothing)\s",
    re.I,
)
_ANNOUNCES = re.compile(r"(?:here(?:['’]s| is| are)|below (?:is|are))\b[^:,]*(?::|$)", re.I)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_MARKUP = re.compile(r"\*\*|__|`+|^#+\s*|(?<=\])\(https?://[^)\s]*\)")
_HEADING = re.compile(r"#+\s.*|\*\*[^*]+\*\*:?|.*:\**(?:\s*1\.)?|```\w*", re.S)
_PADDING = re.compile(
    r"(?:(?:I )?hope (?:this|that) (?:\w+ )?(?:helps?|answers|clarifies|is helpful)|"
    r"(?:please )?(?:let me know|feel free to|do(?:n['’]t| not) hesitate to)|"
    r"if you (?:have|need|want|would like|could|can) [^.]{0,80}(?:let me know|feel free|happy to)|"
    r"(?:would|do) you (?:like|want|need)|is there anything|I(?:['’]d| would|['’]m| am) (?:be )?"
    r"(?:happy|glad|sorry to hear)|I can help|thanks? (?:you )?for|you(?:['’]re| are) welcome)\b[^\d]{0,110}|"
    r"(?:sure|certainly|of course|okay|hello|hi|thanks|thank you|good luck|enjoy|"
    r"(?:that['’]s a |what a )?(?:good|great) question|(?:I['’]m |I am )?sorry|I apologi[sz]e)\W*",
    re.I,
)
_CANNOT = r"(?:cannot|can['’]t|can not|could(?: not|n['’]t)|unable to|not able to|won['’]t)"
_DOES_NOT = r"(?:do(?:es)?(?: not|n['’]t)|did(?: not|n['’]t)|fails? to)"
_TELL = (
    r"(?:say|state|mention|specify|provide|contain|include|give|offer|address|cover|discuss|"
    r"indicate|explain|describe|list|have|tell|answer|detail|show|clarify)"
)
_DECLINES = re.compile(
    rf"\b(?:I|we)(?:['’]m| am| was| are)? (?:\w+ )?{_CANNOT} (?:\w+ )?(?:find|answer|say|tell|help|"
    rf"provide|determine|give|locate|confirm|assist|verify|offer|share|see)\b|"
    rf"\bI (?:\w+ )?{_DOES_NOT} (?:\w+ )?(?:know|have|see|find)\b|\bI have no\b|"
    rf"(?:^|: |\bit(?: is|['’]s) )(?:unable to|cannot|can['’]t) "
    r"(?:answer|determine|find|say|provide an?)\b|"
    rf"\b{_DOES_NOT} {_TELL} (?:\w+ ){{0,3}}(?:information|details)\b|"
    rf"^it {_DOES_NOT} (?:mention|say|state|specify)\b|"
    rf"\b(?:is|are) not (?:\w+ly )?(?:mentioned|specified|stated)\b|\banswer {_CANNOT} be \w+|"
    rf"\b(?:more|further|additional) (?:information|context|details?) (?:\w+ )?"
    r"(?:is|are|be) (?:needed|required)|"
    rf"^without (?:more|further|additional) (?:information|context|details)\b[^,]*, (?:it|I|we)\b|"
    rf"\bI(?:['’]m| am) not aware\b|"
    rf"\b{_SOURCE}(?: {_NUMBERS})?(?: (?:you |I have )?{_GIVEN})? (?:\w+ly )?"
    rf"(?:{_DOES_NOT} (?:\w+ly |seem to |appear to )?{_TELL}\b|{_TELL}s? (?:no|nothing)\b|"
    rf"(?:is|are) (?:silent|insufficient|not enough)|lacks?\b)|"
    rf"\b(?:none|neither) of {_THE_SOURCE}|\bnothing in {_THE_SOURCE}|"
    rf"\b(?:no|not enough|insufficient|n['’]t enough) (?:\w+ ){{0,2}}(?:information|mention)\b|"
    rf"\b(?:not|n['’]t) (?:\w+ly )?(?:\w+ed|given|found|available|clear|present)"
    rf" (?:anywhere )?(?:in|by|from) {_THE_SOURCE}\b|"
    rf"\b(?:not possible|impossible) to (?:answer|determine|provide)\b|"
    rf"\bcannot be (?:answered|determined)\b|"
    rf"^(?:unknown|n/a|no idea|no answer|not (?:found|available|specified|mentioned))\W*$",
    re.I,
)
# Talk about the answer or the sources, a question back, or advice to ask someone else.
_ASIDE = re.compile(
    rf"^(?:here(?:['’]s| is)|this is) (?:the|my|an?) (?:\w+ )?(?:answer|summary)\b[^:]*$|\?$|"
    rf"^I can (?:\w+ly )?answer\b[^:,]*$|\b(?:refer to|see|check) {_THE_SOURCE}\b[^:,]*$|"
    rf"^(?:the (?:first|second|third|last|other) {_SOURCE}|{_SOURCE} {_NUMBERS}) "
    r"(?:repeats|is not|are not)\b|"
    rf"(?:^|\b(?:to|please|should|consider) )(?:consult|speak|talk|seek)\w* (?:\w+ ){{0,5}}"
    rf"(?:professional|doctor|expert|lawyer|attorney|advis[eo]r|provider|resources)\b",
    re.I,
)
_HEDGE = re.compile(
    r"\b(?:hard|difficult|tough|impossible) to (?:say|tell|know|be (?:sure|certain))|\bwho knows|"
    r"\b(?:it|that|this) (?:\w+ )?depends\W*$|\bI(?:['’]m| am) (?:not (?:\w+ )?(?:sure|certain)|"
    r"unsure|uncertain)|\b(?:I|my) (?:would |best )?(?:guess|suppose)|\b(?:go|argued?) either way|"
    r"\b(?:may|might) or (?:may|might) not\b|^(?:maybe|perhaps|possibly)\b",
    re.I,
)
_PERHAPS = r"(?:probably|most likely|likely|maybe|perhaps|possibly|definitely|certainly|clearly)"
_VERDICT = re.compile(
    rf"(?:(?:so|therefore|thus|hence),?\s+)?(?:"
    rf"(?:(?:the (?:\w+ )?answer(?: \w+){{0,3}}|my \w+(?: \w+)?) (?:is|would be)|"
    rf"I(?:['’]d| would)? (?:say|guess|think|believe|suppose))[:,]?\s+|"
    rf"(?:(?:it|that|this)(?: is|['’]s| seems| could be| might be)\s+)?)(?:{_PERHAPS},?\s+)?"
    rf"(?P<word>yes|no|yeah|nope|(?:not )?(?:true|correct|(?<= )so|the case)|false|incorrect|not)"
    rf"(?:\s*[,.;:!—–]+|\s+-\s|\s*$)",
    re.I,
)
_ECHO = re.compile(
    r"(?:it|they|he|she|there|you|that|we) (?:is|are|was|were|does|do|did|can|could|would|will|"
    r"has|have|had)(?: ?not|n?['’]t)?\W*",
    re.I,
)
_CONCESSION = re.compile(r"(?:even )?(?:though|although)\b.*\b(?:no|nothing|not|little)\b", re.I)
_CONTRAST = re.compile(r";\s+|,?\s+but\s+|,\s+(?:however|although|though|so|and(?= I ))\b,?", re.I)
_CLAUSE = re.compile(
    r";\s+|,\s+(?:and|but|while|whereas)\s+(?=(?:the|it|he|she|they|its|their|there|you)\s)"
)
_OPENING_CLAUSE = re.compile(r"(?:while|although|though|since|as|because)\b[^,]+(,)", re.I)
_CONCLUDES = re.compile(
    r"(?:so|therefore|thus|hence|consequently|(?:this|that) means)\b,?\s*", re.I
)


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
    if re.search(
        r"(?:^|\s)1\. ", text
    ):  # a list run into a paragraph leaves its numbers standing alone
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
    text = _CITATION.sub("", _MARKUP.sub("", " ".join(text.split())))
    text = _SOURCE_SAYS.sub("", _ATTRIBUTION.sub(" ", text))
    return _LEAD_IN.sub("", text).replace("  ", " ").strip()


def _refuses(span: Span) -> bool:
    """Someone quoted as not knowing is no refusal."""
    own = _QUOTED.sub("", span.text)
    return bool(_DECLINES.search(_MARKUP.sub("", own)) or _DECLINES.search(plain(own).lstrip("(")))


def _read(span: Span) -> Iterator[Statement]:
    text = plain(span.text)
    if not any(map(str.isalnum, text)) or _PADDING.fullmatch(text):
        yield Statement(span, text, "padding")
    elif verdict := _VERDICT.match(text):
        yield from _verdict_and_rest(span, text, verdict)
    elif _refuses(span) or _HEDGE.search(_QUOTED.sub("", text)):
        yield from _guarded(span, text)
    elif _HEADING.fullmatch(span.text):
        text = re.sub(r"\s*1\.$", "", text)
        yield Statement(span, text, "padding" if _ANNOUNCES.fullmatch(text) else "heading")
    elif _ASIDE.search(text):
        yield Statement(span, text, "aside")
    else:
        for clause in _clauses(span):
            text = plain(clause.text)
            concludes = _CONCLUDES.match(text)
            text = text[concludes.end() :] if concludes else text
            yield Statement(clause, text, "claim", concludes=bool(concludes))


def _verdict_and_rest(span: Span, text: str, verdict: re.Match[str]) -> Iterator[Statement]:
    word = verdict["word"].lower()
    yes = not (NEGATION.search(word) or word in ("nope", "false", "incorrect"))
    firm = not re.search(r"maybe|perhaps|possibly|guess|suppose|might|could", verdict[0], re.I)
    rest = text[verdict.end() :].strip()
    opening = re.search(rf"\b{re.escape(verdict['word'])}\b[*,.;:!—–\s-]*", span.text)
    if not (rest and opening) or _ECHO.fullmatch(rest) or _CONCESSION.match(rest):
        yield Statement(span, text, "verdict", yes, firm and not _CONCESSION.match(rest))
    else:
        yield Statement(span.part(0, opening.end()), verdict.group(), "verdict", yes, firm)
        yield from _read(span.part(opening.end(), len(span.text)))


def _guarded(span: Span, text: str) -> Iterator[Statement]:
    """A sentence that declines or hedges may still assert something in another clause."""
    opening = _OPENING_CLAUSE.match(span.text)
    joint = _CONTRAST.search(span.text)
    cut = opening.span(1) if opening else joint.span() if joint else None
    if cut is None and (comma := span.text.find(", ")) > 0:
        cut = (comma, comma + 1) if _VERDICT.match(span.text[comma + 2 :]) else None
    if cut and cut[0] > 0 and cut[1] < len(span.text):
        yield from _read(span.part(0, cut[0]))
        yield from _read(span.part(cut[1], len(span.text)))
    elif _refuses(span):
        yield Statement(span, text, "declines")
    else:
        # "Perhaps it opened in 1990" is a guess, and a guess is a claim.
        guess = _LEAD_IN.sub("", _HEDGE.sub("", text))
        asks = re.match(r"(?:whether|if|about|what|when|who|why|how|where|which)\b", guess, re.I)
        if len(terms(guess)) > 1 and _HEDGE.match(text) and not asks:
            yield Statement(span, guess, "claim")
        else:
            yield Statement(span, text, "hedge")


def _clauses(span: Span) -> Iterator[Span]:
    """Split where a new subject begins. After a comma, "and the" more likely ends a list."""
    start = 0
    for joint in _CLAUSE.finditer(span.text):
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
