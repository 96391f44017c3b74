"""The commands and their flags."""

from __future__ import annotations

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from ragtriage.base.errors import UserError

_EXIT_CODES = (
    "Exit codes: 0 done; 1 a gate failed or some checks ended in an error; 2 the command could not "
    "run, as with bad input or settings; 3 the replies to a batch are awaited."
)
_OVERRIDES = "key=value overrides a setting, as in: judge=openai judge.model=NAME scoring.tau=0.6"


@dataclass(frozen=True)
class Command:
    """`code` is its module and function in this package. `paths` ends in "..." if it takes more."""

    name: str
    code: str
    paths: str
    help: str

    @property
    def reads_items(self) -> bool:
        """Only these take settings: the others work on runs, which have their own."""
        return self.paths in ("FILE", "GOLDEN", "DOCS")


_COMMANDS = (
    Command("list-metrics", "scoring:list_metrics", "", "list the metrics and what each reads"),
    Command("eval", "scoring:evaluate", "FILE", "score a file of answers"),
    Command("agentic", "scoring:evaluate", "FILE", "give each item every metric that it allows"),
    Command("generate", "generating:generate", "DOCS", "write test questions from your documents"),
    Command("freeze", "freezing:freeze_file", "FILE", "run your RAG system, and keep its answers"),
    Command("calibrate", "auditing:calibrate", "FILE", "show where several judges differ"),
    Command("audit", "auditing:audit", "DIR", "check a judge against labels or planted errors"),
    Command("fit", "fitting:fit", "DIR...", "fit a judge to your labels, or to an LLM's verdicts"),
    Command("sweep", "sweeping:sweep", "GOLDEN", "freeze and score each combination of settings"),
    Command("compare", "comparing:compare", "RUN...", "say which run is best, and what changed"),
    Command("history", "comparing:history", "DIR", "draw a folder of runs over time"),
    Command("baseline", "comparing:baseline", "DIR DIR...", "make a gate's baseline from runs"),
    Command("gate", "comparing:gate", "DIR", "exit with 1 if a run is worse than it may be"),
    Command("ui", "project:ui", "", "open the local app in a browser"),
    Command("init", "project:init", "DIR", "make a DVC project that runs the pipeline"),
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See `{self.prog} --help`.")


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="ragtriage",
        description="Why a RAG answer failed, and how far to trust that verdict.",
        epilog=_EXIT_CODES,
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for command in _COMMANDS:
        sub = commands.add_parser(
            command.name,
            help=command.help,
            description=command.help,
            epilog=_OVERRIDES if command.reads_items else None,
            allow_abbrev=False,
        )
        sub.set_defaults(command=command, paths=[], inputs=[])
        if command.paths:
            shown = command.paths + " [key=value]" * command.reads_items
            sub.add_argument("paths", nargs="*", metavar=shown)
        if command.reads_items:
            sub.add_argument(
                "--inputs", "--input", action="append", metavar="FILE", help="the same as FILE"
            )
            _path(sub, "--config", "YAML", "a file of settings, such as your rules")
        if add_flags := _FLAGS.get(command.name):
            add_flags(sub)
    return parser


def _path(
    sub: argparse.ArgumentParser, flag: str, shown: str, help: str, default: str | None = None
) -> None:
    help += f"; default: {default}" if default else ""
    sub.add_argument(flag, type=Path, metavar=shown, help=help, default=default)


def _switch(sub: argparse.ArgumentParser, flag: str, help: str) -> None:
    sub.add_argument(flag, action="store_true", help=help)


def _judging(sub: argparse.ArgumentParser) -> None:
    _path(sub, "--out", "DIR", "the run folder; default: reports/<run.name>")
    help = "names, module:name for your own, and default for the usual ones"
    sub.add_argument("--metrics", metavar="a,b", help=help)
    _switch(sub, "--no-cache", "judge afresh, as an independent draw")


def _agentic(sub: argparse.ArgumentParser) -> None:
    _judging(sub)
    _switch(sub, "--dry-run", "estimate requests, tokens and cost; call nothing")
    _path(sub, "--out-base", "NAME", "write NAME.json, NAME.md and NAME.csv")
    sub.add_argument("--format", default="json,md,csv", help="which of those to write")
    sub.set_defaults(agentic_out=None)


def _eval(sub: argparse.ArgumentParser) -> None:
    _agentic(sub)
    _path(sub, "--agentic-out", "NAME", "also run agentic mode, and save it as NAME")


def _generate(sub: argparse.ArgumentParser) -> None:
    sub.epilog = "Name the LLM that writes them, as in: judge=openai judge.model=NAME"
    _path(sub, "--out", "FILE", "the golden set", "golden.jsonl")
    sub.add_argument("--questions", type=int, metavar="N", help="how many; default: 50")
    sub.add_argument("--seed", type=int, metavar="N", help="chooses the passages; default: 0")
    _switch(sub, "--dry-run", "estimate requests, tokens and cost; call nothing")


def _freeze(sub: argparse.ArgumentParser) -> None:
    _path(sub, "--out", "FILE", "the frozen samples", "samples.parquet")
    _switch(sub, "--retry-failed", "keep the answers in --out, and ask only the other questions")


def _calibrate(sub: argparse.ArgumentParser) -> None:
    _judging(sub)
    help = 'once for each judge: a preset and overrides, as in "ollama judge.model=llama3.1"'
    sub.add_argument("--judge", action="append", default=[], help=help)
    help = "add the run's judge at each of these"
    sub.add_argument("--temperatures", default="", metavar="0,0.7", help=help)


def _audit(sub: argparse.ArgumentParser) -> None:
    _path(sub, "--export", "SHEET", "write random items to label, as .xlsx or .csv")
    sub.add_argument("--rows", type=int, default=50, help="how many to export; default: 50")
    _path(sub, "--labels", "FILE", "read a labelled sheet, or the download of a review")
    _switch(sub, "--random", "the labelled rows are a random sample")
    _switch(sub, "--plant", "plant errors even though there are labels")
    _path(sub, "--out", "DIR", "write the audited run here, not in place")


def _fit(sub: argparse.ArgumentParser) -> None:
    _path(sub, "--out", "FILE", "the profile to commit", "profile.yaml")
    help = "leave the other judge as it is; fitting an LLM costs up to two verdicts a label"
    sub.add_argument("--only", choices=("local", "llm"), help=help)


def _sweep(sub: argparse.ArgumentParser) -> None:
    sub.epilog = "key=v1,v2 tries each value, as in: generator.params.top_k=2,4 judge=local,openai"
    _path(sub, "--out", "DIR", "gets a run folder for each combination", "sweep")
    sub.add_argument(
        "--metrics", metavar="a,b", help="as for eval; default: all that each item allows"
    )
    _switch(sub, "--dry-run", "list the combinations, and which of them are done; call nothing")


def _compare(sub: argparse.ArgumentParser) -> None:
    sub.epilog = "A RUN is a run's folder, a folder of runs, or the name of a DVC experiment."
    _path(sub, "--out", "DIR", "write the page, figures and tables here")
    _switch(sub, "--judges", "compare the judges of runs that scored the same samples")
    help = "the metric that says which run is best; default: pass_rate"
    sub.add_argument("--by", metavar="METRIC", help=help)


def _history(sub: argparse.ArgumentParser) -> None:
    _path(sub, "--out", "DIR", "write history.html, its figures and tables here; default: DIR")


def _baseline(sub: argparse.ArgumentParser) -> None:
    _path(sub, "--out", "FILE", "the file to commit", "baseline.json")


def _gate(sub: argparse.ArgumentParser) -> None:
    _path(sub, "--baseline", "FILE", "not needed if there is a floor")
    sub.add_argument("--metrics", default="", metavar="a,b", help="default: the baseline's")
    help = "a floor under a mean, or under pass_rate"
    sub.add_argument("--min", action="append", default=[], metavar="metric=x", help=help)
    help = "failed calls to allow; default: 0"
    sub.add_argument("--max-errors", type=int, default=0, metavar="N", help=help)
    _switch(sub, "--require-keywords", "fail on any missing keyword")
    help = "the share of the baseline's items that the run must have; default: 0.8"
    sub.add_argument("--min-overlap", type=float, default=0.8, metavar="SHARE", help=help)
    _path(sub, "--junit", "FILE", "also write the checks as JUnit XML")
    _path(sub, "--summary", "FILE", "also write the Markdown summary here")


def _ui(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--port", type=int, default=8501, help="default: 8501")
    _path(sub, "--runs", "DIR", "where runs are kept", "reports")


_FLAGS = {
    "eval": _eval,
    "agentic": _agentic,
    "generate": _generate,
    "freeze": _freeze,
    "calibrate": _calibrate,
    "audit": _audit,
    "fit": _fit,
    "sweep": _sweep,
    "compare": _compare,
    "history": _history,
    "baseline": _baseline,
    "gate": _gate,
    "ui": _ui,
}
