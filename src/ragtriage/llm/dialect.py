"""The parameters that a server has rejected, and what is sent in their place."""

from __future__ import annotations

import logging
import re
from typing import Any

import openai

from ragtriage.llm.faults import message_of

log = logging.getLogger(__name__)

_FALLBACKS: dict[str, str | None] = {
    "max_tokens": "max_completion_tokens",
    "temperature": None,
    "json_schema": "json_object",
    "json_object": None,
}
_NAMES_THE_FORMAT = re.compile(r"response.format|json.schema|json.object")


class Dialect:
    def __init__(self) -> None:
        self._rejected: set[str] = set()

    def translated(self, body: dict[str, Any]) -> dict[str, Any]:
        sent = {}
        for parameter, value in body.items():
            if parameter == "response_format":
                if kind := self._accepted(value["type"]):
                    sent[parameter] = value if kind == value["type"] else {"type": kind}
            elif name := self._accepted(parameter):
                sent[name] = value
        return sent

    def learn(self, sent: dict[str, Any], error: openai.APIStatusError) -> bool:
        """Whether the refusal names a parameter that was sent, which then is not sent again."""
        said = f"{error.param} {message_of(error)}"
        named = [name for name in ("max_tokens", "temperature") if name in sent and name in said]
        if "response_format" in sent and _NAMES_THE_FORMAT.search(said):
            named.append(sent["response_format"]["type"])
        if not named or error.status_code not in (400, 422, 501):
            return False
        if named[0] not in self._rejected and named[0] != "max_tokens":
            log.warning("%s does not accept %s; going on without.", sent["model"], named[0])
        self._rejected.add(named[0])
        return True

    def _accepted(self, name: str | None) -> str | None:
        while name is not None and name in self._rejected:
            name = _FALLBACKS[name]
        return name
