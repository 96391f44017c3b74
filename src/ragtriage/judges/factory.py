"""The judge that a `judge` setting, or a user's object, stands for."""

from __future__ import annotations

from ragtriage.base.errors import UserError
from ragtriage.config.settings import JudgeSettings
from ragtriage.judges.llm.setup import LLMSetup
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.setup import LocalSetup
from ragtriage.judges.own import OwnSetup
from ragtriage.judges.protocol import Judge
from ragtriage.judges.setup import JudgeSetup


def set_up(settings: JudgeSettings, api_key: str | None = None) -> JudgeSetup:
    """`api_key` takes the place of the one in the environment, and is never stored."""
    if settings.name == "local":
        return LocalSetup(settings, shipped_profiles())
    if settings.name == "custom":
        return OwnSetup(settings)
    return LLMSetup(settings, api_key)


def set_up_own(judge: Judge) -> JudgeSetup:
    if not callable(getattr(judge, "judge", None)):
        raise UserError(
            "A judge is a preset's name, or an object with a method `judge(questions)`."
        )
    return OwnSetup(JudgeSettings(name="custom", model=type(judge).__qualname__), judge)
