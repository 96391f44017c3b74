"""A follow-up as a question that stands alone, which is all that the local models can read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from ragtriage.judges.local.needs import OPENING, WH
from ragtriage.judges.local.reading import reading
from ragtriage.text.conversation import Turn
from ragtriage.text.units import units
from ragtriage.text.words import FUNCTION_WORDS, terms

_LONGEST = 300  # characters; a longer question says what it is about
_ELLIPSIS = re.compile(rf"(?:{OPENING}(?:what|how) about |and )(?!{WH}\b)([^?]{{1,80}}?)\W*$", re.I)
_PRONOUN = re.compile(
    r"\b(?:(?P<owner>its|their|his)|it(?! \w+ (?:to|that)\b)|they|them|he|him|she|"
    r"(?:this|that|these|those)(?: ones?)?(?=\W*$| (?P<next>\w+)))\b",
    re.I,
)
_ASKING = set(terms("tell explain elaborate describe give show know mean want need like please"))
_WORD = re.compile(r"[\w'’.+#-]*\w")


def standalone(question: str, history: Sequence[Turn]) -> str:
    """A pronoun becomes the conversation's topic, and what is left unsaid is taken from before."""
    before = topic = answer = ""
    for role, said in (*history[-20:], Turn("user", question)):
        if role == "assistant":
            answer = next((reading(u) for u in units(said[:_LONGEST]) if terms(u.text)), "")
        elif not topic or len(said) > _LONGEST:
            before, topic = said, _topic(said[-_LONGEST:]) or topic
        else:
            before, topic = _resolved(said, before, topic, answer)
    return before


def _resolved(said: str, before: str, topic: str, answer: str) -> tuple[str, str]:
    """The question, and the topic from here on."""
    if not set(terms(said)) - _ASKING:
        asked = re.match(WH, said, re.I)
        whole = (
            f"{asked.group()} {answer.rstrip('.')}"
            if asked and answer
            else f"{said.rstrip('.?!')} about {topic}"
        )
        return f"{whole}?", topic
    if pronoun := next((found for found in _PRONOUN.finditer(said) if _points_back(found)), None):
        named = f"{topic}'s" if pronoun["owner"] else topic
        return said[: pronoun.start()] + named + said[pronoun.end() :], topic
    if (fragment := _ELLIPSIS.fullmatch(said.strip())) and len(before) <= _LONGEST:
        merged = _merged(before.rstrip("?.! "), fragment[1])
        return merged, _topic(merged) or topic
    return said, _topic(said) or topic


def _points_back(pronoun: re.Match[str]) -> bool:
    """Not "that" before its noun, nor a pronoun after enough words to have its noun among them."""
    has_its_noun = pronoun["next"] and pronoun["next"].lower() not in FUNCTION_WORDS
    earlier = set(terms(pronoun.string[: pronoun.start()])) - _ASKING
    return not has_its_noun and len(earlier) < 2


def _merged(before: str, fragment: str) -> str:
    """The fragment takes the place of the phrase that begins or ends as it does."""
    words = fragment.split()
    if words[0].lower() in FUNCTION_WORDS - {"the", "a", "an", "my"}:
        head, found, _ = before.rpartition(f" {words[0].lower()} ")
        return f"{head if found else before} {fragment}?"
    for phrase in _phrases(before):
        if (end := f" {phrase.lower()} ".find(f" {words[-1].lower()} ")) >= 0:
            replaced = phrase[: end + len(words[-1])]
            return f"{before.replace(replaced, ' '.join(_phrases(fragment)), 1)}?"
    return f"{before} for {fragment}?"


def _topic(question: str) -> str:
    """Its longest run of content words, if possible one with a name in it."""

    def rank(phrase: str) -> tuple[bool, int]:
        return not question.startswith(phrase) and phrase != phrase.lower(), len(phrase.split())

    best = max(reversed(_phrases(question)), key=rank, default="")
    return f"the {best}" if best and f"the {best}" in question else best


def _phrases(text: str) -> list[str]:
    def is_content(word: str) -> bool:
        return bool(set(terms(word)) - _ASKING)

    clauses = (_WORD.findall(clause) for clause in re.split(r"[,;:?!]|\. ", text))
    return [
        " ".join(run) for words in clauses for content, run in groupby(words, is_content) if content
    ]
