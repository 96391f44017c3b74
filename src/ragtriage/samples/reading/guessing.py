"""Which column is which field, where none has the field's usual name.

A guess never takes the place of a usual name, and its column stays the user's own too. It is made
only if one column fits, by its name and by what its first cells hold.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import ALIASES, folded
from ragtriage.samples.reading.fields import parsed
from ragtriage.samples.reading.messages import is_a_chat
from ragtriage.samples.reading.paths import at, opened, paths_in


def _any_of(*names: str) -> str:
    return f"(?:{'|'.join(folded(one) for name in names for one in name.split())})"


_QUESTION = _any_of(
    *ALIASES["question"], "user_query user_question user_message question_text query_text query_str"
)
_ANSWER = _any_of(
    *ALIASES["answer"],
    "output actual",
    "generated_answer generated_response model_answer model_response model_output actual_answer",
    "llm_answer llm_response rag_answer rag_response bot_response final_answer prediction completion",
)
_CHUNKS = _any_of(
    *ALIASES["contexts"],
    "retrieved_context retrieval_contexts retrieved_chunks retrieved_docs retrieved_documents",
    "retrieved_passages retrieval_results source_documents source_nodes",
)
_REFERENCE = _any_of(
    *ALIASES["reference"],
    "expected_answer expected_response gt_answer truth gold_answer golden_answer ideal_answer",
    "correct_answer true_answer ground_truth_answer reference_output reference_response",
)
# These also name files, links or grades, so they are taken only where they hold prose.
_LOOSE_CHUNKS = _any_of("sources documents docs chunks passages passage chunk")
_LOOSE_ANSWER = _any_of("result reply generation")
_IN = _any_of("input inputs input_record request kwargs item payload data")
_OUT = _any_of("output outputs response result prediction")
_EXPECTED = _any_of("reference reference_outputs reference_output expected_output expected")
_TEXT = _any_of("text content content_text message_content value")
# The patterns of a folded path, with the surest first.
_PATTERNS = {
    "question": (
        f"{_IN}*{_QUESTION}",
        f"{_IN}*promptcontenttext",
        f"{_IN}+(?:conversation)?messages|conversationmessages",
        f"{_IN}+(?:{_TEXT}|prompt|message|args)",
    ),
    "answer": (
        f"{_OUT}+{_ANSWER}",
        f"{_IN}*{_ANSWER}",
        f"{_OUT}+(?:{_ANSWER}|choices)?{_TEXT}",
        f"{_OUT}*{_LOOSE_ANSWER}",
    ),
    "contexts": (
        f"{_OUT}+(?:retrievedpassages|retrievedresults)?{_CHUNKS}",
        f"{_IN}*{_CHUNKS}",
        f"(?:{_OUT}|{_IN})*{_LOOSE_CHUNKS}",
    ),
    "reference": (
        f"(?:{_IN}|{_OUT})*{_REFERENCE}",
        f"{_EXPECTED}(?:{_ANSWER}|{_REFERENCE}|{_TEXT})",
        f"{_IN}*referenceresponsescontenttext",
    ),
}
_NUMBERED_CHUNK = re.compile(
    f"(?:source|document|doc|{_CHUNKS}|{_LOOSE_CHUNKS})(?:text)?([0-9]{{1,3}})"
)
_LOOSE = re.compile(f"(?:{_LOOSE_CHUNKS}|{_LOOSE_ANSWER})[0-9]*$|^(?:source|doc)")
_FEWEST_WORDS = 3
_WORDS_OF_A_PASSAGE = 12
_A_GRADE = re.compile(r"(?:pass|fail|correct|incorrect)(?:ed)?\b", re.I)
_FILLERS = (
    "n/a",
    "na",
    "nan",
    "none",
    "null",
    "-",
    "–",
)  # in a column of chunks, where there is none
ROWS_GUESSED_FROM = 50
FIELDS = tuple(_PATTERNS)


def is_a_filler(value: Any) -> bool:
    return cells.is_blank(value) or (isinstance(value, str) and value.strip().lower() in _FILLERS)


def may_be(field: str, name: str) -> bool:
    """By the name alone."""
    return any(re.fullmatch(pattern, folded(name)) for pattern in _PATTERNS[field])


class Guesser:
    """From the first rows of a table."""

    def __init__(self, rows: Sequence[Mapping[str, Any]]) -> None:
        self._rows = rows

    @property
    def has_only_some_rows(self) -> bool:
        return len(self._rows) >= ROWS_GUESSED_FROM

    @cached_property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(path for row in self._rows for path in paths_in(row)))

    def values(self, path: str) -> list[Any]:
        found = (cells.plain(at(row, path)) for row in self._rows)
        return [value for value in found if not is_a_filler(value)]

    def candidates(self, field: str) -> list[str]:
        """The paths that fit the surest pattern. Of those that hold the same, the first."""
        for pattern in _PATTERNS[field]:
            named = [path for path in self.paths if re.fullmatch(pattern, folded(path))]
            if found := [path for path in named if self.fits(field, path)]:
                first = self.values(found[0])
                return [path for path in found if path == found[0] or self.values(path) != first]
        return []

    def share_no_row(self, paths: Sequence[str]) -> bool:
        """As when a log changed a column's name half way."""
        return all(sum(not cells.is_blank(at(row, p)) for p in paths) < 2 for row in self._rows)

    def numbered_chunks(self) -> list[str]:
        """Columns such as Source 1 and Source 2, in the order of their numbers."""
        matches = ((_NUMBERED_CHUNK.fullmatch(folded(path)), path) for path in self.paths)
        found = [
            path for _, path in sorted((int(match[1]), path) for match, path in matches if match)
        ]
        filled = [path for path in found if self.values(path)]
        return found if filled and all(self.fits("contexts", path) for path in filled) else []

    def fits(self, field: str, path: str) -> bool:
        """A log may have a few bad rows, so most of the cells must fit."""
        values = self.values(path)
        texts = [found for value in values if (found := _texts(field, path, value)) is not None]
        if len(texts) <= len(values) / 2:
            return False
        return not _LOOSE.search(folded(path)) or is_prose([t for own in texts for t in own])

    def holds_objects(self, column: str) -> bool:
        """As the `input` and `output` of a log do, whose parts are then the fields."""
        values = list(map(opened, self.values(column)))
        return sum(isinstance(value, Mapping) for value in values) > len(values) / 2

    def suggestions(self, field: str, taken: Sequence[str]) -> Iterator[str]:
        """Paths that hold what the field does, for a message. The likeliest come first."""
        hints = {
            "question": "quest|quer|prompt|ask|input|user",
            "answer": "answer|resp|output|reply|result|complet",
            "contexts": "context|chunk|passage|doc|source|retriev",
            "reference": "ref|truth|expect|gold|ideal|target",
        }[field]
        free = [path for path in self.paths if not any(_overlap(path, other) for other in taken)]
        free.sort(key=lambda path: (not re.search(hints, folded(path)), not may_be(field, path)))
        for path in free[:100]:
            texts = [_texts(field, path, value) for value in self.values(path)]
            is_named = field == "question" and re.search(hints, folded(path))
            if (
                texts
                and None not in texts
                and (is_named or is_prose([t for x in texts for t in x or ()]))
            ):
                yield path


def _overlap(path: str, other: str) -> bool:
    return f"{path}.".startswith(f"{other}.") or other.startswith(f"{path}.")


def _texts(field: str, path: str, value: Any) -> Sequence[str] | None:
    """None if the field cannot be read from it."""
    if field == "question" and is_a_chat(value):
        return ()
    if isinstance(value, bool) or (field != "contexts" and isinstance(opened(value), Mapping)):
        return None
    try:
        found = parsed(field, path, value)[field]
    except ValueError:
        return None
    return list(found) if field == "contexts" else [found]


def is_prose(texts: Sequence[str]) -> bool:
    """Whether most are sentences, or long. Links, titles, names of files and grades are not."""
    return sum(map(_is_a_sentence, texts)) > len(texts) / 2


def _is_a_sentence(text: str) -> bool:
    if _A_GRADE.match(text := text.strip()):
        return False
    words = len(text[:400].split()) + sum(letter > "\u0e00" for letter in text[:100]) / 2
    return words >= _WORDS_OF_A_PASSAGE or (words >= _FEWEST_WORDS and text[-1] in '.!?。！？”"')
