"""A judge as the rest of the program knows it: what it says of itself, and how to start it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from ragtriage.config.settings import JudgeSettings, Price
from ragtriage.judges.cache import cache_scope
from ragtriage.judges.kinds.kind import Kind
from ragtriage.judges.protocol import DecidedBy, Judge

Identity = dict[str, Any]


class Tiers(NamedTuple):
    local: JudgeSetup
    llm: JudgeSetup


@dataclass(frozen=True)
class JudgeSetup(ABC):
    """Making one loads no model and opens no connection, and it can be sent to another machine."""

    settings: JudgeSettings

    decided_by: ClassVar[DecidedBy]
    sends_requests: ClassVar[bool] = False
    runs_on_workers: ClassVar[bool] = True
    has_preset: ClassVar[bool] = True  # settings alone can name it, as on a command line
    summary: ClassVar[str] = ""
    limits: ClassVar[tuple[str, ...]] = ()  # what it cannot do, for a report to say

    @abstractmethod
    def start(self, cache: Path) -> Judge: ...

    @abstractmethod
    def identity(self, kinds: Sequence[Kind]) -> Identity:
        """What must be equal for two runs' verdicts of these kinds to be on one scale.

        Its `versions` hold each kind's own, so a change to one kind leaves the others comparable.
        """

    def declines(self, kind: Kind) -> bool:
        """Whether it is known, before any is asked, that it answers no question of this kind."""
        return False

    def estimator(self, cache: Path) -> Judge | None:
        """A judge that guesses the cost of each request and sends none. None if judging is free."""
        return None

    def measured(self, identity: Identity) -> list[dict[str, Any]] | None:
        """Its agreement with people's labels, if that was measured for the judge of `identity`."""
        return None

    def own_code(self) -> object | None:
        """The user's object, which may change while every setting stays the same."""
        return None

    @property
    def tiers(self) -> Tiers | None:
        """The two judges that share the work, if it is a cascade."""
        return None

    @property
    def price(self) -> Price:
        return self.settings.price

    @property
    def label(self) -> str:
        """Its name among the other judges of a panel."""
        return self.settings.model or self.settings.name

    def shares_verdicts_with(self, other: JudgeSetup) -> bool:
        ours, theirs = (
            (type(one), cache_scope(one.settings), one.settings.profile, one.settings.share)
            for one in (self, other)
        )
        return ours == theirs and self.own_code() is other.own_code()
