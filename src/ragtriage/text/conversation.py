"""The turns before a question."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ragtriage.text.units import Unit, units, without_headers

_SPEAKER = re.compile(
    r"^(?:[*|#<\[]{1,4} ?)?"
    r"(?:(?P<user>human|user|customer)|(?P<system>system)|ai|assistant|bot|chatbot|agent)"
    r"[*|>\]]{0,3} ?[:：]\*{0,2}",
    re.I | re.M,
)
_TITLE = re.compile(
    r"(?:\W*(?:\w+ )?(?:conversation|chat|history|transcript)(?: \w+){0,2}\W*)?", re.I
)


class Turn(NamedTuple):
    """`role` is "user" or "assistant"."""

    role: str
    content: str


def transcript(text: str) -> tuple[Turn, ...]:
    """The turns of a question that writes out a conversation and ends with the user. Else none."""
    turns = written_turns(text)
    return turns if turns and turns[-1].role == "user" else ()


def written_turns(text: str) -> tuple[Turn, ...]:
    """After an instruction, such as "Summarise this call:", a conversation is only quoted."""
    if ":" not in text and "：" not in text:
        return ()
    speakers = list(_SPEAKER.finditer(text))
    if len(speakers) < 2 or not _TITLE.fullmatch(text[: speakers[0].start()].strip()):
        return ()
    ends = [*(speaker.start() for speaker in speakers[1:]), len(text)]
    turns = [
        Turn("user" if speaker["user"] else "assistant", content)
        for speaker, end in zip(speakers, ends, strict=True)
        if not speaker["system"] and (content := text[speaker.end() : end].strip())
    ]
    return tuple(turns) if len({turn.role for turn in turns}) == 2 else ()


def said_by_the_user(history: Sequence[Turn], longest: int) -> list[Unit]:
    return [
        replace(unit, turn=index)
        for index, turn in enumerate(history)
        if turn.role == "user"
        for unit in without_headers(units(turn.content, None, longest))
    ]
