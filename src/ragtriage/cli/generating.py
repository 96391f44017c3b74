"""generate."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from ragtriage.base.characters import visible
from ragtriage.base.console import note
from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings
from ragtriage.config.settings import Price
from ragtriage.golden.documents import read_corpus
from ragtriage.golden.files import check_place, rows_of, write_rows
from ragtriage.golden.making import Maker
from ragtriage.golden.notes import what_was_made, what_was_not_read
from ragtriage.judges.protocol import Call
from ragtriage.report.document import counted
from ragtriage.report.run_report import estimate_summary
from ragtriage.report.score_sections import spending
from ragtriage.runs.manifest import totals
from ragtriage.scoring.tables import calls_frame


def generate(arguments: Namespace) -> int:
    [place], output = arguments.paths, arguments.out
    flags = {"dataset.questions": arguments.questions, "dataset.seed": arguments.seed}
    given = {key: value for key, value in flags.items() if value is not None}
    settings = load_settings({**arguments.overrides, "dataset": "documents", **given})
    dataset, writer, cache = settings.dataset, settings.judge, settings.cache.folder
    if writer.name == "local":
        raise UserError(
            "The local judge cannot write questions. Name an LLM, as in judge=openai, or "
            "judge=ollama judge.model=NAME."
        )
    if not arguments.dry_run:
        check_place(output)
    corpus = read_corpus(place.expanduser(), dataset.encoding)
    characters = counted(sum(map(len, corpus.texts.values())), "character")
    note(f"Read {counted(len(corpus.texts), 'document')}, with {characters}.")
    for line in what_was_not_read(corpus):
        note(visible(line))
    maker = Maker(corpus, questions := dataset.questions or 0, dataset.seed)
    if arguments.dry_run:
        estimate = _totals(maker.estimate(writer, cache), writer.price)
        print(*estimate_summary(questions, estimate), sep="\n")
        print("Each question that is dropped adds about six requests, to write and check others.")
        return 0
    made = maker.make(writer, cache)
    for line in what_was_made(made, corpus):
        print(visible(line))
    print(f"Spent: {spending(_totals(made.calls, writer.price)['spent'])}.")
    if made.failed:
        print("Run the same command again to retry what failed. The rest is cached.")
    if not made.kept:
        print(f"No question was kept, so {output} was not written.")
        return 1
    write_rows(output, rows_of(made.kept, writer.model))
    print(f"Wrote {output}. Its items are model-written: read them before you rely on them.")
    return int(bool(made.failed))


def _totals(calls: list[Call], price: Price) -> dict[str, Any]:
    return totals(calls_frame(calls), price)
