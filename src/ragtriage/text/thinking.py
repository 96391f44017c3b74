"""What a model thought aloud in its answer. It is shown, and never judged."""

from __future__ import annotations

import re

from ragtriage.text.markup import CODE

_FENCED = r"^ {0,3}(?P<fence>`{3,}|~{3,})[^\n`]*\n(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)"
_TAG = r"<(?P<closes>/?)(?P<name>think|thinking|reasoning)>"
_TAG_OR_CODE = re.compile(f"{CODE.pattern}|{_FENCED}|{_TAG}", re.I | re.M)
_AFTER_A_WORD = re.compile(r"(?<=\w )")


def thoughts(answer: str) -> list[tuple[int, int]]:
    """Each start and end. A tag in code, or a lone one in a sentence, is only mentioned.

    Some servers drop the opening tag, and a reply that ran out of tokens has no closing one.
    """
    found: list[tuple[int, int]] = []
    at = 0
    while "<" in answer and (tag := _TAG_OR_CODE.search(answer, at)):
        at = tag.end()
        if tag["closes"] and not found and not _AFTER_A_WORD.match(answer, tag.start()):
            found.append((0, at))
        elif tag["closes"] == "":
            if closing := re.compile(f"</{tag['name']}>", re.I).search(answer, at):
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
