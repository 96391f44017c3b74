"""Train the local judge's adapters on all the data, and put them in the package."""

from __future__ import annotations

import shutil
from pathlib import Path

from ragtriage.judges.local.profile import SHIPPED, Profile, Profiles, shipped_profiles
from training.rows import Split
from training.workshop import RECIPES, Workshop, from_the_command_line


def shipped_adapters() -> list[tuple[str, str, Split]]:
    profiles = shipped_profiles()._asdict().items()
    return [
        (name, task, Split()) for task in RECIPES for name, one in profiles if task in one.models
    ]


def train(workshop: Workshop) -> None:
    workshop.prepare()
    workshop.train(shipped_adapters())
    for old in SHIPPED.glob("*.safetensors"):
        old.unlink()
    for language in Profiles._fields:
        profile = workshop.profile(language, Split(), RECIPES)
        for task, model in profile.models.items():
            if model.adapter:
                name = Path(shutil.copy(model.adapter, SHIPPED)).name
                profile.models[task] = model.model_copy(update={"adapter": name})
        ship(language, profile)


def ship(language: str, profile: Profile) -> None:
    text = profile.model_dump_json(indent=2, exclude_defaults=True)
    (SHIPPED / f"{language}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    train(from_the_command_line(__doc__))
