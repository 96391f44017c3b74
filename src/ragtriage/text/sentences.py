"""Cutting prose into sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from ragtriage.text.markup import CODE, EMPHASIS, LINK_TARGET, blanked
from ragtriage.text.spans import Span, has_words, pieces
from ragtriage.text.words import FUNCTION_WORDS

_SIGN_OF_MARKUP = re.compile(r"[`*_~(\[【<]")  # each of the marks that are hidden has one
# A citation after a full stop belongs to the sentence before it.
_TRAILING_MARKS = re.compile(
    r"(?<=[.!?。！？])(?:[ \"”)]{0,8}"
    r"(?:\[[^\[\]\n]{1,80}\]|【[^】\n]{1,80}】|<sup>[^<>\n]{1,80}</sup>"
    r"|\((?:\w+:? ){0,2}(?:\d+(?:(?:,| and) \d+)*|[\w./-]+\.\w+|[\w/-]*\d)\))"
    r"(?![ ]*[a-z]))+"
)
# But where a paragraph opens with a citation, its other sentences may too.
_OPENING_MARK = re.compile(r"(?:^|(?<=[.!?] ))\[\d{1,3}\](?= [A-Z])")
# The splitter takes every "no." for "number", and passes over some Chinese full stops.
_MISSED_END = re.compile(r"\b[Nn]o\. (?=[A-Z][a-z ])|[。！？]+[」』”）]*")
# It also takes every single capital for an initial.
_LETTER_END = re.compile(
    r"(?P<before>[°º] ?|\d ?|(?<=[a-z])/|\b\w{1,20} )[A-Z]\. +(?=(?P<next>[A-Z]\w*)(?!\w|\.))"
)
_NAMED_BY_LETTERS = frozenset(
    "vitamin vitamins hepatitis plan type grade class group option appendix annex part section "
    "schedule series phase zone gate block building drive degree degrees".split()
)
_MEASURE_END = re.compile(
    r"(?:[\d¼½¾] ?|\b)(?:lbs?|oz|tsps?|tbsps?|tbs|qts?|gal|ft|sq|hrs?|mins?|secs?|approx|pkg)\.\s+$",
    re.I,
)
# German writes nouns with a capital, so "im 19. Jahrhundert" looks like two sentences.
_ORDINAL = re.compile(r"(?<![\w.,:])\d{1,3}\.$")
_FIRST_WORD = re.compile(r"\w*")


def sentences(prose: Span, longest: int, language: str) -> Iterator[Span]:
    """Each sentence that has a letter or a digit. One of over `longest` characters comes in pieces."""
    # The splitter's time grows faster than its input, so it gets a page at a time.
    for page in pieces(prose, 8000):
        for start, end in pairwise([*_starts(page.text, language), len(page.text)]):
            if has_words((sentence := page.part(start, end)).text):
                yield from pieces(sentence, longest)


def _starts(text: str, language: str) -> list[int]:
    """Markup is hidden from the splitter, so the same words are cut at the same places."""
    bare = text.replace("\n", " ")
    if _SIGN_OF_MARKUP.search(bare):
        bare = blanked(EMPHASIS, blanked(LINK_TARGET, blanked(CODE, bare, "X")))
        marks_lead = _OPENING_MARK.match(bare)
        bare = blanked(_OPENING_MARK, bare, "X") if marks_lead else blanked(_TRAILING_MARKS, bare)
    ends = _ends(bare, "en")
    ends |= {found.end() for found in _MISSED_END.finditer(bare)}
    ends |= {found.end() for found in _LETTER_END.finditer(bare) if _ends_at_letter(found)}
    if language != "en":
        own = _ends(bare, language)
        ends = {end for end in ends if not _is_inside_a_sentence(bare, end, own, language)}
    starts = {0}
    for end in ends:
        start = len(bare) - len(bare[end:].lstrip())
        if start < len(bare) and not _is_abbreviation(
            bare[max(0, start - 16) : start], bare[start:]
        ):
            while (
                start > end - 3 and start > 0 and text[start - 1] in "*_~" and _opens(text, start)
            ):
                start -= 1
            starts.add(start)
    return sorted(starts)


def _ends(text: str, language: str) -> set[int]:
    return {found["end_index"] for found in sentencex.get_sentence_boundaries(language, text)}


def _is_inside_a_sentence(text: str, end: int, own_ends: set[int], language: str) -> bool:
    """Whether a full stop may belong to a foreign abbreviation or ordinal. Two sentences read as one
    do less harm than half a sentence, so it ends one only if nothing speaks against that."""
    before, after = text[max(end - 8, 0) : end].rstrip(), text[end : end + 1]
    if not before.endswith("."):
        return False
    is_an_ordinal = language == "de" and _ORDINAL.search(before) is not None
    has_another_stop = "।" in text  # Hindi's
    return (
        end not in own_ends
        or after.islower()
        or after.isdigit()
        or is_an_ordinal
        or has_another_stop
    )


def _opens(text: str, start: int) -> bool:
    """Whether the marks just before this place open an emphasis, and do not close one."""
    return text[:start].rstrip("*_~")[-1:].isspace()


def _ends_at_letter(found: re.Match[str]) -> bool:
    before = found["before"].strip().lower()
    is_label = before in _NAMED_BY_LETTERS or before in "°º/" or before.isdigit()
    return is_label or found["next"].lower() in FUNCTION_WORDS


def _is_abbreviation(before: str, after: str) -> bool:
    """After "2 tsp.", only a word such as "The" or "It" shows that a sentence has begun."""
    word = _FIRST_WORD.findall(after[:20])[0]
    begins = word[:1].isupper() and word.lower() in FUNCTION_WORDS
    return not begins and _MEASURE_END.search(before) is not None
