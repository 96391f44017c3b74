"""JSON of any size, with only one row of it in memory at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, TextIO

from ragtriage.samples.reading import limits
from ragtriage.samples.reading.text_files import UNDECODED

_PIECE = 1 << 20  # characters
_LONGEST_ROW = 8 * limits.ROW_CHARACTERS  # as written, where one character may take six
_NEXT = re.compile(r"[^\s\ufeff]")
_LAID_OUT = re.compile(r"\[\s*\{|\{[ \t]*\r?\n")
_DECODER = json.JSONDecoder()


class NotJson(ValueError):
    def __init__(self, why: str, line: int) -> None:
        super().__init__(why)
        self.line = line


class TooLong(NotJson):
    pass


class JsonStream:
    """`is_spoiled` says whether the value that was read last had a byte of another encoding."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at = file, "", 0
        self._line, self._counted = 1, 0
        self.is_spoiled = self.was_ever_spoiled = False

    @property
    def line(self) -> int:
        """That of the next value."""
        self.peek()
        return self._line_of_here()

    def peek(self) -> str:
        """The next character that is no space. It is empty at the end."""
        while not (found := _NEXT.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def value(self, longest: int = _LONGEST_ROW) -> Any:
        """After an error, the stream is where it was."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 20
                if is_cut and len(self._text) - self._at > longest:
                    raise TooLong(limits.ROW_TOO_LONG, self.line) from None
                if not (is_cut and self._read_more()):
                    line = self.line + self._text.count("\n", self._at, error.pos)
                    raise NotJson(f"it is not valid JSON ({error.msg})", line) from None
            except RecursionError:
                raise NotJson(limits.TOO_DEEP, self.line) from None
            except ValueError:
                raise NotJson("a number is too long", self.line) from None
            else:
                # A number may go on in the next piece.
                if end < len(self._text) - 20 or not self._read_more():
                    self.is_spoiled = bool(UNDECODED.search(self._text, self._at, end))
                    self.was_ever_spoiled |= self.is_spoiled
                    self._at = end
                    return value

    def is_on_one_line(self) -> bool:
        """Whether the next value begins as a line of JSONL does, and not as a laid-out file."""
        self.peek()
        return not _LAID_OUT.match(self._text, self._at)

    def skip_a_broken_value(self) -> None:
        """To the next line, or if the value is laid out, to the next line that opens an object."""
        mark = "\n" if self.is_on_one_line() else "\n{"
        while (found := self._text.find(mark, self._at)) < 0:
            self._at = max(self._at, len(self._text) - 1)
            if not self._read_more():
                self._at = len(self._text)
                return
        self._at = found + 1

    def outline(self, most: int | None, depth: int = 0) -> Any:
        """The next value. If it is long, its lists are cut to their first `most` entries."""
        if self.peek() not in ("[", "{"):
            return self.value()
        try:
            return self.value(_PIECE)
        except TooLong:
            if depth > limits.NESTING:
                raise NotJson(limits.TOO_DEEP, self.line) from None
        if self.peek() == "{":
            return {key: self.outline(most, depth + 1) for key in self._keys()}
        entries = (self.outline(most, depth + 1) for _ in self._entries())
        first = list(islice(entries, most))
        for _ in entries:
            pass
        return first

    def rows_under(self, path: Sequence[str]) -> Iterator[Any]:
        """The entries of the list that these keys lead to, through any lists on the way."""
        if self.peek() == "[":
            for _ in self._entries():
                yield from self.rows_under(path) if path else [self.value()]
        elif self.peek() == "{" and path:
            for key in self._keys():
                if key == path[0]:
                    yield from self.rows_under(path[1:])
                else:
                    self.outline(0)
        else:
            self.outline(0)

    def _keys(self) -> Iterator[str]:
        """After each, the stream is at its value, which the caller must read."""
        for _ in self._entries():
            key = self.value()
            self._take(":")
            yield str(key)

    def _entries(self) -> Iterator[None]:
        closing = "]" if self._take("[{") == "[" else "}"
        if self.peek() == closing:
            self._take(closing)
            return
        yield
        while self._take(f",{closing}") == ",":
            yield

    def _take(self, expected: str) -> str:
        if not (found := self.peek()) or found not in expected:
            raise NotJson(f"it is not valid JSON (Expecting {expected[0]!r})", self.line)
        self._at += 1
        return found

    def _line_of_here(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _read_more(self) -> bool:
        """As much again as is waiting, so that a long value is tried only a few times."""
        if not (more := self._file.read(max(_PIECE, len(self._text) - self._at))):
            return False
        self._line_of_here()
        self._text, self._at, self._counted = self._text[self._at :] + more, 0, 0
        return True
