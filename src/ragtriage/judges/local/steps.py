"""Running many judgements in step, so that their model inputs share batches and the cache.

A judgement is a generator: it yields the inputs that it needs and is sent their outputs. Only model
outputs are cached, so the rules around them can never be stale.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from typing import Any, TypeVar

from ragtriage.base.files import digest
from ragtriage.judges.cache import Cache
from ragtriage.judges.local import models
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.protocol import Call

T = TypeVar("T")
Input = tuple[str, ...]  # the task, then its one or two texts
Steps = Generator[list[Input], list[Any], T]


class IfItFits(tuple[str, ...]):
    """An input that a judgement can do without. Its output is None if it is too long for its model."""


def together(tasks: Sequence[Steps[T]]) -> Steps[list[T]]:
    """Advance several generators as one."""
    results: dict[int, T] = {}
    replies: dict[int, Any] = dict.fromkeys(range(len(tasks)))
    while replies:
        wanted = {}
        for index, reply in replies.items():
            try:
                wanted[index] = tasks[index].send(reply)
            except StopIteration as done:
                results[index] = done.value
        if not wanted:
            break
        outputs = iter((yield [item for inputs in wanted.values() for item in inputs]))
        replies = {index: [next(outputs) for _ in inputs] for index, inputs in wanted.items()}
    return [results[index] for index in range(len(tasks))]


class Runner:
    def __init__(
        self,
        profile: Profile,
        cache: Cache,
        replicate: int = 0,
        infer: models.Inference = models.infer,
    ) -> None:
        self._infer = infer
        self._models = profile.models
        self._cache = cache
        self._replicate = replicate

    def run(self, tasks: Sequence[Steps[T]]) -> list[tuple[T | models.TooLong, tuple[Call, ...]]]:
        """Each task's result, with the calls that it needed."""
        known: dict[Input, tuple[Any, Call] | None] = {}
        steps = together([self._recorded(task) for task in tasks])
        try:
            wanted = next(steps)
            while True:
                self._compute((item for item in dict.fromkeys(wanted) if item not in known), known)
                wanted = steps.send([known[item] for item in wanted])
        except StopIteration as done:
            return list(done.value)

    @staticmethod
    def _recorded(task: Steps[T]) -> Steps[tuple[T | models.TooLong, tuple[Call, ...]]]:
        calls: dict[Call, None] = {}
        try:
            wanted = next(task)
            while True:
                outputs = yield wanted
                unread = [item for item, found in zip(wanted, outputs, strict=True) if not found]
                if not all(isinstance(item, IfItFits) for item in unread):
                    return models.TooLong(), tuple(calls)
                calls.update((call, None) for _, call in filter(None, outputs))
                wanted = task.send([found[0] if found else None for found in outputs])
        except StopIteration as done:
            return done.value, tuple(calls)

    def _compute(self, wanted: Iterable[Input], known: dict[Input, Any]) -> None:
        missing = defaultdict(list)
        for item in wanted:
            known[item] = self._cache.get(self._key(item))
            if known[item] is None:
                missing[item[0]].append(item)
        for task, items in missing.items():
            for index, output in self._infer(
                task, self._models[task], [item[1:] for item in items]
            ):
                if isinstance(output, models.Output):
                    key = self._key(items[index])
                    call = Call(key, task, output.seconds, output.tokens, 0, shared_time=True)
                    self._cache.put(output.value, call)
                    known[items[index]] = output.value, call

    def _key(self, item: Input) -> str:
        return digest([self._models[item[0]].cached_as, item, self._replicate])
