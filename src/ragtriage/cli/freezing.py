"""freeze."""

from __future__ import annotations

from argparse import Namespace

from ragtriage.base import parquet
from ragtriage.base.characters import visible
from ragtriage.base.console import note, progress
from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings
from ragtriage.generators.freeze import freeze
from ragtriage.runs.reading_notes import what_was_left_out, what_was_read
from ragtriage.samples.reading.loading import load_samples


def freeze_file(arguments: Namespace) -> int:
    [source], output = arguments.paths, arguments.out
    if output.suffix != ".parquet":
        raise UserError(
            f"--out is the file for the samples, and must end in .parquet: not {output}."
        )
    if output.exists() and not parquet.header(output):
        raise UserError(f"{output} exists, and ragtriage did not write it. Choose another name.")
    settings = load_settings({"dataset": "file", **arguments.overrides})
    items, origin = load_samples(source, settings.dataset)
    for line in (*what_was_read(items, origin), *what_was_left_out(origin)):
        note(visible(line))
    with progress("Freezing", items.height) as advance:
        failed = freeze(items, origin, settings.generator, output, advance, arguments.retry_failed)
    print(f"Froze {items.height} items in {output}. Next: ragtriage agentic {output}")
    if failed and settings.generator.name != "none":
        print("To ask only the failed questions again, add --retry-failed to this command.")
    return int(failed > 0)
