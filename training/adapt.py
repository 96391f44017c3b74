"""Train the adapters of the entailment models, and put them in the package.

The heads that read those models must then be trained again.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from safetensors.torch import save

from ragtriage.base.files import digest
from ragtriage.judges.local import models
from ragtriage.judges.local.profile import SHIPPED, Profile, shipped_profiles
from training.adapter import Lesson, trained_adapter
from training.courses import is_for_adapters, is_in_the_course
from training.documents import document_examples
from training.fitting import balancing_weight
from training.inputs import Example
from training.parts import Part
from training.rows import GOOD, language_of
from training.train import ship
from training.workshop import Workshop, arguments_of_any_command


class Plan(NamedTuple):
    """The adapter is for the model that does the task `model_of`, and it learns the `tasks`."""

    language: str
    model_of: str
    tasks: tuple[str, ...]
    epochs: int
    rate: float


# At a rate of 2.5e-3, the multilingual model forgets all that it knew.
PLANS = {
    "base": Plan("english", "support", ("support", "concluding"), 2, 2e-3),
    "large": Plan("english", "rechecking", ("support", "concluding", "meeting"), 2, 8e-4),
    "multilingual": Plan("multilingual", "support", ("support", "concluding", "meeting"), 2, 1e-3),
}


def adapt(workshop: Workshop, name: str, plan: Plan) -> None:
    profile: Profile = getattr(shipped_profiles(), plan.language)
    spoken = ("english", plan.language)  # the multilingual model takes the English examples too
    lessons = []
    for task in plan.tasks:
        examples = [one for one in _examples(workshop, task) if language_of(one.set) in spoken]
        lessons += lessons_from(examples, task, profile)
    pinned = profile.models[plan.model_of]
    tokenizer, model = models.pretrained(pinned)
    model = model.to(models.device()).float()
    content = save(trained_adapter(tokenizer, model, lessons, plan.epochs, plan.rate))
    (SHIPPED / str(pinned.adapter)).unlink()
    file = SHIPPED / f"adapter-{name}-{digest(content.hex())[:12]}.safetensors"
    file.write_bytes(content)
    for language, own in shipped_profiles()._asdict().items():  # both judges use the large model
        for task, one in own.models.items():
            if one.adapter == pinned.adapter:
                own.models[task] = one.model_copy(update={"adapter": file.name})
        ship(language, own)


def lessons_from(examples: Sequence[Example], task: str, profile: Profile) -> list[Lesson]:
    """A text that may meet a need is the premise, and the need stands in the place of a claim."""
    sizes = Counter((one.set, one.labels in GOOD) for one in examples)
    lessons = []
    for one in examples:
        premise, hypothesis = one.texts[::-1] if task == "meeting" else one.texts
        allowed = tuple(label in one.labels for label in profile.models[task].labels)
        weight = balancing_weight(sizes, one.set, one.labels in GOOD)
        lessons.append(Lesson(task, premise, hypothesis, allowed, weight))
    return lessons


@cache  # the adapters share them
def _examples(workshop: Workshop, task: str) -> list[Example]:
    found = workshop.examples_from_rows(task, partial(_is_wanted, task))
    if task == "support":
        found += document_examples()
    return found


def _is_wanted(task: str, set: str, group: str) -> bool:
    return is_for_adapters(set, group) and is_in_the_course(language_of(set), task, set, group)


if __name__ == "__main__":
    parser = arguments_of_any_command(__doc__)
    parser.add_argument("--adapters", nargs="+", choices=PLANS, default=list(PLANS))
    given = parser.parse_args()
    no_heads = Part((), (), ())  # so the shipped taggers cut up the examples
    for name in given.adapters:
        adapt(Workshop(given.data, given.work, given.jobs, no_heads), name, PLANS[name])
