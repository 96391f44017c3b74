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
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.protocol import Judge
from ragtriage.judges.setup import Identity, JudgeSetup

MEASURED = Path(__file__).with_name("agreement.json")  # written by benchmarks/accuracy.py


@dataclass(frozen=True)
class LocalSetup(JudgeSetup):
    profile: Profile

    decided_by = "local"
    summary = "Small English models on this machine. No key, and no cost."
    limits = (
        "The local judge reads English only.",
        "A flipped verdict is beyond the local judge: it cannot follow an inference across facts, "
        "so it marks such a conclusion unverifiable and scores only the grounds.",
    )

    def start(self, cache: Path) -> Judge:
        return LocalJudge(self.profile, Cache(cache), self.settings.replicate)

    def identity(self, kinds: Sequence[Kind]) -> Identity:
        versions = {kind.name: version_of(kind, self.profile) for kind in kinds}
        models = {
            task: f"{model.repository}@{model.revision}"
            for kind in kinds
            for task, model in profile_for(kind, self.profile).models.items()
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
