"""What the runs of a comparison are called: a letter each, and the settings that tell them apart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from string import ascii_uppercase

import polars as pl

from ragtriage.config.sweeping import short_keys
from ragtriage.runs.setups import Setup, differing, telling


@dataclass(frozen=True)
class Names:
    """`full` is what the user called each, and `settings` has a column for each that differs."""

    letters: list[str]
    full: list[str]
    short: list[str]
    settings: pl.DataFrame

    @property
    def labels(self) -> dict[str, str]:
        pairs = zip(self.letters, self.short, strict=True)
        return {letter: f"{letter} ({short})" for letter, short in pairs}


def names_of(full: Sequence[str], setups: Sequence[Setup]) -> Names:
    letters = [_letter(number) for number in range(len(full))]
    keys = short_keys(telling(setups))
    short = [
        ", ".join(f"{keys[key]}={setup[key]}" for key in keys if key in setup) for setup in setups
    ]
    if len(set(short) - {""}) < len(short):
        last_parts = [PurePath(name).name for name in full]
        short = last_parts if len(set(last_parts)) == len(full) else list(full)
    columns = {key: [setup.get(key) for setup in setups] for key in differing(setups)}
    settings = pl.DataFrame({"run": letters, "name": full, **columns})
    return Names(letters, list(full), short, settings)


def _letter(number: int) -> str:
    """As a spreadsheet names its columns."""
    above, last = divmod(number, len(ascii_uppercase))
    return (_letter(above - 1) if above else "") + ascii_uppercase[last]
