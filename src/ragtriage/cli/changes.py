"""compare, baseline and gate."""

from __future__ import annotations

from argparse import Namespace

from ragtriage import changes
from ragtriage.analysis.baseline import frozen_once, make_baseline, read_baseline
from ragtriage.cli.terminal import show
from ragtriage.errors import UserError
from ragtriage.files import write_text
from ragtriage.run import results_of
from ragtriage.samples.cells import number


def compare(arguments: Namespace) -> None:
    found = changes.compare(*arguments.paths)
    document = found._document
    show(
        [*document.lead, *(block for section in document.sections[:2] for block in section.blocks)]
    )
    print(
        f"Report: {found.save(arguments.out)}"
        if arguments.out
        else "--out DIR lists the items too."
    )


def baseline(arguments: Namespace) -> None:
    if arguments.out.exists():
        read_baseline(arguments.out)  # only a baseline is replaced
    runs = {str(folder): results_of(folder) for folder in arguments.paths}
    made = make_baseline(runs)
    write_text(arguments.out, made.model_dump_json() + "\n")
    print(f"Wrote {arguments.out}: {len(made.items)} items, from {len(runs)} runs.")
    if frozen_once(list(runs.values())):
        print("The runs share their answers. If your system varies, freeze it anew for each run.")


def gate(arguments: Namespace) -> int:
    minimums = {}
    for floor in (part for typed in arguments.min for part in typed.split(",")):
        metric, _, value = floor.partition("=")
        try:
            minimums[metric.strip()] = number(value)
        except ValueError:
            raise UserError(f"--min takes metric=number, not {floor!r}.") from None
    metrics = arguments.metrics and [name.strip() for name in arguments.metrics.split(",")]
    result = changes.gate(
        arguments.paths[0],
        arguments.baseline,
        metrics,
        minimums,
        arguments.max_errors,
        arguments.require_keywords,
    )
    print(result.markdown, end="")
    if arguments.summary:
        write_text(arguments.summary, result.markdown)
    return int(not result.passed)
