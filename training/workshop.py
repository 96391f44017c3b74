"""The folder in which training keeps what it has made, so that a stopped command goes on from there."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, delayed

from ragtriage.judges.local.profile import Profile, Profiles, shipped_profiles
from ragtriage.judges.local.steps import Steps
from training import adapters, inputs, public, written
from training.adapters import Recipe
from training.inputs import Example
from training.rows import Row, Split

T = TypeVar("T")
RECIPES = {
    "roles": Recipe(epochs=3, rate=1.5e-3),
    "support": Recipe(epochs=1, rate=8e-4),
    "quick_support": Recipe(epochs=1, rate=1.2e-3),
    "meeting": Recipe(epochs=2, rate=1e-3),
}
_ROWS_A_JOB = 400
Step = Callable[[Row, Profile], Steps[list[T]]]


@dataclass(frozen=True)
class Workshop:
    """Empty `work` after any change to the data, the examples or the judge's code."""

    data: Path
    work: Path
    jobs: int

    def each(self, function: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> list[T]:
        return list(Parallel(self.jobs, batch_size=1)(delayed(function)(*one) for one in arguments))

    def claim_rows(self) -> list[Row]:
        return [*public.claim_rows(self.data), *written.claim_rows()]

    def passage_rows(self) -> list[Row]:
        return [*public.passage_rows(self.data), *written.passage_rows()]

    def answer_rows(self) -> list[Row]:
        return [*public.answer_rows(self.data), *written.answer_rows()]

    def run(self, step: Step[T], rows: Sequence[Row], profile: Profile) -> list[T]:
        starts = range(0, len(rows), _ROWS_A_JOB)
        jobs = ((step, rows[n : n + _ROWS_A_JOB], profile, self.work) for n in starts)
        return [one for found in self.each(inputs.run, jobs) for one in found]

    def prepare(self) -> None:
        """The tagger comes first, since it says what the other models are to read."""
        self.work.mkdir(parents=True, exist_ok=True)
        self._keep("roles", lambda: list(inputs.role_examples(self.data)))
        self.train([(name, "roles", Split()) for name in Profiles._fields])
        english, multilingual = (
            self.profile(name, Split(), ["roles"]) for name in Profiles._fields
        )
        self._keep("support", lambda: self.run(inputs.support_examples, self.claim_rows(), english))

        def meeting() -> list[Example]:
            foreign = [row for row in self.passage_rows() if row.set == "nomiracl"]
            own = [row for row in self.passage_rows() if row.set != "nomiracl"]
            return [
                *self.run(inputs.passage_examples, own, english),
                *self.run(inputs.passage_examples, foreign, multilingual),
                *self.run(inputs.answer_examples, self.answer_rows(), english),
            ]

        self._keep("meeting", meeting)

    def examples(self, language: str, task: str, split: Split) -> list[Example]:
        lines = json.loads((self.work / f"{task.removeprefix('quick_')}.json").read_bytes())
        foreign = ("nomiracl", "roles-languages") if language == "english" else ()
        return [
            Example(set, group, tuple(texts), tuple(labels), tuple(map(tuple, stretches)))
            for set, group, texts, labels, stretches in lines
            if set not in foreign and not split.keeps_apart(set, group)
        ]

    def train(self, wanted: Iterable[tuple[str, str, Split]]) -> None:
        """Each is the name of a profile, a task and a split."""
        self.each(self._train, [one for one in wanted if not self.adapter(*one)])

    def adapter(self, language: str, task: str, split: Split) -> Path | None:
        return next((self.work / split.name).glob(f"{language}-{task}-*.safetensors"), None)

    def profile(self, language: str, split: Split, tasks: Collection[str]) -> Profile:
        """The shipped one with the split's adapters for these tasks, and the one tagger.

        The quick model is kept only if asked for. Without it, the larger one reads every claim.
        """
        shipped: Profile = getattr(shipped_profiles(), language)
        models = dict(shipped.models)
        if "quick_support" not in tasks:
            models.pop("quick_support", None)
        for task in models.keys() & {"roles", *tasks}:
            if not (file := self.adapter(language, task, Split() if task == "roles" else split)):
                raise FileNotFoundError(f"{language} {task} is not trained for {split.name}")
            models[task] = models[task].model_copy(update={"adapter": str(file.resolve())})
        return shipped.model_copy(update={"models": models})

    def _train(self, language: str, task: str, split: Split) -> None:
        pinned = getattr(shipped_profiles(), language).models[task]
        content = adapters.adapter_of(pinned, self.examples(language, task, split), RECIPES[task])
        (folder := self.work / split.name).mkdir(exist_ok=True)
        print(f"Trained {adapters.stored(content, f'{language}-{task}', folder)}", flush=True)

    def _keep(self, task: str, make: Callable[[], list[Example]]) -> None:
        if not (file := self.work / f"{task}.json").exists():
            file.write_text(json.dumps(make()), encoding="utf-8")


def from_the_command_line(description: str | None) -> Workshop:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of the public sets")
    parser.add_argument("work", type=Path, help="a folder for what is made on the way")
    parser.add_argument("--jobs", type=int, default=2, help="how many processes to use")
    return Workshop(**vars(parser.parse_args()))
