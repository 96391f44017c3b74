"""compare, history, baseline and gate."""

from __future__ import annotations

from argparse import Namespace

from ragtriage.analysis.baseline import frozen_once, make_baseline, read_baseline
from ragtriage.api import gating
from ragtriage.api.comparing import compared, document_of
from ragtriage.api.history import history_document
from ragtriage.api.run import results_of
from ragtriage.base.errors import UserError
from ragtriage.base.files import write_text
from ragtriage.config.composing import comma_separated
from ragtriage.report import markdown
from ragtriage.report.document import Document, Figure, Subheading
from ragtriage.report.gate_report import refusal_report
from ragtriage.report.junit import junit_of_refusal
from ragtriage.report.saving import save_document
from ragtriage.report.terminal import show
from ragtriage.runs.finding import run_folders
from ragtriage.samples.reading.cells import number

_SECTIONS_SHOWN = 5  # the later ones list single scores


def compare(arguments: Namespace) -> None:
    comparison = compared(arguments.paths, arguments.by, arguments.judges)
    saved = comparison.save(arguments.out) if arguments.out else None
    _show(document_of(comparison))
    if saved:
        print(f"Report: {saved}")
    else:
        print("--out DIR writes the whole comparison as a page, with its figures and tables.")


def history(arguments: Namespace) -> None:
    [folder] = arguments.paths
    document = history_document(run_folders(folder), folder)
    save_document(document, arguments.out or folder, "history")
    _show(document)
    print(f"Report: {(arguments.out or folder) / 'history.html'}")


def _show(document: Document) -> None:
    show(document.lead)
    for section in document.sections[:_SECTIONS_SHOWN]:
        if blocks := [block for block in section.blocks if not isinstance(block, Figure)]:
            show([Subheading(section.title), *blocks])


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
