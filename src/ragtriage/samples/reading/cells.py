"""A cell's value as a field of a sample. A ValueError says what is wrong with it."""

from __future__ import annotations

import ast
import io
import json
import math
import re
import tokenize
import warnings
from collections.abc import Mapping
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

from ragtriage.base.characters import storable
from ragtriage.samples.reading import limits

_TEXT_KEYS = ("page_content", "text", "content")
_ID_KEYS = ("id", "key", "doc_id", "document_id")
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
    """ISO 8601. A time with no zone is in UTC."""
    found = value if isinstance(value, datetime) else datetime.fromisoformat(name(value))
    return found if found.tzinfo else found.replace(tzinfo=UTC)


def written_list(value: Any) -> Any:
    """The list that a cell writes out, or else the value as it is."""
    is_written = isinstance(value, str) and _LOOKS_LIKE_A_LIST.match(value.strip())
    return _literal(value) if is_written else value


def written_pairs(value: Any) -> Any:
    """As `written_list`, where the entries may be lists or tuples themselves."""
    is_nested = isinstance(value, str) and re.match(r"\s*\[\s*[\[(]\s*['\"]", value)
    return _literal(value) if is_nested else written_list(value)


def chunks(value: Any, piped: bool = False) -> tuple[tuple[str, ...], tuple[str, ...] | None]:
    """The chunks, and their ids if they are objects that all have one.

    `piped` is for DeepEval, whose text files join the chunks with "|".
    """
    value = written_list(value)
    if isinstance(value, str) and piped and not re.search(r"\|\s*\n\s*\|", value):
        value = [part for part in value.split("|") if part.strip()]
    items = [plain(item) for item in (value if isinstance(value, list | tuple) else [value])]
    objects = [_lowered(item) if isinstance(item, Mapping) else {"text": item} for item in items]
    texts = tuple(text(_first(one, _TEXT_KEYS, "a chunk")) for one in objects)
    ids = list(map(_id_of, objects))
    return texts, None if None in ids or not ids else tuple(map(name, ids))


def names(value: Any) -> tuple[str, ...]:
    return tuple(map(name, _items(value, ",")))


def keywords(value: Any) -> tuple[str, ...]:
    """The comma in "1,200" separates nothing."""
    return tuple(map(name, _items(value, r"(?<!\d),|,(?!\d{3}\b)")))


def grades(value: Any) -> dict[str, int]:
    """From ids, {id, grade} objects, or a mapping of id to grade. A bare id has grade 1."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = _literal(value)
    if isinstance(value, Mapping) and not set(_lowered(value)) & set(_ID_KEYS):
        value = [{"id": key, "grade": grade} for key, grade in value.items() if grade is not None]
    found: dict[str, int] = {}
    for item in _items(value, ","):
        one = _lowered(item) if isinstance(item, Mapping) else {"id": item}
        grade = number(next((one[key] for key in _GRADE_KEYS if one.get(key) is not None), 1))
        if not grade.is_integer() or abs(grade) > 1000:
            raise ValueError(f"a grade is a small whole number, not {grade}")
        key = name(_first(one, _ID_KEYS, "a label"))
        found[key] = max(int(grade), found.get(key, int(grade)))
    return found


def _id_of(chunk: dict[str, Any]) -> Any:
    """Its id, or failing that the name of its file, by which an answer may cite it."""
    metadata = _lowered(chunk["metadata"]) if isinstance(chunk.get("metadata"), Mapping) else {}
    files = (one.get(key) for one in (chunk, metadata) for key in _FILE_KEYS)
    file = next((one for one in files if isinstance(one, str) and one.strip()), None)
    return next((chunk[key] for key in _ID_KEYS if chunk.get(key) is not None), file)


def _items(value: Any, comma: str) -> list[Any]:
    """A list, a list written out in a cell, or entries typed with separators between them."""
    if isinstance(value, str):
        typed = value.strip()
        if _LOOKS_LIKE_A_LIST.match(typed):
            value = _literal(typed)
        else:
            typed = typed[1:-1] if typed[0] + typed[-1] == "[]" else typed
            spaced = re.fullmatch(r"\[[\d\s]+\]", value.strip())  # how numpy prints integers
            mark = r"\s+" if spaced else "[;|\n]" if re.search("[;|\n]", typed) else comma
            value = [part for part in re.split(mark, typed) if part.strip()]
    return [plain(item) for item in (value if isinstance(value, list | tuple | set) else [value])]


def _literal(cell: str) -> Any:
    cell = cell.strip()
    try:
        try:
            value = json.loads(cell, strict=False)
        except json.JSONDecodeError:
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(_with_commas(cell))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, tokenize.TokenError):
        raise ValueError(
            f"{cell[:40]!r}… starts like a list but is not one. If it was cut short or holds "
            "objects or curly quotes, save it as a JSON list of strings"
        ) from None
    limits.measured(value)
    return storable(value)


def _with_commas(cell: str) -> str:
    """numpy prints ['a' 'b'], which Python would read as the one string 'ab'."""
    if not re.search(r"['\"}]\s+['\"{]", cell):
        return cell
    parts, after_an_item = [], False
    for token in tokenize.generate_tokens(io.StringIO(cell).readline):
        if token.string.strip():
            starts = token.type == tokenize.STRING or token.string == "{"
            parts.append(("," if starts and after_an_item else "") + token.string)
            after_an_item = token.type == tokenize.STRING or token.string == "}"
    return " ".join(parts)


def _lowered(item: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).lower(): plain(value) for key, value in item.items()}


def _first(item: dict[str, Any], keys: tuple[str, ...], what: str) -> Any:
    for key in keys:
        if item.get(key) is not None:
            return item[key]
    raise ValueError(f"{what} is null, or has none of the keys {', '.join(keys)}")


def _described(value: Any) -> str:
    return "an object" if isinstance(value, Mapping) else repr(value)[:40]
