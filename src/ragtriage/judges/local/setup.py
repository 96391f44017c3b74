"""What the local judge says of itself."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ragtriage.judges.cache import Cache
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.local.judge import LocalJudge, handles, profile_for, version_of
from ragtriage.judges.local.profile import SHIPPED, Model, Profiles
from ragtriage.judges.protocol import Judge
from ragtriage.judges.setup import Identity, JudgeSetup

MEASURED = SHIPPED / "agreement.json"  # python -m benchmarks.local_judge writes it


@dataclass(frozen=True)
class LocalSetup(JudgeSetup):
    profiles: Profiles

    decided_by = "local"
    summary = "Small models on this machine. No key, and no cost."
    limits = (
        "The local judge often cannot follow an inference across facts. It marks a conclusion that "
        "it cannot settle as unverifiable, and scores only the grounds.",
    )

    def start(self, cache: Path) -> Judge:
        return LocalJudge(self.profiles, Cache(cache), self.settings.replicate)

    def identity(self, kinds: Sequence[Kind]) -> Identity:
        versions = {kind.name: version_of(kind, self.profiles) for kind in kinds}
        models = {
            f"{'' if profile.in_english else 'multilingual_'}{task}": _name_of(model)
            for profile in self.profiles
            for kind in kinds
            for task, model in profile_for(kind, profile).models.items()
        }
        return {"name": self.settings.name, "models": models, "versions": versions}

    def declines(self, kind: Kind) -> bool:
        return not handles(kind)

    def measured(self, identity: Identity) -> list[dict[str, Any]] | None:
        """The figures hold for the versions that they were measured on, only."""
        recorded = json.loads(MEASURED.read_bytes())
        versions = identity["versions"]
        if any(versions.get(kind, then) != then for kind, then in recorded["versions"].items()):
            return None
        return list(recorded["measured"])


def _name_of(model: Model) -> str:
    return "+".join([f"{model.repository}@{model.revision}", *model.own_files])
