"""A file of labels: a sheet that people filled, or what the review in a report downloads."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

from ragtriage.base.characters import storable, visible
from ragtriage.base.errors import UserError
from ragtriage.runs.labels import LABELS, OUTCOME, REVIEW, SHEET, contents
from ragtriage.runs.results import Results
from ragtriage.runs.rulings import OF_CLAIMS
from ragtriage.samples.labels import labels_in
from ragtriage.samples.reading import cells
from ragtriage.samples.reading.columns import folded
from ragtriage.samples.reading.readers import rows_with
from ragtriage.samples.reading.rows import Row

log = logging.getLogger(__name__)
_LONGEST_VALUE = 15  # letters and digits of a cell that may be only a number or a date


def labels_in_file(results: Results, path: Path) -> pl.DataFrame:
    rows = rows_with("id", path, results.settings.dataset.encoding)
    return labels_in_rows(results, path.name, rows)


def labels_in_rows(results: Results, source: str, rows: Iterable[Row]) -> pl.DataFrame:
    """A row of a review names the content that was read. A sheet's row is about the run's own."""
    reader = _Reader(results)
    found = [label for place, row in rows for label in reader.labels(f"{source}, {place}", row)]
    if not found:
        raise UserError(
            f"{source} has no labels. Fill a column such as label_{results.metrics[0]}."
        )
    labels = pl.DataFrame(found, schema=LABELS)
    elsewhere = {label["content"] for label in found} - set(reader.contents.values())
    if len(elsewhere) == labels["content"].n_unique():
        raise UserError(f"{source} is about other answers than those of this run.")
    if elsewhere:
        log.warning(
            "%s labels %d answers that this run does not have. They are kept for runs that do.",
            source,
            len(elsewhere),
        )
    return labels


class _Reader:
    def __init__(self, results: Results) -> None:
        self.contents: dict[str, str] = dict(contents(results.samples).iter_rows())
        self._answers = dict(results.samples.select("id", "answer").iter_rows())
        # A sheet shows control characters as pictures, and guards against formulas with an apostrophe.
        shown = {form: id for id in self.contents for form in (f"'{visible(id)}", visible(id))}
        self._ids = shown | {id: id for id in self.contents}
        self._metrics = list(dict.fromkeys([*results.metrics, OUTCOME]))
        self._seen: set[tuple[str, str | None]] = set()
        self._now = datetime.now(UTC)

    def labels(self, place: str, row: Any) -> Iterator[dict[str, Any]]:
        fields = storable({folded(k): v for k, v in row.items()} if isinstance(row, dict) else {})
        id = _text(place, fields, "id") or ""
        is_reviewed = re.fullmatch(r"[0-9a-f]{12}", str(fields.get("reviewedcontent")))
        about = (
            self._reviewed(place, fields, id) if is_reviewed else self._filled(place, fields, id)
        )
        if (about["id"], about["claim"]) in self._seen:
            raise UserError(f"{place}, id: {id!r} is there twice.")
        self._seen.add((about["id"], about["claim"]))
        note = None if cells.is_blank(fields.get("note")) else str(fields["note"]).strip()
        metrics = [OF_CLAIMS] if about["claim"] else self._metrics
        for metric, by_id in labels_in([(place, id, row)], metrics).items():
            # Only a wrong answer is given a reason, so the reasons are no sample of a metric.
            random = about["random"] and metric == OUTCOME
            yield about | {"metric": metric, "label": by_id[id], "note": note, "random": random}

    def _reviewed(self, place: str, fields: Mapping[str, Any], id: str) -> dict[str, Any]:
        try:
            given = datetime.fromisoformat(str(fields.get("given"))).astimezone(UTC)
        except ValueError:
            raise UserError(f"{place}, given: it is not a time in ISO 8601.") from None
        return {
            "id": self._ids.get(id, id),
            "content": fields["reviewedcontent"],
            "claim": _text(place, fields, "claim"),
            "source": REVIEW,
            "given": min(given, self._now),  # a clock that is ahead must not outrank later labels
            "random": fields.get("queue") == "random",
        }

    def _filled(self, place: str, fields: Mapping[str, Any], typed: str) -> dict[str, Any]:
        if (id := self._ids.get(typed)) is None:
            raise UserError(f"{place}, id: {typed!r} is not in this run.")
        if _is_another_text(fields.get("answer"), self._answers[id]):
            raise UserError(
                f"{place}: the answer is not that of item {id} in this run. Export a new "
                "sheet, or delete the answer column if its labels still hold."
            )
        about = {"id": id, "content": self.contents[id], "claim": None}
        return about | {"source": SHEET, "given": self._now, "random": False}


def _text(place: str, fields: Mapping[str, Any], name: str) -> str | None:
    try:
        return None if cells.is_blank(fields.get(name)) else cells.name(fields[name])
    except ValueError as error:
        raise UserError(f"{place}, {name}: {error}.") from error


def _is_another_text(cell: object, answer: str | None) -> bool:
    """A spreadsheet may rewrite a number or a date, spoil accents and cut a long cell."""
    shown, ours = (
        re.sub("[^a-z0-9]", "", str(text or "").lower())[:2000] for text in (cell, answer)
    )
    return shown != ours and min(len(shown), len(ours)) > _LONGEST_VALUE
