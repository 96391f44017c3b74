"""A unit as the plain sentence that the local models read."""

from __future__ import annotations

import re

from ragtriage.text.markup import unmarked
from ragtriage.text.spans import Span
from ragtriage.text.units import Unit

_LONGEST_LEAD = 120
_LONGEST_FRAGMENT = 6  # words
_NAME_BREAK = re.compile(r"\[\d+\]|[._]|(?<=[a-z])(?=[A-Z][a-z])")
# An answer says of "you" what the user said of "I".
_AS_TOLD_BACK = {
    **dict.fromkeys(("i am", "i'm", "i’m"), "you are"),
    "i was": "you were",
    **dict.fromkeys(("i", "me", "we"), "you"),
    **dict.fromkeys(("my", "our"), "your"),
}
_FIRST_PERSON = re.compile(rf"\b(?:{'|'.join(_AS_TOLD_BACK)})\b", re.I)


def own_words(unit: Unit) -> str:
    """Without its lead-in. A path such as shop.openingHours becomes words."""
    if unit.kind == "code":
        return unit.said
    if unit.kind == "field":
        [(path, value)] = unit.cells
        return f"{' '.join(_NAME_BREAK.sub(' ', path).split())}: {value}".lstrip(": ")
    text = unmarked(unit.said)
    return (
        text
        if unit.turn is None
        else _FIRST_PERSON.sub(lambda i: _AS_TOLD_BACK[i[0].lower()], text)
    )


def leans_on_its_lead(unit: Unit) -> bool:
    """A list item of a few words says nothing until its lead-in says what it is an item of."""
    is_fragment = not unit.ends_a_sentence and len(unit.said.split()) <= _LONGEST_FRAGMENT
    return unit.lead is not None and bool(unit.mark) and is_fragment


def subject_of(unit: Unit) -> list[Unit]:
    """The heading and the lead-in that a row, a field or a short list item needs before it."""
    if not (unit.kind in ("row", "field") or leans_on_its_lead(unit)):
        return []
    return list(dict.fromkeys(filter(None, (unit.heading, unit.lead))))


def reading(span: Span) -> str:
    if not isinstance(span, Unit):
        return span.text
    subject = (own_words(one)[-_LONGEST_LEAD:].rstrip(":.") for one in subject_of(span))
    text = ": ".join([*subject, own_words(span)])
    return f"{text.rstrip('.')}." if span.kind in ("row", "field") else text
