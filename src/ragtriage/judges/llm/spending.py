"""What a run that stops half way says of its cost."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ragtriage.base.errors import UserError
from ragtriage.base.messages import ByDoor
from ragtriage.config.settings import Price
from ragtriage.llm.client import Client

_AGAIN = ByDoor("Run the same command again", library="Call it again", app="Start it again")
_GO_ON = (" ", _AGAIN, " to go on; finished work is kept.")


@contextmanager
def accounted(client: Client, price: Price) -> Iterator[None]:
    """However it stops, no thread goes on retrying."""
    try:
        yield
    except BaseException as error:
        client.breaker.trip("The run was interrupted.")
        if isinstance(error, UserError):
            has_begun = client.breaker.has_worked or client.spent.requests > 0
            raise UserError(
                error, " ", _spent(client, price), _GO_ON if has_begun else ""
            ) from None
        if isinstance(error, KeyboardInterrupt) and client.spent.requests:
            error.add_note(_spent(client, price))
        raise


def _spent(client: Client, price: Price) -> str:
    spent = client.spent
    if not spent.requests:
        return "Nothing was spent."
    said = f"It spent {spent.requests:,} request{'s' * (spent.requests > 1)}"
    if spent.prompt_tokens is not None:
        tokens = (spent.prompt_tokens, spent.completion_tokens or 0)
        said += f", with {tokens[0]:,} prompt and {tokens[1]:,} completion tokens"
        if (cost := price.of(*tokens)) is not None:
            said += f", at a cost of {cost:.4f}"
    return f"{said}."
