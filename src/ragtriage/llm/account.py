"""An endpoint's address and key. The key goes to that endpoint, and into no message."""

from __future__ import annotations

import os
import re
from functools import cached_property

import openai

from ragtriage.base.errors import UserError
from ragtriage.base.scrubbing import scrubbed, secrets_in_url
from ragtriage.config.settings import Endpoint
from ragtriage.llm.faults import Fault

_CONNECT_SECONDS = 4


class Account:
    """`section` is the prefix of this endpoint's settings, for messages that say what to change."""

    def __init__(self, endpoint: Endpoint, section: str, api_key: str | None) -> None:
        for name in ("model", "base_url"):
            if not getattr(endpoint, name):
                raise UserError(f"This endpoint has no default {name}: set {section}.{name}.")
        self.endpoint, self.section = endpoint, section
        self._key = (api_key or os.environ.get(endpoint.api_key_env or "", "")).strip()

    @cached_property
    def openai(self) -> openai.OpenAI:
        """A run that sends nothing needs no key."""
        variable = self.endpoint.api_key_env
        if variable and not self._key:
            raise UserError(
                f"{variable} is not set. Export your key in it, or set "
                f"{self.section}.api_key_env to another variable (null if the server needs no key)."
            )
        if not re.fullmatch(r"[!-~]*", self._key):
            raise UserError("The API key holds a space or an odd character: copy it again.")
        client = openai.OpenAI(
            base_url=self.endpoint.base_url,
            api_key=self._key or "none",  # given none, the client would send OPENAI_API_KEY
            max_retries=0,
            timeout=openai.Timeout(self.endpoint.timeout, connect=_CONNECT_SECONDS),
        )
        if variable != "OPENAI_API_KEY":
            client.organization = client.project = None
        return client

    def without_key(self, text: str) -> str:
        # A short placeholder such as "x" is no secret, and replacing it would garble replies.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def quoted(self, trouble: object) -> str:
        secrets = [self._key, *secrets_in_url(self.endpoint.base_url)]
        return scrubbed(str(trouble), secrets)[:300].rstrip(".")

    def remedy(self, fault: Fault) -> str | None:
        """What to do about a fault that no retry can get past."""
        section, variable = self.section, self.endpoint.api_key_env
        match fault:
            case "billing":
                return "Add credit to the account."
            case "key" | "forbidden" if variable:
                return f"Check the key in {variable}."
            case "key" | "forbidden":
                return f"Set {section}.api_key_env to the variable that holds its key."
            case "model":
                return f"Check {section}.model, which is {self.endpoint.model!r}."
            case "address":
                return f"Check {section}.base_url, which usually ends in /v1, and {section}.model."
        return None
