"""Which samples are turns of one conversation, and what was said before each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from ragtriage.base import parquet
from ragtriage.base.files import digest
from ragtriage.samples.table import SHARED, column_of
from ragtriage.text.conversation import Turn, transcript
from ragtriage.text.thinking import without_thoughts

MOST_TURNS = 100  # of a history that is put together from earlier rows
_MOST_COMPARED = 50
History = Sequence[Mapping[str, str]]


class Asked(NamedTuple):
    question: str
    history: tuple[Turn, ...]

    @property
    def turn(self) -> int:
        """Counted from 1."""
        return 1 + sum(turn.role == "user" for turn in self.history)


def asked(question: str, history: History | None) -> Asked:
    """As a judge reads them. A question may write out the conversation that leads up to it."""
    turns = [Turn(turn["role"], turn["content"]) for turn in history or ()]
    if written_out := transcript(question):
        turns, question = turns or list(written_out[:-1]), written_out[-1].content
    aloud = (Turn(r, text if r == "user" else without_thoughts(text).strip()) for r, text in turns)
    return Asked(question, tuple(aloud))


def all_asked(samples: pl.DataFrame) -> list[Asked]:
    return [asked(*row) for row in samples["question", column_of("history", samples)].iter_rows()]


def continued(
    history: History | None, question: str, answer: str | None
) -> tuple[Mapping[str, str], ...]:
    """The history of the next turn."""
    answered = [] if answer is None else [{"role": "assistant", "content": answer}]
    return (*(history or ()), {"role": "user", "content": question}, *answered)[-MOST_TURNS:]


def linked(samples: pl.DataFrame) -> pl.DataFrame:
    """With the ids that the rows' histories imply."""
    return _with_conversation_ids(_with_question_ids(samples))


def with_histories(samples: pl.DataFrame) -> pl.DataFrame:
    """A row that has no history follows the row before it in its conversation."""
    names = [column_of(name, samples) for name in ("conversation_id", "history")]
    if not samples[names[0]].count():
        return samples
    so_far: dict[tuple[str, str | None], History] = {}
    histories = []
    for conversation, given, variant, question, answer in samples[
        *names, "variant", "question", "answer"
    ].iter_rows():
        is_whole = given is not None or transcript(question)
        histories.append(given if is_whole else so_far.get((conversation, variant)))
        if conversation is not None:
            so_far[conversation, variant] = continued(histories[-1], question, answer)
    return _with_field(samples, "history", histories)


def groups(samples: pl.DataFrame) -> pl.DataFrame:
    """Each `id` and the `group` that is one draw for an interval: its conversation, or its question.

    Other answers to a question of a conversation go with that conversation.
    """
    conversation = pl.col(column_of("conversation_id", samples))
    own = pl.when(pl.len().over(conversation) > 1).then("conversation " + conversation)
    table = samples.select("id", "question_id", own=own)
    beside = pl.col("own").drop_nulls().first().over("question_id")
    return table.select("id", group=pl.coalesce("own", beside, "question_id"))


def conversation_count(samples: pl.DataFrame) -> int:
    """Of those with more than one row."""
    rows = Counter(samples[column_of("conversation_id", samples)].drop_nulls())
    return sum(count > 1 for count in rows.values())


def _with_question_ids(samples: pl.DataFrame) -> pl.DataFrame:
    """By default the id is the question's text, but one conversation's "Why?" is not another's."""
    if not samples[name := column_of("history", samples)].count():
        return samples
    ids = [
        f"{id} #{digest(before)[:8]}" if id == question and (before := _of_user(history)) else id
        for id, question, history in samples["question_id", "question", name].iter_rows()
    ]
    return samples.with_columns(pl.Series("question_id", ids, pl.String))


def _with_conversation_ids(samples: pl.DataFrame) -> pl.DataFrame:
    """Rows whose histories continue one another are a conversation, named after its first row.

    Many conversations open alike, so a row is continued by one question only.
    """
    name, everything = column_of("conversation_id", samples), all_asked(samples)
    if not any(one.history for one in everything):
        return samples
    given, ids, answers = (samples[column].to_list() for column in (name, "id", "answer"))
    found = list(given)
    open_rows: dict[str, list[int]] = defaultdict(list)  # by all that the user has said up to them
    same_turn: dict[str, int] = {}
    for row in sorted(range(len(ids)), key=lambda row: everything[row].turn):
        question, history = everything[row]
        said = running_digests(
            [*(turn.content for turn in history if turn.role == "user"), question]
        )
        if history and given[row] is None:
            twin = same_turn.setdefault(digest([history, question]), row)
            earlier = twin if twin != row else _continues(history, said, open_rows, answers)
            if earlier is not None:
                found[row] = found[earlier] = found[earlier] or ids[earlier]
        open_rows[said[-1]].append(row)
    # An empty history marks the first turn, wherever in the file it stands.
    histories: list[History | None] = [
        [] if history is None and now != before else history
        for history, now, before in zip(
            samples[column_of("history", samples)].to_list(), found, given, strict=True
        )
    ]
    return _with_field(_with_field(samples, "history", histories), "conversation_id", found)


def _continues(
    history: Sequence[Turn],
    said: list[str],
    open_rows: dict[str, list[int]],
    answers: list[str | None],
) -> int | None:
    """The row that is the latest turn of this history, preferring one with the very same answer."""
    if not (rows := next(filter(None, (open_rows.get(one) for one in said[-2::-1])), None)):
        return None
    replies = {turn.content for turn in history if turn.role == "assistant"}
    same = (
        n for n, row in enumerate(rows[:_MOST_COMPARED]) if (answers[row] or "").strip() in replies
    )
    return rows.pop(next(same, 0))


def running_digests(texts: Iterable[str]) -> list[str]:
    found = [""]
    for text in texts:
        found.append(digest([found[-1], text.strip()]))
    return found[1:]


def _of_user(history: History | None) -> list[str]:
    return [turn["content"] for turn in history or () if turn["role"] == "user"]


def _with_field(samples: pl.DataFrame, field: str, values: list[Any]) -> pl.DataFrame:
    column = parquet.frame_of({field: values}, pl.Schema({field: SHARED[field]}))[field]
    return samples.with_columns(column.alias(column_of(field, samples)))
