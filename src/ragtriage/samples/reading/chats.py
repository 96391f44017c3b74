"""A row that holds a whole chat, as a row for each of its turns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ragtriage.base.files import digest
from ragtriage.samples.conversations import MOST_TURNS, running_digests
from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import CHAT_COLUMNS, folded
from ragtriage.samples.reading.fields import BadCell
from ragtriage.samples.reading.messages import Message, messages, spoken, tool_results
from ragtriage.samples.reading.rows import Row

_OF_THE_LAST_TURN = ("reference", "relevant_ids", "keywords", "question_id", "context_ids")
_SAID = {field: f"the chat's {field}" for field in ("question", "answer", "contexts")}
_LABELS = ("label", "answerable", "referencecontexts")


@dataclass
class _Exchange:
    """A question, and all that came before the next. `start` is its place among the messages."""

    start: int
    question: str
    answer: str | None = None
    contexts: list[Any] = field(default_factory=list)


class ChatOpener:
    """A chat stands in the question's column, or in one such as `messages` if there is no question.

    `columns` are the table's, and those that were `added` for what only its chats give.
    """

    def __init__(self, names: list[str], columns: dict[str, list[str]]) -> None:
        self._given = columns
        self._chat_columns = [name for name in names if folded(name) in CHAT_COLUMNS]
        self._seen: Counter[str] = Counter()
        self._whole_chats: set[str] = set()
        self.added = set(_SAID.values())
        self.columns = columns | {field: [*columns[field], name] for field, name in _SAID.items()}

    def turns(self, place: str, row: Mapping[str, Any]) -> list[Row]:
        asks = any(not cells.is_blank(row.get(name)) for name in self._given["question"])
        holders = self._given["question"] if asks else self._chat_columns
        try:
            holder, chat = _chat_in(row, holders, may_be_text=asks)
            known = _known_messages(chat, self._whole_chats)
            turns = list(_turns(row, holder, chat, known, self._given, self._seen)) if chat else []
        except ValueError as error:
            raise BadCell(holders[0], error) from error
        if len(turns) > 1:
            return [(f"{place}, turn {number}", turn) for number, turn in enumerate(turns, 1)]
        return [(place, turns[0] if turns else row)]


def _chat_in(
    row: Mapping[str, Any], holders: list[str], may_be_text: bool
) -> tuple[str, list[Message]]:
    for name in holders:
        if cells.is_blank(value := row.get(name)):
            continue
        if not may_be_text:
            value = cells.written_list(value)
            is_script = isinstance(value, list) and all(isinstance(one, str) for one in value)
            return name, [Message("user", one) for one in value] if is_script else messages(value)
        if isinstance(value, list | tuple) and any(isinstance(one, Mapping) for one in value):
            return name, messages(value)
        if isinstance(value, str) and value.lstrip().startswith("["):
            with suppress(ValueError):  # a question may begin with a bracket
                return name, messages(value)
    return "", []


def _known_messages(chat: list[Message], whole_chats: set[str]) -> int:
    """How many of its messages an earlier row holds. Some logs repeat the chat with each request."""
    so_far = running_digests(message.content for message in chat)
    known = max((n for n, said in enumerate(so_far[:-1], 1) if said in whole_chats), default=0)
    if chat and chat[-1].role == "assistant":
        whole_chats.add(so_far[-1])
    return known


def _turns(
    row: Mapping[str, Any],
    holder: str,
    chat: list[Message],
    known: int,
    columns: dict[str, list[str]],
    seen: Counter[str],
) -> Iterator[dict[str, Any]]:
    """A row with an answer or chunks of its own is about the chat's last turn alone."""
    # DeepEval's `context` is what should have been retrieved.
    unused = [c for c in columns["contexts"] if (folded(holder), folded(c)) == ("turns", "context")]
    own = {name: value for name, value in row.items() if name not in (holder, *unused)}
    filled = {
        f for f, names in columns.items() if any(not cells.is_blank(own.get(n)) for n in names)
    }
    is_script = "answer" not in filled and all(message.role != "assistant" for message in chat)
    if not (exchanges := _exchanges(chat, is_script)):
        raise ValueError("the chat has no message from the user")
    exchanges = [one for one in exchanges if one.start >= known] or exchanges[-1:]
    is_about_the_last = filled & {"answer", "contexts"} and not is_script
    if is_about_the_last and not any(one.contexts for one in exchanges[:-1]):
        exchanges = exchanges[-1:]
    id = next((cells.name(own[name]) for name in columns["id"] if "id" in filled), None)
    named = next((name for name in own if folded(name) == "conversationid"), "conversation_id")
    if len(exchanges) > 1 and not known and cells.is_blank(own.get(named)):
        seen[stem := f"c{digest([one.question for one in exchanges])[:8]}"] += 1
        own[named] = id or (stem if seen[stem] == 1 else f"{stem}-{seen[stem]}")
    last_only = {n for f in ("answer", "contexts", *_OF_THE_LAST_TURN) for n in columns[f]}
    last_only |= {name for name in own if folded(name).startswith(_LABELS)}
    if is_script:  # its chunks are what the system is to answer each turn from
        last_only -= {*columns["contexts"], *columns["context_ids"]}
    for number, exchange in enumerate(exchanges, 1):
        is_last = number == len(exchanges)
        turn = {name: value for name, value in own.items() if is_last or name not in last_only}
        said = {
            "question": exchange.question,
            "answer": exchange.answer,
            "contexts": exchange.contexts or None,
        }
        if id and len(exchanges) > 1:
            turn[columns["id"][0]] = f"{id}-{number}"
        for name, value in said.items():
            if value is not None and not (is_last and name in filled and name != "question"):
                turn = {key: cell for key, cell in turn.items() if key not in columns[name]}
                turn[_SAID[name]] = value
        history = list(spoken(chat[: exchange.start])[-MOST_TURNS:])
        is_taken = not cells.is_blank(turn.get("history"))
        yield turn if is_script else turn | {"chat_history" if is_taken else "history": history}


def _exchanges(chat: list[Message], is_script: bool) -> list[_Exchange]:
    """Two messages in a row from the user are one question, unless nobody ever answers."""
    found: list[_Exchange] = []
    for place, (role, content, contexts) in enumerate(chat):
        if role == "user" and found and chat[place - 1].role == "user" and not is_script:
            found[-1].question += f"\n{content}"
        elif role == "user":
            found.append(_Exchange(place, content))
        elif found and role == "tool":
            found[-1].contexts += tool_results(content)
        elif found and role == "assistant":
            found[-1].answer = "\n\n".join(filter(None, (found[-1].answer, content)))
        if found and not cells.is_blank(contexts):
            listed = cells.written_list(contexts)
            found[-1].contexts += listed if isinstance(listed, list | tuple) else [listed]
    return found
