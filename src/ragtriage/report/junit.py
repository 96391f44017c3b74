"""The gate's verdict as JUnit XML, which CI services show as a list of tests."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from ragtriage.analysis.falls import FLOOR, OUTCOMES
from ragtriage.analysis.gating import Gated
from ragtriage.base.characters import visible
from ragtriage.report.gate_report import described, name_of, other_failures


class _Case(NamedTuple):
    name: str
    failure: str | None
    evidence: str = ""


def junit(gated: Gated) -> str:
    """A test for each check. A failed one lists the items behind it."""
    cases = list(_cases(gated))
    failed = sum(case.failure is not None for case in cases)
    counts = {"tests": str(len(cases)), "failures": str(failed), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", {"name": "ragtriage gate", **counts})
    for name, failure, evidence in cases:
        case = ElementTree.SubElement(
            suite, "testcase", classname="ragtriage.gate", name=visible(name)
        )
        if failure is not None:
            ElementTree.SubElement(case, "failure", message=visible(failure)).text = visible(
                evidence
            )
    ElementTree.SubElement(suite, "system-out").text = str(gated.outcomes)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, "unicode") + "\n"


def _cases(gated: Gated) -> Iterator[_Case]:
    for check in gated.checks.iter_rows(named=True):
        if check["passed"]:
            yield _Case(name_of(check), None)
        else:
            yield _Case(name_of(check), described(check, gated), _items_behind(check, gated))
    others = other_failures(gated)
    always = [
        "errors",
        *(["keywords"] if gated.demands.require_keywords and not gated.lacking_keywords else []),
    ]
    for name in dict.fromkeys([*always, *others]):
        yield _Case(name, others.get(name))


def _items_behind(check: dict[str, Any], gated: Gated) -> str:
    if check["check"] == FLOOR or gated.since_baseline is None:
        return ""
    if check["check"] == OUTCOMES:
        rows = gated.since_baseline.stopped.select("id", "cause", "evidence").iter_rows()
        return "\n".join(f"{id} ({cause}): {evidence}" for id, cause, evidence in rows)
    fallen = gated.since_baseline.fallen.filter(metric=check["metric"])
    return "\n".join(f"{id}: {why}" for id, why in fallen.select("id", "explanation").iter_rows())
