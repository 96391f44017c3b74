"""A cell's value as chunks and their ids. A ValueError says what is wrong with it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ragtriage.samples.reading import cells

_TEXT_KEYS = ("page_content", "text", "content", "pagecontent", "document.content", "chunk_text")
_WRAPPER_KEYS = ("node", "document", "kwargs")
_DEEPEVALS = re.compile(r"deepeval_source=(?P<id>.*?),deepeval_context=(?P<text>.*)", re.S)
_RULE_OF_A_TABLE = re.compile(r"^[ \t]*\|?(?:[ \t]*:?-+:?[ \t]*\|)+(?:[ \t]*:?-+:?[ \t]*$)?", re.M)


def chunks(value: Any, piped: bool = False) -> tuple[tuple[str, ...], tuple[str, ...] | None]:
    """The chunks, and their ids if they are objects that all have one.

    `piped` is for DeepEval, whose text files join the chunks with "|".
    """
    value = cells.written_list(value)
    if isinstance(value, str) and piped:
        value = [part for part in _between_bars(cells.text(value)) if part.strip()]
    objects = list(map(_as_object, value if isinstance(value, list | tuple) else [value]))
    texts = tuple(map(_text_of, objects))
    ids = list(map(cells.id_of, objects))
    return texts, None if None in ids or not ids else tuple(map(cells.document_id, ids))


def _as_object(chunk: Any) -> dict[str, Any]:
    if isinstance(chunk := cells.plain(chunk), str) and (marked := _DEEPEVALS.fullmatch(chunk)):
        return {"text": marked["text"], "id": marked["id"].strip() or None}
    if not isinstance(chunk, Mapping):
        return {"text": chunk}
    found = cells.lowered(chunk)
    inner = next((found[key] for key in _WRAPPER_KEYS if isinstance(found.get(key), Mapping)), None)
    if inner is not None and not found.keys() & set(_TEXT_KEYS):
        return _as_object(inner)
    return {key.removeprefix("document."): value for key, value in found.items()}


def _text_of(chunk: dict[str, Any]) -> str:
    found = cells.first(chunk, _TEXT_KEYS, "a chunk")
    return _text_of(cells.lowered(found)) if isinstance(found, Mapping) else cells.text(found)


def _between_bars(text: str) -> Iterator[str]:
    """The bars of a Markdown table part no chunks."""
    of_tables, start = set(_bars_of_tables(text)), 0
    for bar in re.finditer(r"\|", text):
        if bar.start() not in of_tables or text.startswith("deepeval_source=", bar.end()):
            yield text[start : bar.start()]
            start = bar.end()
    yield text[start:]


def _bars_of_tables(text: str) -> Iterator[int]:
    """Each row has as many as the rule under the header. Any more begin or end a chunk."""
    for rule in _RULE_OF_A_TABLE.finditer(text):
        width, above = rule[0].count("|"), text.rfind("\n", 0, max(rule.start() - 1, 0)) + 1
        yield from _bars(text, above, rule.start())[-width:]
        start = rule.start()
        while True:
            end = text.find("\n", start) + 1 or len(text)
            if len(bars := _bars(text, start, end)) < width:
                break
            yield from bars[:width]
            if len(bars) > width or end == len(text):
                break
            start = end


def _bars(text: str, start: int, end: int) -> list[int]:
    return [start + bar.start() for bar in re.finditer(r"\|", text[start:end])]
