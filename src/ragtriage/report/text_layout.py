"""Where a text's tables, lists and code are, so that the page can draw them around its spans."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ragtriage.text.blocks import Block, Item, blocks
from ragtriage.text.spans import Span
from ragtriage.text.thinking import thoughts, without_thoughts

# A part is its kind, its start, its end, and then a mark for each list item around it. The mark is
# the item's number or "-" in the item's first part, and empty in its later ones.
Part = tuple[str, int, int, *tuple[str, ...]]

_OPENS_A_BLOCK = re.compile(
    r"\n[ \t>]*+(?:(?:[-*+•‣◦▪]|\d\d?[.)]|#{1,6})[ \t]|```|~~~|\|? ?:?-++:? ?\|)"
)
_OPENS_A_RECORD = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_ONLY_MARKS = re.compile(r"(?:[\s>#*+=_|:•‣◦▪-]|\d++[.)])*+(?:[`~]{3,}+ ?[\w+#-]*\s*)?")
_LINE = re.compile(r"\S[^\n]*")


def layout_of(text: str) -> list[Part]:
    """Empty for plain paragraphs, which are not worth the time or the room."""
    if _OPENS_A_RECORD.match(text) and text.rstrip().endswith(("}", "]")):
        return [("code", 0, len(text))]
    return list(_parts(text)) if _OPENS_A_BLOCK.search(f"\n{text}") else []


def layout_of_answer(answer: str) -> list[Part]:
    thinking: list[Part] = [("thought", start, end) for start, end in thoughts(answer)]
    if not thinking:
        return layout_of(answer)
    return sorted([*thinking, *_parts(without_thoughts(answer))], key=lambda part: part[1])


def _parts(text: str) -> Iterator[Part]:
    at = 0
    earlier: Sequence[Item] = ()
    for block in blocks(Span(0, len(text), text)):
        start = _start_of(block, text)
        yield from _left_out(text, at, start)
        marks = ("" if any(item is one for one in earlier) else item.mark for item in block.items)
        yield (block.kind, start, block.span.end, *marks)
        at, earlier = block.span.end, block.items
    yield from _left_out(text, at, len(text))


def _start_of(block: Block, text: str) -> int:
    """The first line keeps its indent and its quotation marks, as the later ones do."""
    start = block.span.start
    line = text.rfind("\n", 0, start) + 1
    is_bare = block.kind in ("code", "paragraph") and not text[line:start].strip(" \t>")
    return line if is_bare else start


def _left_out(text: str, start: int, end: int) -> Iterator[Part]:
    """A judge has no use for a line without a word, such as a row of ticks. A reader has."""
    for line in _LINE.finditer(text, start, end):
        if not _ONLY_MARKS.fullmatch(line[0]):
            yield ("row" if line[0].startswith("|") else "paragraph", *line.span())
