"""From Hydra-style lists, such as `generator.top_k=2,4`, to the combinations that they stand for."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, product
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.config.composing import comma_separated, is_prose, parse_overrides

MOST_COMBINATIONS = 200
_LONGEST_VALUE, _LONGEST_NAME = 30, 100  # in bytes, for a folder's name
Choices = dict[str, list[Any]]


def parse_choices(words: Iterable[str]) -> Choices:
    """The values of each override that has several."""
    choices = {}
    for word in words:
        key, _, text = word.lstrip("+").partition("=")
        values = None if is_prose(key, text) else _values(key, text)
        if values is not None:
            choices[key] = list({repr(value): value for value in values}.values())
    if math.prod(map(len, choices.values())) > MOST_COMBINATIONS:
        raise UserError(
            f"These lists make more than {MOST_COMBINATIONS} combinations, which is the limit of "
            "one sweep. Try fewer values."
        )
    return choices


def combinations(choices: Choices) -> dict[str, dict[str, Any]]:
    """Each by a name for its folder, such as `top_k=2+style=short`."""
    every = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
    names = [_folder_name(one, short_keys(list(choices))) for one in every]
    # Some file systems do not tell capitals from small letters.
    uses = Counter(name.casefold() for name in names)
    return {
        name if uses[name.casefold()] == 1 else f"{name}-{digest(one)[:6]}": one
        for name, one in zip(names, every, strict=True)
    }


def short_keys(keys: Sequence[str]) -> dict[str, str]:
    """The last part of each dotted key, or the whole key where two end alike."""
    last = {key: key.rpartition(".")[2] for key in keys}
    uses = Counter(last.values())
    return {key: part if uses[part] == 1 else key for key, part in last.items()}


def as_typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _values(key: str, text: str) -> list[Any] | None:
    try:
        parsed = OverridesParser.create().parse_override(f"key={text}")
    except HydraException:  # Hydra wants quotes around accents and some signs
        if text.startswith(("range(", "choice(")):
            raise UserError(f"{key}: write a range as range(1,5), and a list as 1,2,3.") from None
        if len(parts := comma_separated(text)) < 2 or text.startswith(("[", "{")):
            return None
        return [parse_overrides([f"{key}={part}"])[key] for part in parts]
    if not parsed.is_sweep_override():
        return None
    if not (parsed.is_choice_sweep() or parsed.is_range_sweep()):
        raise UserError(f"{key}: list the values to try, as in 1,2,3 or range(1,4).")
    values = list(islice(parsed.sweep_iterator(), MOST_COMBINATIONS + 1))
    if not values:
        raise UserError(f"{key}: {text} holds no value.")
    return [_plain(value) for value in values]


def _plain(value: Any) -> Any:
    """Hydra has a class of its own for a text that was in quotes."""
    if isinstance(value, list):
        return [_plain(inner) for inner in value]
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    return getattr(value, "text", value)


def _folder_name(chosen: Mapping[str, Any], short: Mapping[str, str]) -> str:
    parts = (f"{_word(short[key])}={_word(as_typed(value))}" for key, value in chosen.items())
    return _cut("+".join(parts), _LONGEST_NAME).lstrip("=+-.") or "only"


def _word(text: str) -> str:
    """A long value is most often a path or a model's name, whose end says most."""
    word = re.sub(r"[^\w.-]+", "_", text).strip("_.")
    return word.encode()[-_LONGEST_VALUE:].decode(errors="ignore")


def _cut(text: str, longest: int) -> str:
    return text.encode()[:longest].decode(errors="ignore")
