"""Writes docs/reference.md, from the command line's parser and the comments in conf/.

A YAML file begins with a comment that describes it, and a setting is described by the comment
right above it. A preset need not describe a setting whose value it only changes.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

from ragtriage.cli.arguments import make_parser

CONF = Path(__file__).parents[1] / "conf"
_OPENING = """\
# Reference: commands and settings

`make docs` generates this page from the command line's parser and from the comments in
[conf/](../conf). To change it, edit those."""
_SETTINGS = """\
## Settings

The commands that read a file of items or documents take settings as `key=value`, such as
`scoring.tau=0.6`. You can also put them in a YAML file, nested as in `conf/config.yaml`, and name
that file in `--config`.

Most settings belong to a group, such as `judge`. A **preset** is a named set of values for a
group. `judge=openai` chooses a preset, as does the line `judge: openai` in a `--config` file, and
`judge.model=NAME` then changes one of its values. A group's `name` is set by its preset."""


@dataclass(frozen=True)
class Setting:
    key: str
    default: str
    description: str


def page(conf: Path = CONF) -> str:
    return "\n\n".join([_OPENING, *_commands(), _SETTINGS, *_groups(conf)]) + "\n"


def _commands() -> Iterator[str]:
    parser = make_parser()
    [commands] = [one for one in parser._actions if isinstance(one, argparse._SubParsersAction)]
    yield "## Commands"
    yield str(parser.epilog)
    for name, command in commands.choices.items():
        paths = [action.metavar for action in command._actions if not action.option_strings]
        flags = [one for one in command._actions if one.option_strings and one.dest != "help"]
        yield f"### {name}"
        yield f"`{' '.join(['ragtriage', name, *paths])}`: {command.description}."
        if command.epilog:
            yield command.epilog
        if flags:
            yield _table(["flag", "meaning"], [[_as_typed(flag), flag.help] for flag in flags])


def _as_typed(flag: argparse.Action) -> str:
    value = flag.metavar or "|".join(flag.choices or [flag.dest.upper()])
    argument = "" if flag.nargs == 0 else f" {value}"
    return ", ".join(f"`{name}{argument}`" for name in flag.option_strings)


def _groups(conf: Path) -> Iterator[str]:
    yield "### General settings"
    yield from _described([conf / "config.yaml"], "")
    for entry in _defaults(conf / "config.yaml"):
        for group, default in entry.items() if isinstance(entry, dict) else ():
            if presets := sorted((conf / group).glob("*.yaml"), key=_bases_first):
                yield f"### Presets of `{group}`"
                yield f"The default is `{group}={default}`."
                yield from _described(presets, group)


def _defaults(file: Path) -> list[Any]:
    return list(yaml.safe_load(file.read_text(encoding="utf-8")).get("defaults", []))


def _base(file: Path) -> Path | None:
    """The preset that this one builds on."""
    first, *_ = _defaults(file) or [None]
    return file.with_stem(first) if isinstance(first, str) else None


def _bases_first(file: Path) -> tuple[int, str]:
    base = _base(file)
    return (_bases_first(base)[0] + 1 if base else 0, file.name)


def _described(files: Sequence[Path], group: str) -> Iterator[str]:
    found = {file: _settings(file, group) for file in files}
    known = {one.key for settings in found.values() for one in settings if one.description}
    for file, settings in found.items():
        if missing := [one.key for one in settings if one.key not in known]:
            raise SystemExit(f"{file}: write a comment above {', '.join(missing)}.")
        said = [" ".join(_comment(file.read_text(encoding="utf-8").splitlines()))]
        if base := _base(file):
            said.append(f"It has every setting of `{group}={base.stem}`.")
        if values := [f"`{one.key}={one.default}`" for one in settings if not one.description]:
            said.append(f"It sets {', '.join(values)}.")
        if group:
            yield f"#### {group}={file.stem}"
        yield " ".join(said)
        if described := [one for one in settings if one.description]:
            rows = [[f"`{one.key}`", f"`{one.default}`", one.description] for one in described]
            yield _table(["setting", "default", "meaning"], rows)


def _settings(file: Path, group: str) -> list[Setting]:
    text = file.read_text(encoding="utf-8")
    lines = text.splitlines()

    def within(mapping: yaml.Node, prefix: str) -> Iterator[Setting]:
        for key, value in mapping.value:
            above = _comment(reversed(lines[: key.start_mark.line]))
            if isinstance(value, yaml.MappingNode) and value.value and not above:
                yield from within(value, f"{prefix}{key.value}.")
            else:
                yield Setting(prefix + key.value, _written(value), " ".join(reversed(above)))

    prefix = f"{group}." if group else ""
    not_settings = (f"{prefix}defaults", f"{prefix}name")
    found = within(root, prefix) if (root := yaml.compose(text)) else ()
    return [one for one in found if one.key not in not_settings]


def _comment(lines: Iterable[str]) -> list[str]:
    """The words of the comment lines that come first."""
    comments = takewhile(lambda line: line.startswith("#"), map(str.strip, lines))
    return [line.removeprefix("#").strip() for line in comments]


def _written(node: yaml.Node) -> str:
    if isinstance(node, yaml.MappingNode):
        return "{" + ", ".join(f"{key.value}: {_written(one)}" for key, one in node.value) + "}"
    if isinstance(node, yaml.SequenceNode):
        return "[" + ", ".join(map(_written, node.value)) + "]"
    return str(node.value)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [header, ["---"] * len(header), *([_cell(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _cell(text: str) -> str:
    """Outside code, Markdown would take <name> for a tag."""
    parts = text.replace("|", "\\|").split("`")
    parts[::2] = [part.replace("<", "&lt;") for part in parts[::2]]
    return "`".join(parts)


if __name__ == "__main__":
    (CONF.parent / "docs/reference.md").write_text(page(), encoding="utf-8")
