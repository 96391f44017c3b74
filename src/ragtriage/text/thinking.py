"""What a model thought aloud in its answer. It is shown, and never judged."""

from __future__ import annotations

import re

from ragtriage.text.markup import CODE

_FENCED = r"^ {0,3}(?P<fence>`{3,}|~{3,})[^\n`]*\n(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)"
_TAG = r"<(?P<closes>/?)(?:think|thinking|reasoning)>"
_TAG_OR_CODE = re.compile(f"{CODE.pattern}|{_FENCED}|{_TAG}", re.I | re.M)
_CLOSING = re.compile(r"</(?:think|thinking|reasoning)>", re.I)


def thoughts(answer: str) -> list[tuple[int, int]]:
    """Each start and end. A tag inside code is only mentioned.

    Some servers drop the opening tag, and a reply that ran out of tokens has no closing one.
    """
    found: list[tuple[int, int]] = []
    at = 0
    while "<" in answer and (tag := _TAG_OR_CODE.search(answer, at)):
        at = tag.end()
        if tag["closes"] and not found:
            found.append((0, at))
        elif tag["closes"] == "":
            if closing := _CLOSING.search(answer, at):
                found.append((tag.start(), at := closing.end()))
            else:
                return found if answer[: tag.start()].strip() else [(tag.start(), len(answer))]
    return found


def without_thoughts(answer: str) -> str:
    """Blank lines take their place, so a span of the result is a span of the answer."""
    kept, at = [], 0
    for start, end in thoughts(answer):
        kept += [answer[at:start], "\n" * (end - start)]
        at = end
    return "".join([*kept, answer[at:]])
