"""What every reader gives: rows, each with the place where a person would look for it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ragtriage.base.errors import UserError
from ragtriage.base.messages import ByDoor, Message, Setting
from ragtriage.samples.reading import limits

Row = tuple[str, Any]  # "row 3", and its fields or a BadRow


class BadRow(NamedTuple):
    """A row that cannot be read, where those after it can. `column` is the one at fault, if any."""

    why: str
    column: str | None = None

    def at(self, place: str) -> str:
        where = ", ".join(filter(None, (place, self.column)))
        return Message(where, ": " * bool(where), self.why, ".")


@dataclass(frozen=True)
class Layout:
    """Where in a file its rows are.

    `keys` each tell whether a column's name marks a header, and the usual ones come first. `holds_an_item`
    tells a list of items from the other lists of a JSON file. With `is_sampled`, no file is too big.
    """

    keys: Sequence[Callable[[str], bool]]
    holds_an_item: Callable[[Any], bool]
    encoding: str = "utf-8"
    sheet: str | None = None
    header_row: int | None = None
    lists: Sequence[str] = ()
    is_ignored: Callable[[str], bool] = lambda name: False
    is_sampled: bool = False
    names_a_field: Callable[[str], bool] = lambda name: False


def numbered(items: Iterable[Any]) -> Iterator[Row]:
    return ((f"row {number}", item) for number, item in enumerate(items, 1))


def check_header(source: str, header: Sequence[str]) -> None:
    names = Counter(name for name in header if name)
    if names.total() > limits.COLUMNS:
        raise UserError(f"{source} has more than the limit of {limits.COLUMNS} columns.")
    if twice := [name for name, count in names.items() if count > 1]:
        raise UserError(
            f"{source} has two columns named {twice[0]!r}. Rename or remove one, or leave out both ",
            leaving_out(twice[0]),
            ".",
        )


def leaving_out(column: str) -> ByDoor:
    return ByDoor(
        ("with ", Setting("dataset.ignore", column)), app=("under ", Setting("dataset.ignore"))
    )
