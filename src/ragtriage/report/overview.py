"""What a run's page shows above its cases: the worst failures, the causes, the means, the judge."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ragtriage.analysis.causes import CAUSES
from ragtriage.analysis.outcomes import ranked_causes
from ragtriage.analysis.statistics import Tables
from ragtriage.report.cause_sections import worst_first
from ragtriage.report.document import Document, Table
from ragtriage.report.glossary import meanings
from ragtriage.report.trust import TITLE as TRUST
from ragtriage.runs.results import Results

_FAILURES = 5
_AGREEMENT = "The judge's agreement with people"


def overview(document: Document, results: Results, tables: Tables) -> dict[str, Any]:
    """The words on the judge move up into the overview, and its table stays among the `sections`."""
    trust = next(section for section in document.sections if section.title == TRUST)
    measured = [block for block in trust.blocks if isinstance(block, Table)]
    rest = replace(trust, title=_AGREEMENT, blocks=measured)
    failures = worst_first(results, tables["diagnoses"]).filter(outcome="fail")
    worst = failures.head(_FAILURES).join(
        results.samples.select("id", "question", "answer"), on="id", maintain_order="left"
    )
    return {
        "failures": worst.to_dicts(),
        "causes": ranked_causes(tables["diagnoses"]).to_dicts(),
        "what": {name: cause.what for name, cause in CAUSES.items()},
        "summary": tables["summary"].to_dicts(),
        "titles": results.titles,
        "meanings": meanings(results),
        "trust": [block for block in trust.blocks if not isinstance(block, Table)],
        "agreement": rest if measured else None,
        "sections": [
            rest if section is trust else section
            for section in document.sections
            if section is not trust or measured
        ],
    }
