"""Composing conf/ with overrides, as `dvc exp run -S` does."""

from __future__ import annotations

import difflib
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import OmegaConf

from ragtriage.base.errors import UserError
from ragtriage.config.settings import Settings, validated

_HYDRA = threading.Lock()
_OPEN = ("extra_body", "params", "headers")  # the user or a provider names the keys in these


def shipped(name: str) -> Path:
    """A file of the repository's root: inside the package in a wheel, above it in a clone."""
    package = Path(__file__).parents[1]
    return (package / "project" if (package / "project").is_dir() else package.parents[1]) / name


def presets(group: str, conf: Path | None = None) -> list[str]:
    return sorted(path.stem for path in ((conf or shipped("conf")) / group).glob("*.yaml"))


def load_settings(overrides: Mapping[str, Any] | None = None, conf: Path | None = None) -> Settings:
    """`conf` is a project's own folder of presets, in place of the shipped one."""
    overrides, conf = dict(overrides or {}), conf or shipped("conf")
    groups = []
    for group in sorted(path.name for path in conf.iterdir() if path.is_dir()):
        if group in overrides:
            choice = overrides.pop(group)
            choice = ("on" if choice else "off") if isinstance(choice, bool) else choice
            if choice not in (options := presets(group, conf)):
                raise UserError(f"There is no {group} {choice!r}: use {', '.join(options)}.")
            groups.append(f"{group}={choice}")
    return _with_overrides(_composed(conf, groups), overrides)


def overridden(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    return _with_overrides(settings.model_dump(exclude_unset=True), overrides)


def _with_overrides(values: dict[str, Any], overrides: Mapping[str, Any]) -> Settings:
    for key, value in overrides.items():
        _assign(values, key, str(value) if isinstance(value, Path) else value)
    return validated(values)


def parse_overrides(words: Iterable[str]) -> dict[str, Any]:
    """Read `key=value` in Hydra's grammar. What it cannot parse (spaces, accents) is a string."""
    overrides = {}
    for word in words:
        key, equals, text = word.partition("=")
        if not equals:
            raise UserError(f"Cannot read the argument {word!r}: an override is key=value.")
        key = key.lstrip("+")
        overrides[key] = text if is_prose(key, text) else _value(text)
    return overrides


def is_prose(key: str, text: str) -> bool:
    """A rule is taken as it is typed, commas and all, unless it opens with a quote."""
    return key.startswith("rules.") and text != "null" and not text.startswith(("'", '"'))


def read_overrides(path: Path) -> dict[str, Any]:
    """A YAML file of settings, nested as in conf/. A section's `name` chooses its preset."""
    try:
        sections = yaml.safe_load(path.read_bytes()) or {}
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror or error}.") from error
    except yaml.YAMLError as error:
        # Not the line itself, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        raise UserError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: it is not valid YAML in UTF-8. "
            "Put a text that has a colon in quotes."
        ) from None
    if not isinstance(sections, dict):
        raise UserError(f"{path} must hold settings by name, as conf/config.yaml does.")
    overrides: dict[str, Any] = {}
    for section, value in sections.items():
        if not isinstance(value, dict):
            overrides[str(section)] = value
            continue
        for key, inner in value.items():
            is_preset = key == "name" and presets(str(section))
            overrides[section if is_preset else f"{section}.{key}"] = inner
    return overrides


def _value(text: str) -> Any:
    try:
        parsed = OverridesParser.create().parse_override(f"key={text}")
    except HydraException:
        return text
    return text if parsed.is_sweep_override() else parsed.value()


def comma_separated(typed: str) -> list[str]:
    return [part.strip() for part in typed.split(",") if part.strip()]


def _composed(conf: Path, groups: list[str]) -> Any:
    # Hydra is a process-wide singleton, and the calling program may be using it.
    with _HYDRA:
        theirs, GlobalHydra.instance().hydra = GlobalHydra.instance().hydra, None
        try:
            with initialize_config_dir(str(conf.resolve()), version_base=None):
                return OmegaConf.to_container(compose("config", groups), resolve=True)
        finally:
            GlobalHydra.instance().hydra = theirs


def _assign(values: dict[str, Any], key: str, value: Any) -> None:
    *parents, last = key.split(".")
    section: Any = values
    for parent in parents:
        section = section.get(parent) if isinstance(section, dict) else None
    if parents[:1] == ["rules"]:  # the user names these keys
        if not isinstance(rules := values.get("rules") or {}, dict):
            raise UserError('rules: give each rule a name, as in rules.NAME="The answer ...".')
        rules = {**rules, key.removeprefix("rules."): value}
        values["rules"] = {name: text for name, text in rules.items() if text is not None}
        return
    if parents[1:] and parents[1] in _OPEN and parents[1] in values.get(parents[0], ()):
        section = values[parents[0]]
        for parent in parents[1:]:
            section[parent] = inner = (
                dict(own) if isinstance(own := section.get(parent), dict) else {}
            )
            section = inner
        section[last] = value
        return
    if not isinstance(section, dict) or last not in section:
        group = values.get(parents[0]) if parents else None
        chosen = f" with {parents[0]}={group['name']}" if group and group.get("name") else ""
        close = difflib.get_close_matches(key, list(_keys(values)), n=1, cutoff=0.8)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise UserError(f"There is no setting {key}{chosen}.{hint}")
    if isinstance(value, Mapping) and isinstance(section[last], dict):
        for name, inner in value.items():
            _assign(values, f"{key}.{name}", inner)
    elif isinstance(value, str) and isinstance(section[last], list):
        section[last] = comma_separated(value)
    else:
        section[last] = value


def _keys(values: dict[str, Any], prefix: str = "") -> Iterable[str]:
    for name, value in values.items():
        yield prefix + name
        if isinstance(value, dict):
            yield from _keys(value, f"{prefix}{name}.")
