"""An endpoint's address and key. The key goes to that endpoint, and into no message."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import TYPE_CHECKING

from ragtriage.base.errors import UserError
from ragtriage.base.messages import ByDoor, Message, Setting
from ragtriage.base.scrubbing import scrubbed, secrets_in_url
from ragtriage.config.settings import Endpoint
from ragtriage.llm.faults import Fault

if TYPE_CHECKING:
    import openai

_CONNECT_SECONDS = 4


class Account:
    """`section` is the prefix of this endpoint's settings, for messages that say what to change."""

    def __init__(self, endpoint: Endpoint, section: str, api_key: str | None) -> None:
        for name in ("model", "base_url"):
            if not getattr(endpoint, name):
                raise UserError(
                    f"This endpoint has no default {name}: set ", Setting(f"{section}.{name}"), "."
                )
        self.endpoint, self.section = endpoint, section
        self._variable = None if api_key else endpoint.api_key_env  # where the key is from
        self._key = (api_key or os.environ.get(endpoint.api_key_env or "", "")).strip()

    def setting(self, name: str) -> Setting:
        return Setting(f"{self.section}.{name}")

    @cached_property
    def openai(self) -> openai.OpenAI:
        """A run that sends nothing needs no key, and saves the second that this import takes."""
        import openai

        variable = self.endpoint.api_key_env
        if variable and not self._key:
            key = self.setting("api_key_env")
            export = (
                f"{variable} is not set. Export your key in it, or set ",
                key,
                " to another variable (null if the server needs no key).",
            )
            raise UserError(ByDoor(export, app=("There is no key. Paste one under ", key, ".")))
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
        model, address, key = map(self.setting, ("model", "base_url", "api_key_env"))
        match fault:
            case "billing":
                return "Add credit to the account."
            case "key" | "forbidden" if self._variable:
                other = ByDoor("", app=(", or paste another under ", key))
                return Message(f"Check the key in {self._variable}", other, ".")
            case "key" | "forbidden":
                pasting = "Check the key under " if self._key else "Paste its key under "
                naming = ("Set ", key, " to the variable that holds its key.")
                return Message(ByDoor(naming, app=(pasting, key, ".")))
            case "model":
                return Message("Check ", model, f", which is {self.endpoint.model!r}.")
            case "address":
                return Message("Check ", address, ", which usually ends in /v1, and ", model, ".")
        return None
