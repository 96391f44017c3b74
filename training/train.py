"""Train the local judge's heads, calibrate them, and put them in the package."""

from __future__ import annotations

import shutil
from pathlib import Path

from ragtriage.judges.local.profile import BORROWED, OF_A_CLAIM, OF_A_NEED, SHIPPED, Profile
from training.calibration import calibrated
from training.parts import WITHOUT_FOLDS
from training.rows import SPLITS, Split
from training.workshop import Workshop, arguments, workshop_from


def train(workshop: Workshop) -> None:
    """The heads of the folds are needed too: a head is too sure of the rows that it was trained on."""
    for language in workshop.languages:
        for task in WITHOUT_FOLDS:
            workshop.train(language, task, [Split()])
    for language in workshop.languages:
        for task in (*OF_A_NEED, *OF_A_CLAIM):
            workshop.train(language, task, [Split(), *SPLITS])
        ship(language, calibrated(workshop, language, Split()))


def ship(language: str, profile: Profile) -> None:
    if not profile.in_english:
        profile = profile.only(
            profile.models.keys() - BORROWED, [*profile.weights, *profile.thresholds]
        )
    for task, model in profile.models.items():
        if model.head and not (SHIPPED / Path(model.head).name).exists():
            shutil.copy(model.head, SHIPPED)
        name = model.head and Path(model.head).name
        profile.models[task] = model.model_copy(update={"head": name})
    for file in SHIPPED.glob(f"{language}-*.safetensors"):
        if file.name not in (model.head for model in profile.models.values()):
            file.unlink()
    text = profile.model_dump_json(indent=2, exclude_defaults=True)
    (SHIPPED / f"{language}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    train(workshop_from(arguments(__doc__).parse_args()))
