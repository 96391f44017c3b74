"""The judge that a `judge` setting stands for, and what identifies it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ragtriage.base.files import digest
from ragtriage.config.settings import JudgeSettings
from ragtriage.judges.cache import Cache
from ragtriage.judges.protocol import Judge


def make_judge(settings: JudgeSettings, cache_folder: Path, api_key: str | None = None) -> Judge:
    if settings.name == "local":
        from ragtriage.judges.local.judge import LocalJudge

        return LocalJudge(Cache(cache_folder), settings.replicate)
    from ragtriage.judges.llm.judge import LLMJudge

    return LLMJudge(settings, Cache(cache_folder), api_key)


def make_estimator(settings: JudgeSettings, cache_folder: Path) -> Judge:
    from ragtriage.judges.llm.estimate import EstimatingJudge

    return EstimatingJudge(settings, Cache(cache_folder))


def identity(settings: JudgeSettings) -> dict[str, Any]:
    """What must be equal for two runs' scores to be on one scale."""
    if settings.name == "local":
        from ragtriage.judges.local import judge, models, weights

        return {
            "name": "local",
            "models": {
                task: f"{name}@{commit}" for task, (name, commit, _) in models.MODELS.items()
            },
            "prompts": f"{judge.VERSION}-{digest(weights.WEIGHTS)[:8]}",
        }
    if settings.name == "custom":
        return {"name": "custom", "model": settings.model}
    from ragtriage.judges.llm import prompts

    return {
        "name": settings.name,
        "model": settings.model,
        "temperature": settings.temperature,
        "embedding_model": settings.embedding.model,
        "prompts": digest(prompts.INSTRUCTIONS)[:8],
    }
