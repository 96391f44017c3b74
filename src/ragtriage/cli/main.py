"""The commands and their flags. A command's code loads only when it runs, so --help is quick."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from ragtriage.console import run_command
from ragtriage.errors import UserError

_OVERRIDE = re.compile(r"\+*[A-Za-z_][\w.]*=")
_OVERRIDES = "key=value overrides a setting, as in: judge=openai judge.model=gpt-4o scoring.tau=0.6"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See `{self.prog} --help`.")


def main() -> NoReturn:
    run_command(dispatch)


def dispatch(words: Sequence[str] | None = None) -> int:
    """Overrides may stand anywhere among a command's other arguments."""
    parser = _parser()
    arguments, rest = parser.parse_known_args(words)
    if not hasattr(arguments, "command"):
        parser.print_help()
        return 2
    positional = [*getattr(arguments, "paths", []), *rest]
    overrides = [word for word in positional if _OVERRIDE.match(word) and not Path(word).is_file()]
    arguments.paths = [Path(word) for word in positional if word not in overrides]
    arguments.overrides = overrides
    if unknown := [word for word in rest if word.startswith("-")] or (
        not arguments.settable and overrides
    ):
        parser.error(f"unknown argument {unknown[0].partition('=')[0]}")
    arguments.paths += getattr(arguments, "inputs", None) or []
    least, most, what = arguments.takes
    if not least <= len(arguments.paths) <= most:
        raise UserError(
            f"`ragtriage {arguments.name}` takes {what}; it was given {len(arguments.paths)}."
        )
    module, _, function = arguments.command.partition(":")
    return int(getattr(import_module(f"ragtriage.cli.{module}"), function)(arguments) or 0)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="ragtriage",
        description="Why a RAG answer failed, and how far to trust that verdict.",
        epilog="Exit codes: 0 done; 1 a gate failed or some rows are errors; 2 bad input or settings.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(
        name: str, code: str, help: str, paths: str = "", most: int = 0, settable: bool = False
    ) -> Any:
        sub = commands.add_parser(
            name,
            help=help,
            description=help,
            epilog=_OVERRIDES if settable else None,
            allow_abbrev=False,
        )
        least = len(paths.split())
        if paths:
            sub.add_argument("paths", nargs="*", metavar=paths + " [key=value]" * settable)
        if paths == "FILE":
            sub.add_argument(
                "--inputs",
                "--input",
                type=Path,
                action="append",
                metavar="FILE",
                help="the same as FILE",
            )
        takes = (least, most or least, paths or "no arguments")
        sub.set_defaults(name=name, command=code, takes=takes, settable=settable)
        return sub

    command(
        "list-metrics", "scoring:list_metrics", "list the metrics and the fields that each reads"
    )
    scoring = command("eval", "scoring:evaluate", "score a file of answers", "FILE", settable=True)
    _scoring_flags(scoring)
    scoring.add_argument(
        "--agentic-out",
        type=Path,
        metavar="NAME",
        help="also run agentic mode, and save it as NAME",
    )
    help = "score each item with every metric that its fields allow"
    _scoring_flags(command("agentic", "scoring:evaluate", help, "FILE", settable=True))
    help = "run your RAG system over a file of questions, and keep what it retrieves and answers"
    freeze = command("freeze", "freezing:freeze_file", help, "FILE", settable=True)
    freeze.add_argument(
        "--out", type=Path, default=Path("samples.parquet"), help="default: samples.parquet"
    )

    help = "score with several judges or temperatures, and show where they differ"
    calibrate = command("calibrate", "auditing:calibrate", help, "FILE", settable=True)
    _judging_flags(calibrate)
    help = 'once for each judge: a preset and overrides, as in "ollama judge.model=llama3.1"'
    calibrate.add_argument("--judge", action="append", default=[], help=help)
    calibrate.add_argument(
        "--temperatures", metavar="0,0.7", help="add the run's judge at each of these"
    )

    audit = command(
        "audit", "auditing:audit", "check a run's judge against labels or planted errors", "DIR"
    )
    audit.add_argument(
        "--export", type=Path, metavar="SHEET", help="write random items to label, as .xlsx or .csv"
    )
    audit.add_argument("--rows", type=int, default=50, help="how many to export; default: 50")
    audit.add_argument("--labels", type=Path, metavar="SHEET", help="read a labelled sheet back")
    audit.add_argument(
        "--random", action="store_true", help="the labelled rows are a random sample"
    )
    audit.add_argument(
        "--plant", action="store_true", help="plant errors even though there are labels"
    )
    audit.add_argument(
        "--out", type=Path, metavar="DIR", help="write the audited run here, not in place"
    )

    compare = command(
        "compare", "changes:compare", "show what changed from run A to run B", "DIR_A DIR_B"
    )
    compare.add_argument(
        "--out", type=Path, metavar="DIR", help="write the page, figure and tables here"
    )

    baseline = command(
        "baseline",
        "changes:baseline",
        "make a gate's baseline from independent runs",
        "DIR DIR...",
        1000,
    )
    baseline.add_argument(
        "--out", type=Path, default=Path("baseline.json"), help="default: baseline.json"
    )

    gate = command("gate", "changes:gate", "exit with 1 if a run is worse than its baseline", "DIR")
    gate.add_argument("--baseline", type=Path, required=True, metavar="FILE")
    gate.add_argument("--metrics", metavar="a,b", help="default: the baseline's")
    gate.add_argument(
        "--min", action="append", default=[], metavar="metric=x", help="a floor under a mean"
    )
    gate.add_argument(
        "--max-errors", type=int, default=0, metavar="N", help="failed calls to allow; default: 0"
    )
    gate.add_argument("--require-keywords", action="store_true", help="fail on any missing keyword")
    gate.add_argument(
        "--summary", type=Path, metavar="FILE", help="also write the Markdown summary here"
    )

    ui = command("ui", "project:ui", "open the local app in a browser")
    ui.add_argument("--port", type=int, default=8501)
    ui.add_argument(
        "--runs",
        type=Path,
        default=Path("reports"),
        metavar="DIR",
        help="where runs are kept; default: reports",
    )
    command("init", "project:init", "make a DVC project that runs the pipeline", "DIR")
    return parser


def _judging_flags(sub: argparse.ArgumentParser) -> None:
    sub.add_argument(
        "--out", type=Path, metavar="DIR", help="the run folder; default: reports/<run.name>"
    )
    sub.add_argument("--metrics", metavar="a,b", help="names, or module:name for your own")
    sub.add_argument("--no-cache", action="store_true", help="judge afresh, as an independent draw")


def _scoring_flags(sub: argparse.ArgumentParser) -> None:
    _judging_flags(sub)
    sub.add_argument(
        "--dry-run", action="store_true", help="estimate requests, tokens and cost; call nothing"
    )
    sub.add_argument(
        "--out-base", type=Path, metavar="NAME", help="write NAME.json, NAME.md and NAME.csv"
    )
    sub.add_argument("--format", "--formats", default="json,md,csv", help="which of those to write")
