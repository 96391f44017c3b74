"""The gate's verdict as JUnit XML, which CI services show as a list of tests."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

import polars as pl

from ragtriage.analysis.falls import FLOOR, OUTCOMES
from ragtriage.analysis.gating import Gated
from ragtriage.analysis.inventions import FAITHFULNESS
from ragtriage.analysis.outcomes import PASS_RATE
from ragtriage.base.characters import visible
from ragtriage.report.gate_report import described, name_of, not_passing, other_failures, verdict_of


class _Case(NamedTuple):
    name: str
    failure: str | None
    evidence: str = ""


def junit(gated: Gated) -> str:
    """A test for each check. A failed one lists the items behind it."""
    return _xml(list(_cases(gated)), str(gated.outcomes))


def junit_of_refusal(why: str) -> str:
    """A run that cannot be gated must not leave a CI service showing an earlier verdict, or none."""
    return _xml([_Case("can be gated", why.partition("\n")[0], why)], "")


def _xml(cases: list[_Case], headline: str) -> str:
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
    ElementTree.SubElement(suite, "system-out").text = headline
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
        return _listed(not_passing(gated.diagnoses)) if check["metric"] == PASS_RATE else ""
    if check["check"] == OUTCOMES:
        return _listed(gated.since_baseline.stopped)
    metric = FAITHFULNESS if check["by_inventions"] else check["metric"]
    fallen = gated.since_baseline.fallen.filter(metric=metric)
    return "\n".join(f"{id}: {why}" for id, why in fallen.select("id", "explanation").iter_rows())


def _listed(items: pl.DataFrame) -> str:
    return "\n".join(
        f"{one['id']} ({verdict_of(one)}): {one['evidence']}" for one in items.to_dicts()
    )
