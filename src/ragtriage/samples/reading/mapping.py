"""Which columns and paths of one table are which fields."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.base.messages import ANY_NAME, ByDoor, Setting, as_in
from ragtriage.config.composing import comma_separated
from ragtriage.samples.reading import cells, guessing
from ragtriage.samples.reading.columns import (
    ALIASES,
    CHAT_COLUMNS,
    Chosen,
    alike,
    folded,
    listed,
    usual_columns,
)
from ragtriage.samples.reading.guessing import Guesser
from ragtriage.samples.reading.paths import at, opened

# A golden set of LangSmith's keeps its references under `outputs`, and a log keeps its answers there.
_OF_A_GOLDEN_SET = re.compile("datasetid|metadatadatasetsplit")
_OF_A_LOG = re.compile("runtype|traceid|starttime|executiontime|latency|error|feedback.*|run")
_BEDROCKS_IDEAL_CHUNKS = re.compile("(?:inputrecord)?referencecontexts")


@dataclass(frozen=True)
class ColumnMap:
    """`columns` gives each field's columns. `lifted` has those that are no plain column of the table,
    each with the paths that it is taken from. `read_out` are the columns that are no longer the user's
    own. `hints` are the columns that might be a field, and were not taken for it."""

    columns: dict[str, list[str]]
    lifted: dict[str, list[str]]
    read_out: set[str]
    hints: dict[str, str]

    def with_lifted(self, row: Mapping[str, Any]) -> Mapping[str, Any]:
        if not self.lifted:
            return row
        return {**row, **{name: _gathered(row, paths) for name, paths in self.lifted.items()}}


def mapping_of(
    source: str, names: list[str], first_rows: Sequence[Mapping[str, Any]], chosen: Chosen
) -> ColumnMap:
    """`names` are those of all the table's columns. The user's choices come first, then the usual
    names, and then guesses."""
    guesser = Guesser(first_rows)
    named = {field: _named(field, one, names, guesser) for field, one in chosen.items() if one}
    mapping = _by_name(names, named, guesser)
    chats = (name for name in names if folded(name) in CHAT_COLUMNS)
    has_chats = not all(map(guesser.holds_objects, chats))
    taken = [*mapping.read_out, *(path for paths in named.values() for path in paths)]
    for field in guessing.FIELDS:
        if field not in named and not (field == "question" and has_chats):
            taken += _guess(mapping, field, names, guesser, taken)
    if "answer" not in named:
        _settle_outputs(source, mapping.columns, guesser, names)
    if "reference_contexts" not in named:
        mapping.lifted.update(_ideal_chunks(names, guesser))
    for field in guessing.FIELDS:
        is_open = not (mapping.columns[field] or field in mapping.hints or has_chats)
        if is_open and (path := next(guesser.suggestions(field, taken), None)):
            mapping.hints[field] = path
            taken.append(path)
    if not (mapping.columns["question"] or has_chats):
        raise UserError(
            f"{source}: no column is the question. The columns are: {listed(names)}. Name it",
            as_in("dataset.columns.question", mapping.hints.get("question", ANY_NAME)),
            ".",
        )
    return mapping


def _by_name(names: list[str], named: dict[str, list[str]], guesser: Guesser) -> ColumnMap:
    taken = [path for paths in named.values() for path in paths]
    mapping = ColumnMap(usual_columns(name for name in names if name not in taken), {}, set(), {})
    for field in guessing.FIELDS:
        usual = mapping.columns[field]
        mapping.columns[field] = [one for one in usual if not _is_a_wrapper(field, one, guesser)]
    for field, paths in named.items():
        if (name := ", ".join(paths)) not in names:
            mapping.lifted[name] = paths
        if field in ALIASES:
            mapping.columns[field] = [name]
            mapping.read_out.update(paths)
    holder = named.get("contexts", [""])[0].rpartition(".")[0]
    if holder and len(named["contexts"]) == 1 and not mapping.columns["context_ids"]:
        ids = f"{holder}.id"  # beside each chunk's text
        if (found := guesser.values(ids)) and isinstance(found[0], list):
            mapping.columns["context_ids"], mapping.lifted[ids] = [ids], [ids]
    mapping.read_out.update(name for found in mapping.columns.values() for name in found)
    return mapping


def _guess(
    mapping: ColumnMap, field: str, names: list[str], guesser: Guesser, taken: list[str]
) -> list[str]:
    """Take the one path that fits a field with no column, or else note a hint. Returns those paths."""
    found = [path for path in guesser.candidates(field) if path not in taken]
    usual = mapping.columns[field]
    several = guesser.numbered_chunks() if field == "contexts" and len([*usual, *found]) < 2 else []
    if several:
        found = [*usual, *found, *several]
        guesses = {", ".join(found): found}
    elif usual or not guesser.share_no_row(found):
        mapping.hints.update((field, path) for path in found[:1])
        return found[:1]
    else:
        guesses = {path: [path] for path in found}
    mapping.columns[field] = list(guesses)
    mapping.lifted.update((name, paths) for name, paths in guesses.items() if name not in names)
    mapping.read_out.update(guesses.keys() - names)
    return found


def _ideal_chunks(names: list[str], guesser: Guesser) -> dict[str, list[str]]:
    """Bedrock has each in parts, as it has a prompt."""
    return {
        path if path in names else "reference_contexts": [f"{path}.content.text"]
        for path in guesser.paths
        if _BEDROCKS_IDEAL_CHUNKS.fullmatch(folded(path))
        and any(guesser.values(f"{path}.content.text"))
    }


def _named(field: str, choice: str | list[str], names: list[str], guesser: Guesser) -> list[str]:
    """The columns or paths that the user named. Only the chunks may come from several."""
    setting = Setting(f"dataset.columns.{field}")
    wanted = [choice] if isinstance(choice, str) else choice
    if field == "contexts" and isinstance(choice, str) and not alike(choice, names):
        wanted = comma_separated(choice)
    if len(wanted) != 1 and field != "contexts":
        raise UserError(setting, " takes one column. Only contexts takes several.")
    found = []
    for one in wanted:
        may_come_later = guesser.has_only_some_rows and alike(one.partition(".")[0], names)
        if not ((column := alike(one, names)) or guesser.values(one) or may_come_later):
            known = [*names, *(path for path in guesser.paths if path not in names)]
            raise UserError(setting, f" is {one!r}, but the columns are: {listed(known)}.")
        found += column[:1] or [one]
    return found


def _is_a_wrapper(field: str, column: str, guesser: Guesser) -> bool:
    """A question may be JSON, and one chunk may be an object, so a field must be found inside."""
    if not guesser.holds_objects(column):
        return False
    if field == "answer" and isinstance(guesser.values(column)[0], str):
        return False  # an answer in JSON is judged as it was given
    inside = (path for other in guessing.FIELDS for path in guesser.candidates(other))
    is_unreadable = field == "question" and not isinstance(guesser.values(column)[0], str)
    return is_unreadable or any(path.startswith(f"{column}.") for path in inside)


def _settle_outputs(
    source: str, columns: dict[str, list[str]], guesser: Guesser, names: list[str]
) -> None:
    """Whether a text under `outputs` is an answer or a reference must show from the rest."""
    answer = next(iter(columns["answer"]), "")
    is_langsmiths = answer.startswith("outputs.") and "outputs" in names
    is_langsmiths |= answer.startswith("output_") and any(n.startswith("input_") for n in names)
    if not is_langsmiths or columns["reference"]:
        return
    paths = list(map(folded, guesser.paths))
    if any(map(_OF_A_GOLDEN_SET.fullmatch, paths)):
        columns["answer"], columns["reference"] = [], [answer]
    elif not (any(map(_OF_A_LOG.fullmatch, paths)) or columns["contexts"]):
        first, second = "dataset.columns.answer", "dataset.columns.reference"
        raise UserError(
            f"{source}: {answer} may be your system's answer, or the reference of a golden set. ",
            ByDoor(
                ("Say which, with ", Setting(first, answer), " or ", Setting(second, answer), "."),
                app=("Choose it under ", Setting(first), " or under ", Setting(second), "."),
            ),
        )


def _gathered(row: Mapping[str, Any], paths: list[str]) -> Any:
    if len(paths) == 1:
        found, cell = at(row, paths[0]), row.get(paths[0].partition(".")[0])
        if found is None and paths[0].count(".") == 1 and isinstance(opened(cell), str):
            # Among the objects of a log, a plain text is the question or the answer itself.
            return (
                cell if any(guessing.may_be(f, paths[0]) for f in ("question", "answer")) else None
            )
        is_one_each = isinstance(found, list) and all(
            isinstance(e, list) and len(e) == 1 for e in found
        )
        return [entry[0] for entry in found] if is_one_each else found
    listed_cells = (cells.written_list(cells.plain(at(row, path))) for path in paths)
    entries = (cell if isinstance(cell, list | tuple) else [cell] for cell in listed_cells)
    return [chunk for own in entries for chunk in own if not guessing.is_a_filler(chunk)]
