"""A row that holds a whole chat, as a row for each of its turns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.samples.conversations import MOST_TURNS
from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import CHAT_COLUMNS, Chosen, candidates, folded
from ragtriage.samples.reading.messages import Message, messages, spoken
from ragtriage.samples.reading.rows import Row

_OF_THE_LAST_TURN = ("reference", "relevant_ids", "keywords", "question_id", "context_ids")
_LABELS = ("label", "answerable", "referencecontexts")


@dataclass
class _Exchange:
    """A question, and all that came before the next. `start` is its place among the messages."""

    start: int
    question: str
    answer: str | None = None
    contexts: list[Any] = field(default_factory=list)


def with_chats_opened(source: str, rows: list[Row], chosen: Chosen) -> list[Row]:
    """A chat stands in the question's column, or in one such as `messages` if there is no question."""
    names = list(dict.fromkeys(name for _, row in rows for name in row if isinstance(name, str)))
    columns = candidates(names, chosen)
    holders = columns["question"] or [name for name in names if folded(name) in CHAT_COLUMNS]
    seen: Counter[str] = Counter()
    opened: list[Row] = []
    for place, row in rows:
        try:
            holder, chat = _chat_in(row, holders, may_be_text=bool(columns["question"]))
            turns = list(_turns(row, holder, chat, columns, seen)) if chat else []
        except ValueError as error:
            raise UserError(f"{source}, {place}, {holders[0]}: {error}.") from error
        numbered = [(f"{place}, turn {number}", turn) for number, turn in enumerate(turns, 1)]
        opened += numbered if len(turns) > 1 else [(place, turns[0] if turns else row)]
    return opened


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


def _turns(
    row: Mapping[str, Any],
    holder: str,
    chat: list[Message],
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
    if filled & {"answer", "contexts"} and not any(one.contexts for one in exchanges[:-1]):
        exchanges, is_script = exchanges[-1:], False
    id = next((cells.name(own[name]) for name in columns["id"] if "id" in filled), None)
    if len(exchanges) > 1 and not any(folded(n) == "conversationid" and own[n] for n in own):
        seen[stem := f"c{digest([one.question for one in exchanges])[:8]}"] += 1
        own["conversation_id"] = id or (stem if seen[stem] == 1 else f"{stem}-{seen[stem]}")
    last_only = {n for f in ("answer", "contexts", *_OF_THE_LAST_TURN) for n in columns[f]}
    last_only |= {name for name in own if folded(name).startswith(_LABELS)}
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
                turn[next((c for c in columns[name] if c not in unused), name)] = value
        history = list(spoken(chat[: exchange.start])[-MOST_TURNS:])
        yield turn if is_script else {"history": history} | turn


def _exchanges(chat: list[Message], is_script: bool) -> list[_Exchange]:
    """Two messages in a row from the user are one question, unless nobody ever answers."""
    found: list[_Exchange] = []
    for place, (role, content, contexts) in enumerate(chat):
        if role == "user" and found and chat[place - 1].role == "user" and not is_script:
            found[-1].question += f"\n{content}"
        elif role == "user":
            found.append(_Exchange(place, content))
        elif found and role == "tool":
            found[-1].contexts.append(content)
        elif found and role == "assistant":
            is_more = found[-1].answer and chat[place - 1].role == "assistant"
            found[-1].answer = f"{found[-1].answer}\n\n{content}" if is_more else content
        if found and not cells.is_blank(contexts):
            listed = cells.written_list(contexts)
            found[-1].contexts += listed if isinstance(listed, list | tuple) else [listed]
    return found
