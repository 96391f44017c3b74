"""Exact checks of table rows and of code, which entailment models read badly."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ragtriage.judges.local.evidence import Sources
from ragtriage.judges.local.support import CERTAIN, Check, not_in_sources
from ragtriage.judges.local.values import lacking_values
from ragtriage.text.markup import unmarked
from ragtriage.text.units import Unit
from ragtriage.text.words import words

_TOKEN = re.compile(r"\d+(?:\.\d+)*|(?<![\w)-])--?[A-Za-z][\w-]*|[^\W\d]\w*")
# Nobody takes these from a manual: a message in quotes, and an address that is reserved for examples.
_MADE_UP = re.compile(
    r"""(?<![\w"'])(["'])[A-Z][a-z]+(?: [\w,.!?]+)+\1|[\w.+@-]*\bexample\.(?:com|org|net)\b"""
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)\s.*")
_ASSIGNED = re.compile(r"^\s*(?:(?:const|let|var) )?(\w+) = ", re.M)


def check_row(cells: Sequence[tuple[str, str]], sources: Sources, in_english: bool) -> Check | None:
    """Against the sources' row of the same name, column by column. None if that does not settle it."""
    claimed = {_key(header): unmarked(value) for header, value in cells[1:]}
    rows = [
        u
        for u in sources.spans
        if u.kind == "row" and u.cells and _key(u.cells[0][1]) == _key(cells[0][1])
    ]
    tables = [{_key(header): unmarked(value) for header, value in row.cells} for row in rows]
    wrong: list[list[str]] = []
    for row, theirs in zip(rows, tables, strict=True):
        if claimed and all(_key(theirs.get(h, "")) == _key(value) for h, value in claimed.items()):
            return Check("supported", (row,), "A source has this row.", CERTAIN)
        shared = claimed.keys() & theirs.keys()
        wrong.append(
            [
                one
                for h in sorted(shared)
                for one in lacking_values(claimed[h], theirs[h], "", in_english)
            ]
        )
    if wrong and all(wrong):
        reason = f"The sources' row does not have {wrong[0][0]} there."
        return Check("unsupported", (rows[0],), reason, 1 - CERTAIN, contradicted=True)
    return None


def check_code(code: str, sources: Sources, question: str) -> Check:
    """Each line's names and values must stand together in the sources. Values may be the question's."""
    free = {*_ASSIGNED.findall(code), *_TOKEN.findall(question)}
    known = [set(_TOKEN.findall(unit.said)) for unit in sources.spans]
    evidence: dict[Unit, None] = {}
    absent: list[str] = []
    scattered = False
    for line in code.splitlines():
        written = _TOKEN.findall(_MADE_UP.sub("", _COMMENT.sub("", line)))
        tokens = [token for token in written if token not in free]
        shares = [len(found.intersection(tokens or written)) for found in known]
        if any(shares):
            evidence[sources.spans[shares.index(max(shares))]] = None
        absent += [token for token in tokens if not any(token in found for found in known)]
        scattered |= max(shares, default=0) < len(set(tokens))
    if absent:
        return Check("unsupported", tuple(evidence), not_in_sources(absent[:8]), 1 - CERTAIN)
    if scattered or not evidence:
        return Check(
            "unverifiable", tuple(evidence), "The sources do not show these names together."
        )
    return Check("supported", tuple(evidence), "The sources show this code.", CERTAIN)


def _key(cell: str) -> tuple[str, ...]:
    """Signs count, so that $5 is not 5% and a tick is not a cross."""
    return (*words(cell), *re.findall(r"[^\w\s*`.,:]", cell))
