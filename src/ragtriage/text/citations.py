"""Citation marks, and the chunks that they point to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from ragtriage.text.markup import CODE
from ragtriage.text.spans import Span

BRACKETS = "[［【(（"
_NOUN = r"(?:source|passage|document|doc|chunk|context|ref(?:erence)?|citation|cite)s?"
_LABEL = re.compile(
    rf"(?:(?:see|from|per|in|as \w+ in|according to)\s+)?(?:{_NOUN}[\s:#_-]*)?", re.I
)
_BRACKETED = (
    r"\[\[(?P<doubled>[^\[\]\n]{1,200})\]\](?:\([^()\s]{1,500}\))?"
    r"|\[(?P<square>[^\[\]\n]{1,200})\](?:\((?P<target>[^()\s]{1,500})\))?"
    r"|【(?P<wide>[^】\n]{1,200})】|[(（](?P<round>[^()\[\]（）\n]{1,200})[)）]"
)
_IN_PROSE = (
    rf"\b(?:(?:according to|see|per) |(?=(?:source|passage) \d+ [a-z]))"
    rf"(?P<prose>{_NOUN} \d{{1,3}})\b"
)
_BARE = r"(?<![\w/.-])(?P<bare>[\w-]{1,80}(?:[./#:][\w/-]{1,80}){1,8})"
_CANDIDATE = re.compile(f"{_BRACKETED}|{_IN_PROSE}|{_BARE}", re.I)
# Every mark has one of the first signs. One that names a chunk may have one of the second instead.
_SIGNS = re.compile(r"[\[［【^]|source|passage|doc|chunk|context|ref|cit")
_SIGNS_OF_A_NAME = re.compile(r"[(（`]|[\w-][./#:][\w/-]")
_NUMBERS = re.compile(r"(\d{1,3})(?:\s*[-–]\s*(\d{1,3}))?(?:†.*)?")
LOCATOR = re.compile(
    r",? (?:pp?\.|§|(?:page|section|chapter|line|paragraph|slide)s? ) ?[\d.–-]*\d", re.I
)
_SEPARATOR = re.compile(r"\s*(?:[,;，、&]|\band\b)\s*")
_OTHER_BRACKETS = {"［": "[", "］": "]", "\\[": " [", "\\]": "] "}
_FILE = re.compile(r"[\w ./-]+\.(?:md|mdx|rst|txt|pdf|html?|docx?|pptx?|xlsx?|csv)(?:#\S*)?", re.I)
# A name such as x, my_list or sys.argv, before a bracket, is indexed and not cited.
_INDEXED = re.compile(
    r"(?:(?<![\w'’])(?<!\d )[a-z]|(?<![\w.])[a-z]\w*[_.][a-z][\w.]*|\w\(\))(?:\[\d+\])*$"
)
_MOST_IN_A_RANGE = 20


@dataclass(frozen=True)
class Mark:
    """One citation. "[1, 2]" is two, with one span. It points nowhere if it has no `chunks`."""

    span: Span
    label: str
    chunks: tuple[int, ...]


class Names:
    """What an answer may call its chunks: their places from 1, their ids and their file names."""

    def __init__(self, count: int, ids: Sequence[str] = ()) -> None:
        self._count = count
        self._chunks: dict[str, list[int]] = defaultdict(list)
        for index, id in enumerate(ids):
            document = id.partition("#")[0]
            file = PurePosixPath(document.replace("\\", "/"))
            stem = file.stem if _FILE.fullmatch(file.name) else file.name
            for name in dict.fromkeys(name.lower() for name in (id, document, file.name, stem)):
                self._chunks[name].append(index)
        self._ids = tuple(ids)
        self._shapes = {_shape(id) for id in ids if not id.isdigit()}
        self._lengths = {len(id) for id in ids if id.isdigit()}
        self.numbers_are_ids = False
        self.defined: Mapping[str, tuple[int, ...]] = {}

    def may_be_in(self, text: str) -> bool:
        """A quick look, which spares most sentences the search for marks."""
        return bool(_SIGNS.search(text.casefold()) or (self._ids and _SIGNS_OF_A_NAME.search(text)))

    def named(self, label: str) -> tuple[int, ...]:
        if not self._ids:
            return ()
        document = label.lower().partition("#")[0]
        found = self._chunks.get(label.lower()) or self._chunks.get(document)
        if not found and _FILE.fullmatch(file := PurePosixPath(document).name):
            found = self._chunks.get(file)
        return tuple(found or ())

    def chunks(self, label: str) -> tuple[int, ...]:
        if label in self.defined:
            return self.defined[label]
        if label.isdecimal() and not self.numbers_are_ids:
            return (int(label) - 1,) if self.is_place(label) else ()
        return self.named(label)

    def is_place(self, label: str) -> bool:
        return 1 <= int(label) <= self._count

    def is_spelled_so(self, word: str) -> bool:
        """The button [Retry] is not the page retry.md."""
        return any(word in id for id in self._ids)

    def looks_like_one(self, label: str) -> bool:
        if label.isdecimal():
            return len(label) in self._lengths
        return bool(_FILE.fullmatch(label)) or _shape(label) in self._shapes

    def looks_like_ours(self, label: str) -> bool:
        """Whether it is a file of the same type as a chunk's, or an id of the same form."""
        suffixes = {PurePosixPath(id.partition("#")[0]).suffix for id in self._ids} - {""}
        return PurePosixPath(label).suffix in suffixes or _shape(label) in self._shapes

    def could_be_cited(self, numbers: Sequence[int]) -> bool:
        """A shape such as [3, 224, 224], a pair of ports and the index [0] are no citations."""
        if all(self.named(str(number)) for number in numbers):
            return True
        is_far_off = len(numbers) > 1 and max(numbers) > self._count + _MOST_IN_A_RANGE
        return not (0 in numbers or is_far_off or len(set(numbers)) < len(numbers))


def marks_in(text: Span, names: Names) -> Iterator[Mark]:
    """Nothing between backticks is a mark, unless it is just the name of a chunk."""

    def hidden(code: re.Match[str]) -> str:
        is_a_name = _FILE.fullmatch(name := code.group().strip("`")) and names.named(name)
        return code.group().replace("`", " ") if is_a_name else " " * len(code.group())

    if not names.may_be_in(text.text):
        return
    bare = CODE.sub(hidden, text.text)
    for other, usual in _OTHER_BRACKETS.items():
        bare = bare.replace(other, usual)
    for found in _CANDIDATE.finditer(bare):
        span = text.part(*found.span("prose" if found["prose"] else 0))
        for label in dict.fromkeys(_labels(found, names)):
            yield Mark(span, label, names.chunks(label))


def stands_apart(mark: Span) -> bool:
    """Whether it is in brackets. A bare name, or a link in several words, is part of its sentence."""
    is_a_worded_link = "](" in mark.text and " " in mark.text.partition("](")[0]
    return mark.text[0] in BRACKETS and not is_a_worded_link


def without_marks(text: str, names: Names) -> str:
    """Without the marks that stand apart."""
    spans = dict.fromkeys(mark.span for mark in marks_in(Span(0, len(text), text), names))
    for span in reversed(spans):
        if stands_apart(span):
            text = text[: span.start].rstrip() + text[span.end :]
    return text


def _labels(found: re.Match[str], names: Names) -> list[str]:
    if name := found["bare"]:
        return [name] if names.named(name) and not name.replace(".", "").isdigit() else []
    if found["target"] and names.named(found["target"]):
        return [found["target"]]
    inside = next(filter(None, found.group("doubled", "square", "wide", "round", "prose")))
    inside = LOCATOR.sub("", inside).strip()
    if names.named(file := inside.partition("†")[2]):
        return [file]
    before = found.string[max(0, found.start() - 60) : found.start()]
    if found["square"] and inside[:1] != "^" and _INDEXED.search(before):
        return []
    if inside.startswith("^"):
        return [inside[1:]]
    is_bracketed = not found["round"]
    if names.named(inside) and not inside.isdecimal():
        is_a_word = inside.isalpha() and not (is_bracketed and names.is_spelled_so(inside))
        return [] if is_a_word else [inside]
    opening = _LABEL.findall(inside)[0]
    is_announced = re.search(r"(?:source|citation)s?:", opening, re.I) is not None
    parts = [_labels_of(part, names, is_bracketed, opening) for part in _SEPARATOR.split(inside)]
    labels = [label for part in parts for label in part]
    if not all(parts):
        return [inside[len(opening) :]] if is_announced else []
    numbers = [int(label) for label in labels if label.isdecimal()]
    if not opening and not names.could_be_cited(numbers):
        return []
    return [] if found["target"] and not labels[0].isdecimal() else labels


def _labels_of(part: str, names: Names, is_bracketed: bool, opening: str) -> list[str]:
    """Empty if this part of a bracket is no citation. In round brackets a number needs its noun."""
    if not part.isdecimal() and (names.named(part) or _shape(part) != part.lower()):
        if names.named(part) and (is_bracketed or opening or not part.isalpha()):
            return [part]
        if names.looks_like_one(part) and is_bracketed:
            return [part]
    label = part[len(_LABEL.findall(part)[0]) :]
    if numbers := _NUMBERS.fullmatch(label):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        is_cited = is_bracketed or bool(re.search(_NOUN, opening, re.I))
        fits = 0 <= last - first < _MOST_IN_A_RANGE
        return [str(number) for number in range(first, last + 1)] if is_cited and fits else []
    if is_bracketed or re.search(_NOUN, opening, re.I):
        return [label] if names.named(label) or names.looks_like_one(label) else []
    return [label] if opening and (names.named(label) or names.looks_like_ours(label)) else []


def _shape(name: str) -> str:
    return re.sub(r"\d+", "0", name.lower())
