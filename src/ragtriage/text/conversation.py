"""The turns before a question."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ragtriage.text.units import Unit, units, without_headers

_SPEAKER = re.compile(
    r"^[ \t*|#<\[]{0,6}(?:(?P<user>human|user|customer)|ai|assistant|bot|chatbot|agent)"
    r"[*|>\]]{0,3} ?[:：]\*{0,2}",
    re.I | re.M,
)


class Turn(NamedTuple):
    """`role` is "user" or "assistant"."""

    role: str
    content: str


def transcript(text: str) -> tuple[Turn, ...]:
    """The turns of a text that writes out a conversation and ends with the user. Else none."""
    speakers = list(_SPEAKER.finditer(text))
    title = text[: speakers[0].start()].strip() if speakers else ""
    if len(speakers) < 2 or "\n" in title or title[-1:] not in ("", ":"):
        return ()
    ends = [*(speaker.start() for speaker in speakers[1:]), len(text)]
    turns = [
        Turn("user" if speaker["user"] else "assistant", content)
        for speaker, end in zip(speakers, ends, strict=True)
        if (content := text[speaker.end() : end].strip())
    ]
    has_both = len({turn.role for turn in turns}) == 2
    return tuple(turns) if has_both and turns[-1].role == "user" else ()


def said_by_the_user(history: Sequence[Turn], longest: int) -> list[Unit]:
    return [
        replace(unit, turn=index)
        for index, turn in enumerate(history)
        if turn.role == "user"
        for unit in without_headers(units(turn.content, None, longest))
    ]
