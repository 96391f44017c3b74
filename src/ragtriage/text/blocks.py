"""The blocks of a Markdown text, each with its place in that text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from ragtriage.text.spans import Span, has_words

BlockKind = Literal["paragraph", "heading", "header", "row", "code"]
_BULLET = re.compile(r"^([ \t]*)[•‣◦▪](?=[ \t])", re.M)
_PLAIN_LINE = re.compile(r"[^\W\d_][^\n\r\0]*")
_QUOTE_MARKS = re.compile(r"[ \t>]*")
_CODE_SIGNS = re.compile(r"[=;{}]|\w[(\[]|\s--?[a-z]")
_MOST_DIGITS = 2  # "1962. It opened" begins with a year, unless an item came before it


@dataclass(frozen=True)
class Item:
    """An item of a list. `mark` is its number, or "-". Items of one list share `list_start`."""

    mark: str
    list_start: int


@dataclass(frozen=True)
class Block:
    """`items` are the list items around it, the innermost last. `footnote` is its footnote's label.

    A row that is not in Markdown comes with its `cells`, each a header and a value.
    """

    kind: BlockKind
    span: Span
    items: tuple[Item, ...] = ()
    footnote: str | None = None
    cells: tuple[tuple[str, str], ...] | None = None


def blocks(text: Span) -> list[Block]:
    """Every line that has a word is in a block. Only Markdown's own marks are left out."""
    if _PLAIN_LINE.fullmatch(text.text):  # most answers and chunks, and the parser is slow
        return [Block("paragraph", text.part(0, len(text.text)))]
    lines = _Lines(text)
    found = list(_leaves(_parser().parse(lines.source), lines))
    found += [Block("paragraph", lines.span(n, n + 1)) for n in lines.unread()]
    return sorted(
        (one for one in found if has_words(one.span.text)), key=lambda one: one.span.start
    )


@cache
def _parser() -> MarkdownIt:
    """Extracted text is often indented, and a link definition would hide its line from the judge."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    return parser.disable(["code", "reference", "inline", "text_join"])


class _Lines:
    """The parser tells lines, not places. `source` is the text as it sees it, and just as long."""

    def __init__(self, text: Span) -> None:
        self._text = text
        source = text.text.replace("\r\n", " \n").replace("\r", "\n").replace("\0", " ")
        self.source = _BULLET.sub(r"\1-", source)
        self._lines = self.source.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._read: set[int] = set()

    def span(self, first: int, end: int, opening: str | None = None) -> Span:
        """Of those lines, from the last place in the first where `opening` stands."""
        line = self._lines[first] if first < end else ""
        indent = len(_QUOTE_MARKS.findall(line)[0]) if opening is None else line.rfind(opening)
        self.skip(first, end)
        return self._text.part(self._starts[first] + max(indent, 0), self._starts[max(first, end)])

    def skip(self, first: int, end: int) -> None:
        self._read.update(range(first, end))

    def unread(self) -> list[int]:
        """Such as a number with nothing after it, or what is nested too deep for the parser."""
        return [n for n, line in enumerate(self._lines) if line and n not in self._read]

    def are_indented(self, first: int, end: int) -> bool:
        return all(line.startswith(("    ", "\t")) for line in self._lines[first:end])


def _leaves(tokens: list[Token], lines: _Lines) -> Iterator[Block]:
    items: list[Item] = []
    lists: list[int] = []
    footnote = None
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        first, end = token.map or (0, 0)
        block = None
        if token.type.endswith("list_open"):
            lists.append(first)
        elif token.type.endswith("list_close"):
            lists.pop()
        elif token.type == "list_item_open":
            items.append(Item(token.info or "-", lists[-1]))
        elif token.type == "list_item_close":
            items.pop()
        elif token.type.startswith("footnote_reference"):
            footnote = token.meta.get("label")
        elif token.type == "tr_open":
            is_header = before is not None and before.type == "thead_open"
            block = Block("header" if is_header else "row", lines.span(first, end))
        elif token.type == "fence":
            lines.skip(first, end)
            block = Block("code", lines.span(first + 1, first + 1 + _line_count(token.content)))
        elif token.type in ("paragraph_open", "heading_open") and after is not None:
            if items and len(items[-1].mark) > _MOST_DIGITS and first == lists[-1]:
                yield Block("paragraph", lines.span(first, end))
            else:
                block = _prose(token, after, lines, bool(items))
        if block:
            yield replace(block, items=tuple(items), footnote=footnote)


def _prose(opening: Token, content: Token, lines: _Lines, in_list: bool) -> Block:
    first, end = content.map or (0, 0)
    span = lines.span(first, end, content.content.partition("\n")[0].strip())
    if opening.type == "heading_open":
        return Block("heading", span)
    is_code = _CODE_SIGNS.search(span.text) and span.text[-1] not in ".!?"
    return Block(
        "code" if is_code and not in_list and lines.are_indented(first, end) else "paragraph", span
    )


def _line_count(content: str) -> int:
    return content.count("\n") + (not content.endswith("\n") and bool(content))
