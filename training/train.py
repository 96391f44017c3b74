"""Train the local judge's heads, calibrate them, and put them in the package."""

from __future__ import annotations

import shutil
from pathlib import Path

from ragtriage.judges.local.profile import SHIPPED, Profile, Profiles
from training.calibration import calibrated
from training.rows import SPLITS, Split
from training.workshop import Workshop, from_the_command_line


def train(workshop: Workshop) -> None:
    """The heads of the folds are needed too: a head is too sure of the rows that it was trained on."""
    for language in Profiles._fields:
        workshop.train(language, "roles", [Split()])
        for task in ("support", "meeting"):
            workshop.train(language, task, [Split(), *SPLITS])
        ship(language, calibrated(workshop, language, Split()))


def ship(language: str, profile: Profile) -> None:
    for old in SHIPPED.glob(f"{language}-*.safetensors"):
        old.unlink()
    for task, model in profile.models.items():
        if model.head:
            name = Path(shutil.copyfile(model.head, SHIPPED / Path(model.head).name)).name
            profile.models[task] = model.model_copy(update={"head": name})
    text = profile.model_dump_json(indent=2, exclude_defaults=True)
    (SHIPPED / f"{language}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    train(from_the_command_line(__doc__))
