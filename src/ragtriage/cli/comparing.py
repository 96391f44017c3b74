"""compare, baseline and gate."""

from __future__ import annotations

from argparse import Namespace

from ragtriage.analysis.baseline import frozen_once, make_baseline, read_baseline
from ragtriage.analysis.comparison import differences
from ragtriage.api import gating
from ragtriage.api.run import results_of
from ragtriage.base.errors import UserError
from ragtriage.base.files import write_text
from ragtriage.config.composing import comma_separated
from ragtriage.report import markdown
from ragtriage.report.comparison_report import comparison_report
from ragtriage.report.document import Subheading
from ragtriage.report.gate_report import refusal_report
from ragtriage.report.junit import junit_of_refusal
from ragtriage.report.saving import save_comparison
from ragtriage.report.terminal import show
from ragtriage.samples.reading.cells import number


def compare(arguments: Namespace) -> None:
    a, b = arguments.paths
    document = comparison_report(differences(results_of(a), results_of(b)), str(a), str(b))
    show(document.lead)
    for section in document.sections[:3]:
        show([Subheading(section.title), *section.blocks])
    if arguments.out:
        save_comparison(document, arguments.out)
    print(
        f"Report: {arguments.out}" if arguments.out else "--out DIR lists every changed score too."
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
    try:
        result = gating.gate(
            arguments.paths[0],
            arguments.baseline,
            comma_separated(arguments.metrics),
            minimums,
            arguments.max_errors,
            arguments.require_keywords,
            min_overlap=arguments.min_overlap,
        )
    except UserError as refusal:
        why = str(refusal)
        _save_verdict(arguments, markdown.render(refusal_report(why)), junit_of_refusal(why))
        raise
    print(result.markdown, end="")
    _save_verdict(arguments, result.markdown, result.junit)
    return int(not result.passed)


def _save_verdict(arguments: Namespace, summary: str, junit: str) -> None:
    if arguments.summary:
        write_text(arguments.summary, summary)
    if arguments.junit:
        write_text(arguments.junit, junit)
