"""A request that failed, which costs the rows that needed it and no more."""

from __future__ import annotations


class RequestFailed(Exception):
    """One request gave nothing usable. `reason` is the code for the rows that needed it."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
