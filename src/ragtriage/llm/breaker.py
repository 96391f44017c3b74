"""When to stop sending any request."""

from __future__ import annotations

import threading

from ragtriage.base.errors import UserError
from ragtriage.base.messages import with_texts_changed
from ragtriage.base.scrubbing import without_url_secrets
from ragtriage.base.threads import stop_if_asked

_IN_A_ROW = 8
_IN_A_ROW_AFTER_A_SUCCESS = 48


class Breaker:
    """Stops every thread once the endpoint is known to be unusable.

    A few requests that always fail must not stop a run, so an endpoint that has been seen to work
    is given more failures in a row than one that never has.
    """

    def __init__(self) -> None:
        self.has_worked = False
        self._failures = 0.0
        self._message = ""
        self._tripped = threading.Event()

    def succeeded(self) -> None:
        self.has_worked, self._failures = True, 0

    def failed(self, message: str, unreachable: bool = False) -> None:
        """Finding no server at all weighs as much as a whole row of bad replies."""
        self._failures += _IN_A_ROW if unreachable else 1
        if self._failures >= (_IN_A_ROW_AFTER_A_SUCCESS if self.has_worked else _IN_A_ROW):
            raise self.trip(message)

    def unusable(self, message: str, weight: float) -> None:
        """What is wrong with one item stops only a run in which nothing has worked."""
        if not self.has_worked:
            self._failures += weight
            if self._failures >= _IN_A_ROW:
                raise self.trip(message)

    def trip(self, message: str) -> UserError:
        self._message = self._message or with_texts_changed(message, without_url_secrets)
        self._tripped.set()
        return UserError(self._message)

    def wait(self, seconds: float) -> None:
        """Every request comes by here first."""
        if self._tripped.wait(seconds):
            raise UserError(self._message)
        stop_if_asked()
