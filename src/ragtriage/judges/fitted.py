"""The profile that `ragtriage fit` writes, and `judge.profile` names."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from ragtriage.base.errors import UserError
from ragtriage.base.files import FORMAT_VERSION, check_version, write_json, write_text

_OPENING = """\
# A judge's profile, made by `ragtriage fit`. Use it with judge.profile=FILE.
# `local` replaces the weights of the local judge's heads. A higher bias passes more.
# `examples` are shown to an LLM judge. `measured` is for you, and changes nothing.
"""
_LARGEST = 1_000_000  # bytes


class Head(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """`made_for` names the shipped models and weights that it was fitted from."""

    made_for: str
    weights: dict[str, float]


class Example(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """An item on which a person corrected the judge. `check` says what it was held to."""

    question: str
    chunks: list[str] | None = None
    reference: str | None = None
    answer: str | None = None
    check: str
    passes: bool
    wrong_claims: list[str] | None = None
    note: str | None = None


Heads = dict[str, dict[str, Head]]  # by language, then by decision
Examples = dict[str, list[Example]]  # by the kind of question


class Fitted(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    format_version: int = FORMAT_VERSION
    measured: list[dict[str, Any]] = []
    local: Heads = {}
    examples: Examples = {}


def read_profile(path: Path) -> Fitted:
    try:
        if path.stat().st_size > _LARGEST:
            raise UserError(f"{path} is over 1 MB, so it is no profile of `ragtriage fit`.")
        stored = yaml.safe_load(path.read_bytes())
        check_version(path, stored)
        return Fitted.model_validate(stored)
    except OSError as error:
        raise UserError(f"Cannot read the profile {path}: {error.strerror or error}.") from error
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML in UTF-8, so it is no profile.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise UserError(f"{path} is not a whole profile. {place}: {fault['msg']}.") from None


def write_profile(profile: Fitted, path: Path) -> None:
    values = profile.model_dump(exclude_none=True)
    if path.suffix.lower() == ".json":  # which is YAML too
        write_json(path, values)
    else:
        write_text(path, _OPENING + yaml.safe_dump(values, sort_keys=False, allow_unicode=True))
