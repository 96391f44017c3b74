"""Having a provider run a batch: uploading, waiting and downloading.

A ticket in the folder is written before each step that costs money, so a run that was killed takes
up the batch that it had begun.
"""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import openai

from ragtriage.base.console import note
from ragtriage.base.errors import UserError
from ragtriage.base.files import write_text
from ragtriage.base.messages import joined
from ragtriage.llm.account import Account
from ragtriage.llm.connection import refusal_of

T = TypeVar("T")
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 60  # times the first
_FAILED_LOOKS = 12
_ENDED = ("completed", "failed", "expired", "cancelled")
_PASSING = (openai.APIConnectionError, openai.InternalServerError, openai.RateLimitError)


class BatchService:
    def __init__(self, account: Account, folder: Path) -> None:
        self._account, self._folder = account, folder

    def submit(self, requests: Path) -> None:
        content = requests.read_bytes()
        with self._explained():
            upload = partial(self._account.openai.files.create, purpose="batch")
            uploaded = _patiently(lambda: upload(file=(requests.name, content)))
        url = json.loads(content.partition(b"\n")[0])["url"]
        ticket = {"file": uploaded.id, "url": url, "uploaded_at": uploaded.created_at}
        write_text(self._folder / f"ticket-{requests.stem[-8:]}.json", json.dumps(ticket))

    def collect(self) -> None:
        """Start the batch of each ticket, wait for them all, and save their replies."""
        tickets = sorted(self._folder.glob("ticket-*.json"))
        with self._explained():
            started = [_patiently(partial(self._started, ticket)) for ticket in tickets]
            for ticket, id in zip(tickets, started, strict=True):
                self._save(self._ended(id), ticket)

    def _started(self, file: Path) -> str:
        """The provider may have taken the batch of a request whose reply never came."""
        ticket, batches = json.loads(file.read_bytes()), self._account.openai.batches
        if "batch" not in ticket:
            earlier = self._made_from(ticket) if ticket.get("was_tried") else None
            write_text(file, json.dumps(ticket | {"was_tried": True}))
            batch = earlier or batches.create(
                input_file_id=ticket["file"], endpoint=ticket["url"], completion_window="24h"
            )
            write_text(file, json.dumps(ticket := ticket | {"batch": batch.id}))
        return str(ticket["batch"])

    def _made_from(self, ticket: dict[str, Any]) -> Any:
        """The newest batches are listed first."""
        for batch in self._account.openai.batches.list(limit=100):
            if batch.input_file_id == ticket["file"]:
                return batch
            if (batch.created_at or 0) < (ticket["uploaded_at"] or 0):
                break
        return None

    def _ended(self, id: str) -> Any:
        said, looks = "", 0
        while True:
            batch = _patiently(partial(self._account.openai.batches.retrieve, id))
            counts = batch.request_counts
            done = (
                f", with {counts.completed:,} of {counts.total:,} requests done" if counts else ""
            )
            if (state := f"The batch {id} is {batch.status.replace('_', ' ')}{done}.") != said:
                note(said := state)
            if batch.status in _ENDED:
                return batch
            _wait(looks := looks + 1)

    def _save(self, batch: Any, ticket: Path) -> None:
        """What an expired batch left unanswered goes into the next one."""
        download = self._account.openai.files.content
        ids = filter(None, (batch.output_file_id, batch.error_file_id))
        text = "\n".join(_patiently(partial(download, id)).content.decode() for id in ids)
        if text.strip():
            name = f"replies-{ticket.stem[-8:]}-{time.time_ns()}.jsonl"
            write_text(self._folder / name, self._account.without_key(text))
        ticket.unlink()
        if batch.status in ("failed", "cancelled") or not text.strip():
            errors = (batch.errors and batch.errors.data) or ()
            why = self._account.quoted(errors[0].message) if errors else "no reason was given"
            raise UserError(
                f"The batch {batch.id} ended as {batch.status}: {why}. Running the same command "
                "again submits what it left unanswered."
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        where = self._account.quoted(self._account.endpoint.base_url)
        go_on = (
            f"Run the same command to go on, or delete the tickets in {self._folder} to start anew."
        )
        try:
            yield
        except openai.APIStatusError as error:
            refusal = refusal_of(error)
            lacks_it = "It may have no batch service: use judge.batch.dir alone."
            remedy = lacks_it if refusal.fault == "address" else self._account.remedy(refusal.fault)
            said = f"{where} answered {self._account.quoted(refusal)}."
            raise UserError(joined(filter(None, (said, remedy, go_on)))) from None
        except openai.APIConnectionError:
            raise UserError(f"Cannot reach {where}. {go_on}") from None


def _patiently(step: Callable[[], T]) -> T:
    for looks in range(_FAILED_LOOKS - 1):
        try:
            return step()
        except _PASSING:
            _wait(looks)
    return step()


def _wait(looks: int) -> None:
    time.sleep(_FIRST_WAIT * min(2 ** min(looks, 10), _LONGEST_WAIT))
