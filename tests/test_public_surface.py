"""What a user's program may rely on. tests/data/public.txt may gain lines, and never loses one."""

import dataclasses
import inspect

import yaml

import ragtriage
from ragtriage.api.auditing import Audit
from ragtriage.cli.arguments import make_parser
from ragtriage.config.composing import load_settings, presets
from tests.helpers import ROOT


def library():
    for name, thing in [*((n, getattr(ragtriage, n)) for n in ragtriage.__all__), ("Audit", Audit)]:
        yield f"name {name}"
        if inspect.isfunction(thing) or dataclasses.is_dataclass(thing):
            for place, one in enumerate(inspect.signature(thing).parameters.values()):
                where = "keyword" if one.kind is one.KEYWORD_ONLY else place
                default = "" if one.default is one.empty else f"={one.default!r}"
                yield f"argument {name} {where} {one.name}{default}"
        if inspect.isclass(thing) and not dataclasses.is_dataclass(thing):
            yield from (f"attribute {name}.{a}" for a in vars(thing) if not a.startswith("_"))
    yield from (f"metric {name}" for name in ragtriage.load_metrics())


def command_line():
    [commands] = make_parser()._subparsers._group_actions
    for name, parser in commands.choices.items():
        yield f"command {name}"
        flags = set(parser._option_string_actions) - {"-h", "--help"}
        yield from (f"flag {name} {flag}" for flag in flags)


def settings():
    def keys(values, prefix=""):
        for name, value in values.items():
            yield from (
                keys(value, f"{prefix}{name}.") if isinstance(value, dict) else [prefix + name]
            )

    for group in (path.name for path in (ROOT / "conf").iterdir() if path.is_dir()):
        for preset in presets(group):
            yield f"preset {group}={preset}"
            yield from (f"key {key}" for key in keys(load_settings({group: preset}).as_written()))


def stages():
    """`init` copies these into projects, which must still run after an upgrade."""
    for stage in yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].values():
        yield f"stage {stage.get('do', stage)['cmd']}"


def test_nothing_public_is_lost_and_nothing_becomes_public_by_accident():
    promised = set((ROOT / "tests/data/public.txt").read_text().splitlines())
    found = {*library(), *command_line(), *settings(), *stages()}
    assert not promised - found, "This would break a user's program."
    assert not found - promised, "Make it private, or promise it in tests/data/public.txt."
