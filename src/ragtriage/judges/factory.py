"""The judge that a `judge` setting, or a user's object, stands for."""

from __future__ import annotations

from pathlib import Path

from ragtriage.base.errors import UserError
from ragtriage.config.settings import JudgeSettings
from ragtriage.judges.cascade import CascadeSetup
from ragtriage.judges.fitted import Fitted, read_profile
from ragtriage.judges.llm.setup import LLMSetup
from ragtriage.judges.local.judge import with_heads
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.setup import LocalSetup
from ragtriage.judges.own import OwnSetup
from ragtriage.judges.protocol import Judge
from ragtriage.judges.setup import JudgeSetup


def set_up(settings: JudgeSettings, api_key: str | None = None) -> JudgeSetup:
    """`api_key` takes the place of the one in the environment, and is never stored."""
    if settings.name == "custom":
        return OwnSetup(settings)
    fitted = read_profile(Path(settings.profile).expanduser()) if settings.profile else Fitted()
    if settings.name == "local":
        return _local(settings, fitted)
    if settings.name == "cascade":
        local = JudgeSettings(name="local", replicate=settings.replicate, profile=settings.profile)
        first = _local(local, fitted)
        return CascadeSetup(settings, api_key, examples=fitted.examples, first=first)
    return LLMSetup(settings, api_key, examples=fitted.examples)


def _local(settings: JudgeSettings, fitted: Fitted) -> LocalSetup:
    return LocalSetup(settings, with_heads(shipped_profiles(), fitted.local))


def set_up_own(judge: Judge) -> JudgeSetup:
    if not callable(getattr(judge, "judge", None)):
        raise UserError(
            "A judge is a preset's name, or an object with a method `judge(questions)`."
        )
    return OwnSetup(JudgeSettings(name="custom", model=type(judge).__qualname__), judge)
