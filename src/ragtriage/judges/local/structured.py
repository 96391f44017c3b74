"""Exact checks of table rows and of code, which entailment models read badly."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from ragtriage.judges.local.evidence import Sources
from ragtriage.judges.local.support import CERTAIN, Check, not_in_sources
from ragtriage.judges.local.values import lacking_values, scales_in
from ragtriage.text.markup import unmarked
from ragtriage.text.quantities import quantities
from ragtriage.text.units import Unit
from ragtriage.text.words import words

_TOKEN = re.compile(r"\d+(?:\.\d+)*|(?<![\w)-])--?[A-Za-z][\w-]*|[^\W\d]\w*")
# Where a value is due, a dash is a minus sign and begins no option.
_MINUS = re.compile(r"([=,(:*+] *|\w\[|\breturn )-(?=[A-Za-z])")
_RESERVED_FOR_EXAMPLES = re.compile(r"[\w.+@-]*\bexample\.(?:com|org|net)\b")
_QUOTED_PHRASE = re.compile(r"""(?<![\w"'])(["'])([A-Z][a-z]+(?: [\w,.!?]+)+)\1""")
_FEWEST_WORDS_OF_A_MESSAGE = 3
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)\s.*")
_ASSIGNED = re.compile(r"^\s*(?:(?:const|let|var) )?(\w+) = ", re.M)

# A name with a literal value, as in retries=3, "debug": true and --timeout 600.
_SETTING = re.compile(
    r"""(?:(?<![\w-])(--[A-Za-z][\w-]*)[= ]|\b([A-Za-z_]\w*)["']? ?[:=] ?)"""
    r"""["']?(\d+(?:\.\d+)*|[Tt]rue|[Ff]alse)(?![\w.:/-]| ?[*+/-])"""
)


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
    scales = scales_in(sources.text)
    for row, theirs in zip(rows, tables, strict=True):
        if claimed and all(_key(theirs.get(h, "")) == _key(value) for h, value in claimed.items()):
            return Check("supported", (row,), "A source has this row.", CERTAIN)
        shared = claimed.keys() & theirs.keys()
        wrong.append(
            [
                one
                for h in sorted(shared)
                for one in lacking_values(claimed[h], f"{theirs[h]} ; {scales}", "", in_english)
            ]
        )
    if wrong and all(wrong):
        reason = f"The sources' row does not have {wrong[0][0]} there."
        return Check("unsupported", (rows[0],), reason, 1 - CERTAIN, contradicted=True)
    return None


def check_code(code: str, sources: Sources, question: str) -> Check:
    """Each line's names and values must stand together in the sources. Values may be the question's.

    Nobody takes a message in quotes from a manual. A short or capitalised phrase may be one, or it
    may be the name of a setting.
    """
    free = {*_ASSIGNED.findall(code), *_TOKEN.findall(question)}
    known = [_names_in(unit.said) for unit in sources.spans]
    evidence: dict[Unit, None] = {}
    absent: list[str] = []
    scattered = False
    lines = [_COMMENT.sub("", line) for line in code.splitlines()]
    for line in lines:
        checked = _QUOTED_PHRASE.sub("", _RESERVED_FOR_EXAMPLES.sub("", line))
        written = _TOKEN.findall(_MINUS.sub(r"\1 ", checked))
        tokens = [token for token in written if token not in free]
        shares = [len(found.intersection(tokens or written)) for found in known]
        if any(shares):
            evidence[sources.spans[shares.index(max(shares))]] = None
        absent += [token for token in tokens if not any(token in found for found in known)]
        scattered |= max(shares, default=0) < len(set(tokens))
    if absent:
        return Check("unsupported", tuple(evidence), not_in_sources(absent[:8]), 1 - CERTAIN)
    if changed := _changed_setting("\n".join(lines), sources, question):
        return changed
    said = " ".join([*(unit.said for unit in sources.spans), question]).casefold()
    for _, phrase in _QUOTED_PHRASE.findall("\n".join(lines)):
        if not _is_a_message(phrase) and phrase.casefold() not in said:
            reason = f'The sources do not have "{phrase}", which may be only an example.'
            return Check("unverifiable", tuple(evidence), reason)
    if scattered or not evidence:
        return Check(
            "unverifiable", tuple(evidence), "The sources do not show these names together."
        )
    return Check("supported", tuple(evidence), "The sources show this code.", CERTAIN)


def _changed_setting(code: str, sources: Sources, question: str) -> Check | None:
    """The verdict on the first setting to which the sources' code gives only other values, if any.

    The question may ask for this value, and a sentence may give it beside the name. Where the
    sentences or the question have only one of the two, they may still call for the change.
    """
    asked = {f"{value:g}" for one in quantities(question) for value in one.values}
    asked |= set(words(question))
    prose = [
        set(_TOKEN.findall(_SETTING.sub("", unit.said).lower()))
        for unit in sources.spans
        if unit.kind != "code"
    ]
    for name, value in _settings_in(code):
        theirs = {
            other: unit
            for unit in sources.spans
            for own, other in _settings_in(unit.said)
            if own == name
        }
        both = {name.lower(), value}
        if not theirs or value in {*theirs, *asked} or any(both <= said for said in prose):
            continue
        other, unit = next(iter(theirs.items()))
        reason = f"The sources set {name} to {other}, and not to {value}."
        if any(both & said for said in (*prose, asked)):
            return Check("unverifiable", (unit,), reason)
        return Check("unsupported", (unit,), reason, 1 - CERTAIN, contradicted=True)
    return None


@lru_cache(maxsize=1024)
def _settings_in(code: str) -> tuple[tuple[str, str], ...]:
    return tuple((flag or name, value.lower()) for flag, name, value in _SETTING.findall(code))


def _names_in(source: str) -> set[str]:
    """Prose does not show whether a dash is an option's or a minus sign, so both readings count."""
    tokens = _TOKEN.findall(source)
    return {*tokens, *(token.removeprefix("-") for token in tokens if not token.startswith("--"))}


def _is_a_message(phrase: str) -> bool:
    said = phrase.split()
    return len(said) >= _FEWEST_WORDS_OF_A_MESSAGE and any(word.islower() for word in said)


def _key(cell: str) -> tuple[str, ...]:
    """Signs count, so that $5 is not 5% and a tick is not a cross."""
    return (*words(cell), *re.findall(r"[^\w\s*`.,:]", cell))
