"""What a refusal leads to: a plainer request, a failed row or a stopped run."""

from __future__ import annotations

import json
import threading
from typing import TYPE_CHECKING, Any

from ragtriage.base.errors import UserError
from ragtriage.base.messages import Message, message_of
from ragtriage.llm.account import Account
from ragtriage.llm.breaker import Breaker
from ragtriage.llm.connection import Connection
from ragtriage.llm.dialect import Dialect, Dropped, Wanted
from ragtriage.llm.failures import RequestFailed
from ragtriage.llm.faults import Refusal
from ragtriage.llm.sender import Answer, Reader, Sender
from ragtriage.llm.usage import Usage

if TYPE_CHECKING:
    from ragtriage.llm.batch import Batch

_ROW_REASONS = {"overflow": "context_overflow", "filter": "refused", "forbidden": "refused"}
# Towards stopping a run in which nothing has worked. One flagged item has several requests.
_WEIGHTS = {"context_overflow": 0.0, "refused": 0.5, "request_failed": 2.0}


class Transport:
    """`spent` is all that went through it."""

    def __init__(self, account: Account, batch: Batch | None = None) -> None:
        self.breaker, self.spent = Breaker(), Usage()
        self._account, self._batch = account, batch
        self._sender: Sender = batch or Connection(account, self.breaker)
        # A refusal in a batch comes a round late, and every server of batches takes the newer name.
        self._dialect = Dialect(Dropped.MAX_TOKENS if batch else Dropped(0))
        self._exploring, self._counting = threading.Lock(), threading.Lock()
        self.breaker.has_worked = bool(batch and batch.has_answers)

    def post(self, wanted: Wanted, read: Reader, usage: Usage) -> Any:
        """What `read` makes of the reply's JSON."""
        try:
            answer = self._in_some_dialect(wanted, read)
        except Refusal as refusal:
            raise self._consequence(refusal) from None
        except UserError as error:
            raise self.breaker.trip(message_of(error)) from None
        at_half_price = {"batch": True} if self._batch and self._batch.is_submitted else {}
        usage.sent = json.dumps(wanted.parameters(answer.dropped) | at_half_price)
        with self._counting:
            for total in (usage, self.spent):
                total.requests += 1
                total.seconds += answer.seconds
                total.add(answer.counts)
        return answer.value

    def _in_some_dialect(self, wanted: Wanted, read: Reader) -> Answer:
        """One thread looks for a form that the server takes, and the others then use it."""
        while True:
            tried = self._dialect.dropped
            try:
                return self._in_dialect(wanted, tried, read)
            except Refusal as raised:
                refusal = raised
            if refusal.fault not in ("request", "down"):
                raise refusal
            with self._exploring:
                if self._dialect.dropped == tried:
                    return self._stepping_down(wanted, tried, refusal, read)

    def _stepping_down(
        self, wanted: Wanted, tried: Dropped, refusal: Refusal, read: Reader
    ) -> Answer:
        while (plainer := self._dialect.next_try(wanted, tried, refusal)) is not None:
            try:
                return self._in_dialect(wanted, tried := plainer, read)
            except Refusal as raised:
                refusal = raised
            if refusal.fault not in ("request", "down"):
                break
        raise refusal

    def _in_dialect(self, wanted: Wanted, dropped: Dropped, read: Reader) -> Answer:
        answer = self._sender.send(wanted, dropped, read)
        self._dialect.worked(answer.dropped, wanted.body["model"])
        return answer

    def _consequence(self, refusal: Refusal) -> Exception:
        """Where other requests work, a bare 403 is about this one."""
        said, fault = self._account.quoted(refusal), refusal.fault
        where = self._account.endpoint.base_url
        remedy = self._account.remedy(fault)
        if remedy and not (fault == "forbidden" and self.breaker.has_worked):
            return self.breaker.trip(Message(f"{where} answered {said}. ", remedy))
        reason = _ROW_REASONS.get(fault, "request_failed")
        self.breaker.unusable(f"{where} refuses every request, with {said}.", _WEIGHTS[reason])
        return RequestFailed(reason, said)
