"""The stages that make the samples."""

from __future__ import annotations

import logging
import os
import shlex
import sys
from pathlib import Path

from ragtriage.base import parquet
from ragtriage.base.console import progress
from ragtriage.base.errors import UserError
from ragtriage.base.files import write_text
from ragtriage.base.importing import files_of
from ragtriage.generators import freeze as generating
from ragtriage.generators.journal import content_digest, system_digest
from ragtriage.pipeline.project import job_for, read_settings, remove_all_but, score_stages
from ragtriage.samples.datasets import build_dataset
from ragtriage.samples.exports import write_exports
from ragtriage.samples.provenance import repository_root
from ragtriage.samples.reading.loading import as_frozen

log = logging.getLogger(__name__)


def build(items: Path, jsonl: Path, ragas_json: Path) -> None:
    settings = read_settings()
    if settings.dataset.name == "documents":
        from ragtriage.golden.dataset import build_golden_set  # slow to load, for every stage

        samples, source = build_golden_set(settings, Path("conf"))
    else:
        samples, source = build_dataset(settings)
    # A bad setting is refused before any answer is paid for.
    job_for(samples, source, settings)
    score_stages(settings)
    parquet.write(items, samples, source)
    write_exports(samples, jsonl, ragas_json)
    print(f"Built {samples.height} items.")


def watch(dependency: Path, stamp: Path) -> None:
    """DVC cannot take a list as a stage's deps, so each entry has a stage that leaves a stamp."""
    if ".." in dependency.parts:
        raise UserError(f"generator.deps: give {dependency} as an absolute path, without '..'.")
    write_text(stamp, content_digest(dependency))


def describe_system(stamps: Path, links: Path, description: Path) -> None:
    """Freeze depends on this digest and not on the settings, most of which shape no answer.

    It also links to the user's code and to the judge's profile, so that DVC sees edits.
    """
    settings = read_settings()
    generator = settings.generator
    remove_all_but((Path(f"{stamps}/{dep}.digest") for dep in generator.deps), stamps, "*.digest")
    for link in filter(Path.is_symlink, list(links.iterdir())):
        link.unlink()
    own = filter(None, [generator.function, *(name for name in settings.metrics if ":" in name)])
    files = [file for name in own for file in files_of(name)]
    files += [Path(profile).resolve() for profile in [settings.judge.profile] if profile]
    for number, file in enumerate(dict.fromkeys(files), 1):
        _link(file, links / f"{number}-{file.name}.link")
    write_text(description, system_digest(generator))


def freeze(items: Path, frozen: Path, *, retry_failed: bool = False) -> None:
    """It exits 0 even if some questions failed: they are recorded, and scored as errors."""
    generator = read_settings().generator
    samples, source = as_frozen(*parquet.read(items))
    with progress("freeze", samples.height) as advance:
        failed = generating.freeze(samples, source, generator, frozen, advance, retry_failed)
    if failed and generator.name != "none":
        script = shlex.join(
            ["python", "stages/freeze.py", str(items), str(frozen), "--retry-failed"]
        )
        log.warning("To ask only those again: %s && dvc commit -f freeze && dvc repro", script)


def _link(file: Path, link: Path) -> None:
    """DVC can watch only what dvc.yaml names, so a folder that it names links to the function's file."""
    advice = (
        f"DVC will not notice an edit of {file}. If it may change, list it in generator.deps, or "
        "for a metric or a profile run `dvc repro -f -s describe_scores` after each edit."
    )
    if (repository_root() or Path.cwd()) not in file.parents or Path(sys.prefix) in file.parents:
        log.warning(advice)
        return
    try:
        link.symlink_to(os.path.relpath(file, link.parent.resolve()))
    except OSError:  # Windows allows links only in its developer mode
        log.warning(advice)
