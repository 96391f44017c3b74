"""A cell's value as a field of a sample. A ValueError says what is wrong with it."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

from ragtriage.samples.reading.literals import literal

_ID_KEYS = ("id", "key", "doc_id", "document_id", "id_", "node_id")
_FILE_KEYS = ("source", "file_name", "filename")
_GRADE_KEYS = ("grade", "relevance")
_YES_OR_NO = {
    **dict.fromkeys(("true", "yes", "y", "1"), True),
    **dict.fromkeys(("false", "no", "n", "0"), False),
}
# "[1] Smith (2020)" is a chunk. A bracket and then a quote or an object starts a list.
_LOOKS_LIKE_A_LIST = re.compile(
    r"\[\s*(?:['\"“‘{\]]|(?:np\.)?\w+\(\s*(?:\w+=|['\"]))|\(['\"].*['\"],\s*(?:['\"].*['\"])?\)$",
    re.S,
)
_HAS_QUOTES_OR_NUMPY = re.compile(
    r"""[\[({](?:[^'"]*,)?\s*(?:['"]|np\.\w+\().*[\])}]|array\(\[.*\)""", re.S
)
_NUMBERS = re.compile(r"\[[\d\s.,-]+\]|\([\d\s.-]+,[\d\s.,-]*\)|\{[\d\s.,-]+\}")


class Shown(float):
    """A spreadsheet's number, with the `text` that its cell shows."""

    text: str

    def __new__(cls, value: float, text: str) -> Shown:
        number = super().__new__(cls, value)
        number.text = text
        return number


def plain(value: Any) -> Any:
    """Python's own types for numpy's, and None for the NaN that pandas leaves in a gap."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return None if isinstance(value, float) and math.isnan(value) else value


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def text(value: Any) -> str:
    """Windows line ends are not part of what was said. A spreadsheet turns "7" into 7.0."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    if isinstance(value, Shown):
        return value.text
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float | Decimal | date | time):
        return str(value)
    if isinstance(value, list | tuple) and len(value) == 1:
        return text(value[0])
    raise ValueError(f"expected text, but found {_described(value)}")


def name(value: Any) -> str:
    if is_blank(value):
        raise ValueError("an entry is empty")
    return text(value).strip()


def number(value: Any) -> float:
    """A decimal comma is read as one: no field here is large enough to need a thousands mark."""
    try:
        found = float(re.sub("[,，．]", ".", value) if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        found = math.nan
    if not math.isfinite(found):
        raise ValueError(f"expected a number, but found {_described(value)}")
    return found


def count(value: Any) -> int:
    if not (found := number(value)).is_integer() or not 0 <= found < 2**53:
        raise ValueError(f"expected a count, but found {_described(value)}")
    return int(found)


def yes_or_no(value: Any) -> bool:
    typed = str(value).strip().lower().removesuffix(".0")
    if typed not in _YES_OR_NO:
        raise ValueError(f"expected true or false, but found {_described(value)}")
    return _YES_OR_NO[typed]


def moment(value: Any) -> datetime:
    """ISO 8601, or a count since 1970 in any unit from seconds down. A time with no zone is in UTC."""
    if re.fullmatch(
        r"[0-9]{9,19}(?:\.[0-9]+)?", typed := "" if is_blank(value) else str(value).strip()
    ):
        if len(typed) == len("20260331140000") and typed.isdigit():
            return moment(f"{typed[:8]}T{typed[8:]}")
        seconds = float(typed)
        while seconds > 1e11:
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    try:
        found = (
            value
            if isinstance(value, datetime)
            else datetime.fromisoformat(typed.removesuffix(" UTC"))
        )
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ValueError(
            f"expected a time such as 2026-03-31 14:00, but found {_described(value)}"
        ) from None


def written_list(value: Any) -> Any:
    """The list that a cell writes out, or else the value as it is."""
    is_written = isinstance(value, str) and _LOOKS_LIKE_A_LIST.match(value.strip())
    return literal(value) if is_written else value


def written_pairs(value: Any) -> Any:
    """As `written_list`, where the entries may be lists or tuples themselves."""
    is_nested = isinstance(value, str) and re.match(r"\s*\[\s*[\[(]\s*['\"]", value)
    return literal(value) if is_nested else written_list(value)


def document_id(value: Any) -> str:
    """pandas turns a column of whole numbers with a gap into 1.0 and 2.0."""
    return re.sub(r"^(-?[0-9]+)\.0?$", r"\1", name(value))


def document_ids(value: Any) -> tuple[str, ...]:
    return tuple(map(document_id, _items(value, ",")))


def keywords(value: Any) -> tuple[str, ...]:
    """The comma in "1,200" separates nothing."""
    value = document_id(value) if isinstance(value, str) else value
    return tuple(map(name, _items(value, r"(?<!\d),|,(?!\d{3}\b)")))


def grades(value: Any) -> dict[str, int]:
    """From ids, {id, grade} objects, or a mapping of id to grade. A bare id has grade 1."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = literal(value)
    if isinstance(value, Mapping) and not set(lowered(value)) & set(_ID_KEYS):
        value = [{"id": key, "grade": grade} for key, grade in value.items() if grade is not None]
    found: dict[str, int] = {}
    for item in _items(value, ","):
        one = lowered(item) if isinstance(item, Mapping) else {"id": item}
        grade = number(next((one[key] for key in _GRADE_KEYS if one.get(key) is not None), 1))
        if not grade.is_integer() or abs(grade) > 1000:
            raise ValueError(f"a grade is a small whole number, not {grade}")
        if (label := id_of(one)) is None:
            raise ValueError(f"a label is null, or has none of the keys {', '.join(_ID_KEYS)}")
        key = document_id(label)
        found[key] = max(int(grade), found.get(key, int(grade)))
    return found


def id_of(chunk: dict[str, Any]) -> Any:
    """Its id, or failing that the name of its file, by which an answer may cite it."""
    metadata = chunk.get("metadata", chunk.get("meta"))
    if isinstance(metadata, str) and metadata.startswith("{"):  # a trace has it written out
        with suppress(ValueError):
            metadata = literal(metadata)
    metadata = lowered(metadata) if isinstance(metadata, Mapping) else {}
    files = (one.get(key) for one in (chunk, metadata) for key in _FILE_KEYS)
    file = next((one for one in files if isinstance(one, str) and one.strip()), None)
    return next((chunk[key] for key in _ID_KEYS if chunk.get(key) is not None), file)


def _items(value: Any, comma: str) -> list[Any]:
    """A list, a list written out in a cell, or entries typed with separators between them."""
    if isinstance(value, str):
        typed = "[]" if value.strip() in ("()", "set()", "{}") else value.strip()
        if _LOOKS_LIKE_A_LIST.match(typed) or _HAS_QUOTES_OR_NUMPY.fullmatch(typed):
            value = literal(typed)
        else:
            numbers = _NUMBERS.fullmatch(typed)
            typed = typed[1:-1] if numbers or typed[0] + typed[-1] == "[]" else typed
            is_spaced = numbers and "," not in typed  # as numpy prints them
            mark = r"\s+" if is_spaced else "[;|\n]" if re.search("[;|\n]", typed) else comma
            value = [part for part in re.split(mark, typed) if part.strip()]
    return [plain(item) for item in (value if isinstance(value, list | tuple | set) else [value])]


def lowered(item: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).lower(): plain(value) for key, value in item.items()}


def first(item: dict[str, Any], keys: tuple[str, ...], what: str) -> Any:
    for key in keys:
        if item.get(key) is not None:
            return item[key]
    raise ValueError(f"{what} is null, or has none of the keys {', '.join(keys)}")


def _described(value: Any) -> str:
    return "an object" if isinstance(value, Mapping) else repr(value)[:40]
