"""The folder in which training keeps what it has made, so that a stopped command goes on from there."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

import torch

from ragtriage.base.files import digest, replacing, write_text
from ragtriage.judges.cache import Cache
from ragtriage.judges.local.models import TooLong
from ragtriage.judges.local.profile import BORROWED, Model, Profile, Profiles, shipped_profiles
from ragtriage.judges.local.steps import Runner, Steps
from training import inputs, public, written_claims, written_needs
from training.asking import asking_examples
from training.courses import COURSES, shipped_model, teaches
from training.fitting import trained_head
from training.inputs import Example
from training.lists import list_examples
from training.parts import PARTS, WHOLE, WITHOUT_FOLDS, Part
from training.rows import SPLITS, Row, Split, language_of
from training.store import Store
from training.word_order import order_examples

T = TypeVar("T")
R = TypeVar("R", Row, Example)
Step = Callable[[R, Profile], Steps[list[T]]]
_ROWS_A_JOB = 40
_TEXTS_A_JOB = 250
# For each task that gives a second opinion: the first one's task, and what that leaves in doubt.
_FIRST_OPINIONS = {
    "rechecking": ("support", inputs.claim_in_doubt),
    "rereading": ("meeting", inputs.need_in_doubt),
}


@dataclass(frozen=True)
class Workshop:
    """Empty `work` after any change to the data, the examples, the profiles or the judge's code.

    What is outside `part` or `languages` stays as it is shipped.
    """

    data: Path
    work: Path
    jobs: int
    part: Part = WHOLE
    languages: tuple[str, ...] = Profiles._fields

    @property
    def store(self) -> Store:
        return Store(self.work / "states")

    @property
    def cache(self) -> Cache:
        return Cache(self.work / "cache")

    def each(self, function: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> list[T]:
        futures = [_pool(self.jobs).submit(function, *one) for one in arguments]
        return [future.result() for future in futures]

    def measures(self, set: str, metric: str) -> bool:
        """Whether a figure rests on what is trained here."""
        return metric in self.part.metrics and language_of(set) in self.languages

    def claim_rows(self) -> list[Row]:
        return [*public.claim_rows(self.data), *written_claims.claim_rows()]

    def passage_rows(self) -> list[Row]:
        return [*public.passage_rows(self.data), *written_needs.passage_rows()]

    def answer_rows(self) -> list[Row]:
        return [*public.answer_rows(self.data), *written_needs.answer_rows()]

    def run(self, step: Step[R, T], rows: Sequence[R], profile: Profile) -> list[T]:
        """All that a step of the judge finds in the rows."""
        jobs = ((step, part, profile) for part in _parts(rows, _ROWS_A_JOB))
        return [one for found in self.each(self._run, jobs) for one in found]

    def train(self, language: str, task: str, splits: Iterable[Split]) -> None:
        """A head for each split that has none yet. `language` is the name of a profile."""
        wanted = [split for split in splits if not self._head(language, task, split)]
        if wanted and task in self._tasks(language):
            texts = sorted((one.texts for one in self.examples(language, task)), key=_length)
            pinned = shipped_model(language, task)
            self.each(self._read, ((task, pinned, part) for part in _parts(texts, _TEXTS_A_JOB)))
            self.each(self._train, ((language, task, split) for split in wanted))

    def profile(self, language: str, split: Split, tasks: Collection[str]) -> Profile:
        """The shipped one with the split's heads for these tasks, and the one tagger of roles."""
        shipped: Profile = getattr(shipped_profiles(), language)
        models = dict(shipped.models)
        for task in {"roles", *tasks} & self._tasks(language):
            if not (
                file := self._head(language, task, Split() if task in WITHOUT_FOLDS else split)
            ):
                raise SystemExit(f"{self.work} lacks a trained head. Run training.train first.")
            models[task] = models[task].model_copy(update={"head": str(file.resolve())})
        own = shipped.model_copy(update={"models": models})
        if own.in_english:
            return own
        return own.borrowing_from(self.profile("english", split, set(tasks) & set(BORROWED)))

    def examples(self, language: str, task: str) -> list[Example]:
        if task in _FIRST_OPINIONS:
            file = self.work / f"{language}-{task}.json"
            make = partial(self._left_in_doubt, language, task)
        else:
            file, make = self.work / f"{task}.json", partial(self._new_examples, task)
        if not file.exists():
            write_text(file, json.dumps(make()))
        found = (
            Example(set, group, tuple(texts), tuple(labels), tuple(map(tuple, stretches)))
            for set, group, texts, labels, stretches in json.loads(file.read_bytes())
        )
        return [one for one in found if teaches(language, task, one.set, one.group)]

    def examples_from_rows(self, task: str, is_wanted: Callable[[str, str], bool]) -> list[Example]:
        """`is_wanted` is asked of each row's set and group."""
        sources: dict[str, list[tuple[Step[Row, Example], Callable[[], Iterable[Row]]]]] = {
            "support": [(inputs.support_examples, self.claim_rows)],
            "concluding": [
                (inputs.verdict_examples, self.claim_rows),
                (inputs.verdict_examples, written_claims.verdict_rows),
            ],
            "meeting": [
                (inputs.passage_examples, self.passage_rows),
                (inputs.answer_examples, self.answer_rows),
            ],
        }
        found = []
        for step, rows in sources[task]:
            wanted = [row for row in rows() if is_wanted(row.set, row.group)]
            for spoken in Profiles._fields:
                own = [row for row in wanted if language_of(row.set) == spoken]
                found += self.run(step, own, self.profile(spoken, Split(), ()))
        return list(dict.fromkeys(found))  # answers that differ in one claim share the others

    def _tasks(self, language: str) -> set[str]:
        if language not in self.languages:
            return set()
        return {task for task in self.part.tasks if (language, task) in COURSES}

    def _new_examples(self, task: str) -> list[Example]:
        """The taggers of roles say what the other models are to read, so they must be trained first."""
        if task == "roles":
            return list(inputs.role_examples(self.data))
        if task == "asking":
            return list(asking_examples())
        if task == "lists":
            return list(list_examples())
        if task == "word_order":
            return list(order_examples(self.data))

        def is_taught(set: str, group: str) -> bool:
            return any(teaches(language, task, set, group) for language in self.languages)

        return self.examples_from_rows(task, is_taught)

    def _left_in_doubt(self, language: str, task: str) -> list[Example]:
        """The larger model learns from the texts that it will get: those that a first head, which
        was not trained on them, is not sure of."""
        first, in_doubt = _FIRST_OPINIONS[task]
        examples, found = self.examples(language, first), []
        for split in SPLITS:
            unseen = [one for one in examples if split.has_in_its_fold(one.set, one.group)]
            found += self.run(in_doubt, unseen, self.profile(language, split, [first]))
        return found

    def _run(self, step: Step[R, T], rows: Sequence[R], profile: Profile) -> list[T]:
        runner, found = Runner(profile, self.cache, infer=self.store.infer), []
        for result, _ in runner.run([step(row, profile) for row in rows]):
            if isinstance(result, TooLong):
                raise ValueError(f"A row of {rows[0].set} is too dense for the models.")
            found += result
        return found

    def _read(self, task: str, pinned: Model, texts: Sequence[tuple[str, ...]]) -> None:
        """The judge can do without a second opinion, and so can the head that gives it."""
        too_long = self.store.fill(task, pinned, texts)
        if too_long and task not in _FIRST_OPINIONS:
            raise ValueError(f"This is too dense for the models: {too_long.pop()}")

    def _train(self, language: str, task: str, split: Split) -> None:
        pinned, store = shipped_model(language, task), self.store
        known = [
            one
            for one in self.examples(language, task)
            if not split.keeps_apart(one.set, one.group) and store.has(task, pinned, one.texts)
        ]
        content = trained_head(task, pinned, known, COURSES[language, task], store)
        file = (
            self.work / split.name / f"{language}-{task}-{digest(content.hex())[:12]}.safetensors"
        )
        with replacing(file) as unfinished:
            unfinished.write_bytes(content)
        print(f"Trained {file}", flush=True)

    def _head(self, language: str, task: str, split: Split) -> Path | None:
        return next((self.work / split.name).glob(f"{language}-{task}-*.safetensors"), None)


def arguments_of_any_command(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of the public sets")
    parser.add_argument("work", type=Path, help="a folder for what is made on the way")
    parser.add_argument("--jobs", type=int, default=2, help="how many processes to use")
    return parser


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = arguments_of_any_command(description)
    parser.add_argument("--only", choices=PARTS, help="leave the rest as it is shipped")
    parser.add_argument("--judge", choices=Profiles._fields, help="leave the other judge too")
    return parser


def workshop_from(given: argparse.Namespace) -> Workshop:
    languages = (given.judge,) if given.judge else Profiles._fields
    return Workshop(given.data, given.work, given.jobs, PARTS.get(given.only, WHOLE), languages)


@cache
def _pool(jobs: int) -> ProcessPoolExecutor:
    """One for the whole command, so that each process loads each model once."""
    threads = max(1, (os.cpu_count() or 1) // jobs)
    return ProcessPoolExecutor(jobs, get_context("spawn"), torch.set_num_threads, (threads,))


def _parts(whole: Sequence[T], size: int) -> list[Sequence[T]]:
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def _length(texts: tuple[str, ...]) -> int:
    return sum(map(len, texts))
