"""The app's name for each setting. A control and a message about it take it from the same table."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from ragtriage.base.characters import visible
from ragtriage.base.errors import OUT_OF_MEMORY, UserError
from ragtriage.base.messages import Door, Part, Setting
from ragtriage.report.markdown import escaped

MORE_COLUMNS, MORE_OF_THE_JUDGE = "More columns and rows", "More judge settings"
FOLDED = {
    MORE_COLUMNS: {
        "dataset.columns.id": "Item id",
        "dataset.columns.question_id": "Question id",
        "dataset.columns.context_ids": "Chunk ids",
        "dataset.columns.relevant_ids": "Relevant ids",
        "dataset.columns.keywords": "Keywords",
        "dataset.columns.reference_contexts": "Reference passages",
        "dataset.columns.history": "Earlier turns",
        "dataset.columns.conversation_id": "Conversation id",
        "dataset.columns.answerable": "Answerable",
        "dataset.columns.generated_at": "Time of the answer",
        "dataset.columns.generation_seconds": "Seconds taken",
        "dataset.ignore": "Columns to leave out",
        "dataset.sample": "Items to draw at random",
    },
    MORE_OF_THE_JUDGE: {
        "judge.context_tokens": "Context size",
        "judge.max_tokens": "Reply size",
        "judge.reasoning_effort": "Reasoning effort",
        "judge.concurrency": "Requests at once",
        "judge.requests_per_minute": "Requests a minute",
        "judge.timeout": "Seconds to wait",
        "judge.embedding.model": "Embedding model",
    },
}
LABELS = {
    "dataset.encoding": "Encoding",
    "dataset.sheet": "Sheet",
    "dataset.header_row": "Header row",
    "dataset.rows": "Lists to read",
    "dataset.skip_bad_rows": "Skip bad rows",
    "dataset.columns.question": "Question",
    "dataset.columns.answer": "Answer",
    "dataset.columns.contexts": "Chunks",
    "dataset.columns.reference": "Reference",
    "metrics": "Metrics",
    "rules": "Your rules",
    "judge": "Judge",
    "judge.profile": "Profile",
    "judge.model": "Model",
    "judge.base_url": "Endpoint",
    "judge.api_key_env": "API key",
    "judge.price.input": "Prompt price",
    "judge.price.output": "Reply price",
    "judge.share": "Share for the LLM",
    "judge.sample": "Random sample",
    "run.name": "Name",
    **FOLDED[MORE_COLUMNS],
    **FOLDED[MORE_OF_THE_JUDGE],
}
# Streamlit makes a link of an address however it is escaped, except in code.
_LINKED = re.compile(r"[^`]*(?:://|www\.|\w@\w)[^`]*")
# The embeddings come from the judge's own endpoint.
_SAME_AS = {f"judge.embedding.{key.removeprefix('judge.')}": key for key in LABELS}


def _control_of(setting: Setting) -> str:
    """A run from the command line may have a setting that has no control. That keeps its key."""
    key = "rules" if setting.key.startswith("rules.") else setting.key
    key = key if key in LABELS else _SAME_AS.get(key, key)
    if key not in LABELS:
        return str(setting)
    where = "".join(f" (in “{title}”)" for title, keys in FOLDED.items() if key in keys)
    return f"“{LABELS[key]}”{where}"


# An upload lies in a temporary folder, which would mean nothing to the user.
APP = Door("app", setting=_control_of, file=lambda path: path.name)


def said(message: Part) -> str:
    """In the app's words, and as Markdown that shows them as they are."""
    words = visible(APP.words(message)).split()
    return " ".join(f"`{word}`" if _LINKED.fullmatch(word) else escaped(word) for word in words)


@contextmanager
def messages() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        st.error(said(error))
    except MemoryError:
        st.error(said(OUT_OF_MEMORY))


def control(widget: Callable[..., Any], key: str, *more: Any, of: str = "", **options: Any) -> Any:
    """The control of a setting. It keeps its value while it is not shown, one for each `of`."""
    return widget(LABELS[key], *more, key=f"{of}{key}", persist_state="session", **options)
