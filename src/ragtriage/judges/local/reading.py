"""A unit as the plain sentence that the local models read."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence

from ragtriage.text.markup import CODE, unmarked
from ragtriage.text.spans import Span
from ragtriage.text.units import Unit
from ragtriage.text.words import word_count

_LONGEST_LEAD = 120
_LONGEST_FRAGMENT = 6  # words
_NAME_BREAK = re.compile(r"\[\d+\]|[._]|(?<=[a-z])(?=[A-Z][a-z])")
_DENSE = re.compile(r"\S{200,}|[^A-Za-z \u00c0-\u097f]")
_FOREIGN = re.compile(r"[\u00c0-\u097f]")
_LOOSE_PUNCTUATION = re.compile(r" (?=[,.;:)?!%](?: |$)|'s\b|n't)|(?<=[($]) ")
# A cell that holds only such a mark, which means nothing to the models.
_TICK, _CROSS, _DASH = (
    re.compile(f"(?<=: )[{marks}]\ufe0f?(?=;|$)") for marks in ("✓✔✅☑", "✗✘❌✖", "-–—")
)
# Only tags that lay text out, so that a placeholder such as <host> stays.
_HTML_TAG = (
    r"</?(?:p|br|li|[uo]l|div|span|strong|em|[abi]|code|h[1-6]|caption)(?: [\w-]+=[^<>]*)? ?/?>"
)
_IN_HTML = re.compile(r"^<|</|&#?\w{2,8};")
_CODE_OR_HTML = re.compile(rf"{CODE.pattern}|(?P<tag>{_HTML_TAG})|&#?\w{{2,8}};")
# An answer says of "you" what the user said of "I".
_AS_TOLD_BACK = {
    **dict.fromkeys(("i am", "i'm", "i’m", "im"), "you are"),
    "ive": "you have",
    "i was": "you were",
    **dict.fromkeys(("i", "me", "we"), "you"),
    **dict.fromkeys(("my", "our"), "your"),
}
# Unless case is ignored for ASCII alone, the Turkish ı and İ match an i.
_FIRST_PERSON = re.compile(rf"\b(?a:{'|'.join(_AS_TOLD_BACK)})\b", re.I)


def own_words(unit: Unit) -> str:
    """Without its lead-in. A path such as shop.openingHours becomes words."""
    if unit.kind == "code":
        return unit.said
    if unit.kind == "field":
        [(path, value)] = unit.cells
        return f"{' '.join(_NAME_BREAK.sub(' ', path).split())}: {value}".lstrip(": ")
    only_mentions_tags = unit.kind != "row" and not _IN_HTML.search(unit.said)
    text = unmarked(unit.said if only_mentions_tags else _without_html(unit.said))
    if unit.kind == "row":
        crossed = _DASH.sub("no", text) if _TICK.search(text) else text
        return _CROSS.sub("no", _TICK.sub("yes", crossed))
    return text if unit.turn is None else told_back(text)


def _without_html(text: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return found.group() if found[1] else " " if found["tag"] else html.unescape(found.group())

    return _CODE_OR_HTML.sub(plain, text)


def told_back(said: str) -> str:
    return _FIRST_PERSON.sub(lambda first: _AS_TOLD_BACK[first[0].lower()], said)


def leans_on_its_lead(unit: Unit) -> bool:
    """A list item of a few words says nothing until its lead-in says what it is an item of."""
    is_fragment = not unit.ends_a_sentence and word_count(unit.said) <= _LONGEST_FRAGMENT
    return unit.lead is not None and bool(unit.mark) and is_fragment


def subject_of(unit: Unit) -> list[Unit]:
    """The heading and the lead-in that a row, a field or a short list item needs before it."""
    if not (unit.kind in ("row", "field") or leans_on_its_lead(unit)):
        return []
    return list(dict.fromkeys(filter(None, (unit.heading, unit.lead))))


def with_subject(subject: Sequence[str], text: str) -> str:
    return ": ".join([*(one[-_LONGEST_LEAD:].rstrip(":.") for one in subject if one), text])


def _tidy(text: str) -> str:
    return _LOOSE_PUNCTUATION.sub("", " ".join(text.split()))


def reading(span: Span) -> str:
    if not isinstance(span, Unit):
        return _tidy(span.text)
    text = with_subject(list(map(own_words, subject_of(span))), own_words(span))
    is_fragment = span.kind in ("row", "field", "heading") or leans_on_its_lead(span)
    return _tidy(f"{text.rstrip('.')}." if is_fragment else text)


def cost(text: str) -> int:
    """In English letters, of which about four make a token. Digits, symbols and Chinese take more."""
    return (
        len(text) + 2 * sum(map(len, _DENSE.findall(text))) + len(_FOREIGN.findall(text)) // 2 + 1
    )
