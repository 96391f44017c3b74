"""A request that gave no reply, which costs the rows that needed it and no more."""

from __future__ import annotations


class RequestFailed(Exception):
    """One request gave nothing usable. `reason` is the code for the rows that needed it."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Awaited(RequestFailed):
    """The request waits in a batch. No run ends with such a row."""

    def __init__(self) -> None:
        super().__init__("awaited", "its reply is awaited")
