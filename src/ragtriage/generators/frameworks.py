"""Asking a LangChain runnable, a LlamaIndex query engine or a Haystack pipeline. None is imported."""

from __future__ import annotations

import logging
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.config.settings import Generator
from ragtriage.generators.objects import plain
from ragtriage.generators.shapes import Noted
from ragtriage.samples.reading.payloads import spending_in

log = logging.getLogger(__name__)
History = list[dict[str, str]]
Ask = Callable[[str, History], Any]
_ASKING = ("question", "input", "query", "user_input", "text")
_EARLIER = ("chat_history", "history")


def asking(system: Any, settings: Generator) -> Ask | None:
    """None for what is none of theirs, such as a function."""
    packages = {kind.__module__.partition(".")[0] for kind in type(system).__mro__}
    if "langchain_core" in packages and hasattr(system, "invoke"):
        return _of_langchain(system, settings)
    if "llama_index" in packages and hasattr(system, "query"):
        return lambda question, history: system.query(_alone(question, history, settings))
    if "haystack" in packages and hasattr(system, "inputs"):
        return _of_haystack(system, settings)
    return None


@cache
def warn_of_lost_history(name: str | None) -> None:
    log.warning(
        "%s has no parameter named history, so it answers each follow-up without the turns before it.",
        name,
    )


def _alone(question: str, history: History, settings: Generator) -> str:
    if history:
        warn_of_lost_history(settings.function)
    return question


def _of_langchain(runnable: Any, settings: Generator) -> Ask:
    """Its input schema says whether it takes the question alone, or a dict, and under which key."""
    keys = list(getattr(runnable, "channels", ()))  # of a graph's state
    with suppress(Exception):  # a schema cannot be made for every chain
        keys = list(runnable.get_input_jsonschema().get("properties", ()))
    key = settings.question_field or next(
        (one for one in (*_ASKING, "messages") if one in keys), None
    )
    if key is None and settings.params:
        raise UserError(
            f"generator.params needs a runnable that takes a dict. If {settings.function} does, name "
            "the question's key in generator.question_field."
        )
    earlier = next((one for one in _EARLIER if one in keys), None)

    def given(question: str, history: History) -> Any:
        if key == "messages":
            return {key: [*history, {"role": "user", "content": question}], **settings.params}
        if type(runnable).__name__ == "ConversationalRetrievalChain":  # it takes pairs alone
            said = [turn["content"] for turn in history]
            return {key: question, "chat_history": list(zip(said[::2], said[1::2], strict=False))}
        if key is None:
            return _alone(question, history, settings)
        # A chain's schema often leaves out the history that its prompt takes.
        before = {earlier or _EARLIER[0]: history} if earlier or history else {}
        return {key: question, **before, **settings.params}

    def ask(question: str, history: History) -> Noted:
        listener = _Listener()
        reply = runnable.invoke(given(question, history), {"callbacks": [listener]})
        return Noted(reply, listener.documents, dict(listener.spending))

    return ask


class _Listener:
    """A callback handler of LangChain's. A chain that returns only its answer still tells it of its
    retrievers' documents and its models' tokens."""

    raise_error = False
    run_inline = True

    def __init__(self) -> None:
        self.documents: list[Any] | None = None
        self.spending: Counter[str] = Counter()
        self._searching: set[Any] = set()
        self._lock = threading.Lock()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("ignore_"):
            return False
        if name.startswith("on_"):
            return lambda *arguments, **options: None
        raise AttributeError(name)

    def on_retriever_start(self, *_: Any, run_id: Any, **options: Any) -> None:
        self._searching.add(run_id)

    def on_retriever_end(
        self, documents: Any, *, parent_run_id: Any = None, **options: Any
    ) -> None:
        """An outer retriever chooses among what its inner ones found."""
        if parent_run_id not in self._searching:
            with self._lock:
                known = self.documents or []
                self.documents = [*known, *(one for one in plain(documents) if one not in known)]

    def on_llm_end(self, response: Any, **options: Any) -> None:
        message = getattr(response.generations[0][0], "message", None)
        with self._lock:
            self.spending.update(spending_in(plain(message)) or spending_in(response.llm_output))


def _of_haystack(pipeline: Any, settings: Generator) -> Ask:
    """Every open input that asks for a query gets the question."""
    wanted = [settings.question_field] if settings.question_field else _ASKING
    sockets = {name: list(own) for name, own in pipeline.inputs().items()}
    if not any(socket in wanted for own in sockets.values() for socket in own):
        raise UserError(
            f"{settings.function} has no input named {' or '.join(wanted)}. Name the one for the "
            "question, as in generator.question_field=NAME."
        )
    options = {"top_k": settings.top_k, **settings.params}

    def ask(question: str, history: History) -> Any:
        given = options | dict.fromkeys(wanted, _alone(question, history, settings))
        data = {
            name: {socket: given[socket] for socket in own if given.get(socket) is not None}
            for name, own in sockets.items()
        }
        return pipeline.run(data, include_outputs_from=set(pipeline.graph.nodes))

    return ask
