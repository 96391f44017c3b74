"""A folder of requests and replies in OpenAI's batch format, in the place of a connection."""

from __future__ import annotations

import io
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import webencodings

from ragtriage.base.errors import UserError
from ragtriage.base.files import digest, write_text
from ragtriage.base.scrubbing import scrubbed
from ragtriage.llm.dialect import Dropped, Wanted
from ragtriage.llm.failures import Awaited, RequestFailed
from ragtriage.llm.faults import Refusal
from ragtriage.llm.sender import Answer, Reader, answer_in

Line = dict[str, Any]
MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000  # in a file
_ATTEMPTS = 3
_LASTING = ("request", "overflow", "filter", "forbidden", "model")
_KEPT = "received.jsonl"
# JSON allows these in a string, but some readers end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class Batch:
    """An id is `request-dialect-attempt`, so a run retraces its earlier rounds from the replies alone.

    Requests of another `draw` have other ids.
    """

    def __init__(self, folder: Path, draw: str | None = None, is_submitted: bool = False) -> None:
        self.folder, self.is_submitted, self._draw = folder, is_submitted, draw
        self.pending: dict[str, Line] = {}
        files = [*folder.glob(_KEPT), *sorted(folder.glob("replies*.jsonl"))]
        self._replies: dict[str, Line] = {}
        for line in (line for file in files for line in _lines(file)):
            if _is_answered(line) or line["custom_id"] not in self._replies:
                self._replies[line["custom_id"]] = line
        self._answered = defaultdict(list)
        for id in (id for id, line in self._replies.items() if _is_answered(line)):
            self._answered[id.partition("-")[0]].append(id)
        self.has_answers = bool(self._answered)

    def send(self, wanted: Wanted, dropped: Dropped, read: Reader) -> Answer:
        request = digest([self._draw, wanted.path, wanted.body, wanted.extra])[:32]
        for id in self._answered.get(request, ()):
            if isinstance(found := self._reply(id, wanted, read), Answer):
                return found
        for attempt in range(_ATTEMPTS):
            if (id := f"{request}-{dropped.value}-{attempt}") not in self._replies:
                url, body = f"/v1{wanted.path}", wanted.without(dropped)
                self.pending[id] = {"custom_id": id, "method": "POST", "url": url, "body": body}
                raise Awaited
            found = self._reply(id, wanted, read)
            if isinstance(found, Refusal) and (found.fault in _LASTING or found.blames_a_parameter):
                raise found
        trouble = scrubbed(str(found))[:300]
        raise RequestFailed(
            "request_failed", f"the request failed in {_ATTEMPTS} batches: {trouble}"
        )

    def write_requests(self) -> list[Path]:
        """Leave just the pending requests in the folder. A file's name is the digest of its ids."""
        written = []
        for part in _in_files(self.pending):
            written.append(file := self.folder / f"requests-{digest(list(part))[:8]}.jsonl")
            write_text(file, "".join(part.values()))
        for old in set(self.folder.glob("requests*.jsonl")) - set(written):
            old.unlink()
        if written and self._replies and not self.is_submitted:
            # The next round's replies may be saved over these, and a repair needs both.
            kept = "".join(f"{json.dumps(line)}\n" for line in self._replies.values())
            write_text(self.folder / _KEPT, kept)
        return written

    def _reply(self, id: str, wanted: Wanted, read: Reader) -> Answer | Refusal:
        line = self._replies[id]
        response = line.get("response") or {}
        if not _is_answered(line):
            body = line.get("error") or response.get("body")
            return Refusal(response.get("status_code") or 500, body, wanted.prompt)
        try:
            return answer_in(response.get("body"), wanted, Dropped(int(id.split("-")[1])), read)
        except Refusal as refusal:
            return refusal


def _is_answered(line: Line) -> bool:
    return not line.get("error") and (line.get("response") or {}).get("status_code") == 200


def _in_files(pending: dict[str, Line]) -> Iterator[dict[str, str]]:
    """One endpoint to a file. Requests that open alike stand together, for a server's prompt cache."""
    ordered = sorted(pending.values(), key=lambda line: (line["url"], json.dumps(line["body"])))
    for _, lines in groupby(ordered, lambda line: line["url"]):
        part: dict[str, str] = {}
        size = 0
        for line in lines:
            text = json.dumps(line, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"
            if len(part) == MOST_REQUESTS or (part and size + len(text.encode()) > MOST_BYTES):
                yield part
                part, size = {}, 0
            part[line["custom_id"]], size = text, size + len(text.encode())
        yield part


def _lines(file: Path) -> Iterator[Line]:
    try:
        text, _ = webencodings.decode(file.read_bytes(), "utf-8", errors="strict")
    except (OSError, UnicodeDecodeError) as error:
        raise UserError(f"Cannot read {file} as UTF-8 text: {error}.") from error
    for number, written in enumerate(io.StringIO(text, newline=None), 1):
        if not written.strip():
            continue
        try:
            line = json.loads(written)
        except ValueError:
            line = None
        if not _is_a_reply(line):
            raise UserError(
                f"{file}, line {number}: it is not a whole reply in OpenAI's batch format, with a "
                "custom_id and a response or an error. Delete the line to have it asked again."
            )
        yield line


def _is_a_reply(line: Any) -> bool:
    if not isinstance(line, dict) or not isinstance(line.get("custom_id"), str):
        return False
    response = line.get("response")
    has_status = isinstance(response, dict) and isinstance(response.get("status_code"), int)
    return has_status or (not response and bool(line.get("error")))
