"""A document as one HTML file that asks the network for nothing."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ragtriage.analysis.outcomes import ranked_causes
from ragtriage.analysis.statistics import Tables
from ragtriage.base.characters import each_text, visible
from ragtriage.report import cases
from ragtriage.report import document as d
from ragtriage.report.trust import TITLE as TRUST
from ragtriage.runs.results import Results

_PAGE = Path(__file__).with_name("page")


def render(
    document: d.Document,
    figures: Mapping[str, Mapping[str, bytes]],
    run: tuple[Results, Tables] | None = None,
    case: str | None = None,
) -> str:
    """With `run`, the page opens with its overview and its case explorer."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    script = "\n".join(
        (_PAGE / name).read_text(encoding="utf-8")
        for name in ("case.js", "review.js", "explorer.js")
    )
    return environment.get_template("page.html").render(
        document=document,
        d=d,
        kind=lambda block: type(block).__name__,
        images={name: _base64(files["png"]) for name, files in figures.items()},
        style=Markup((_PAGE / "page.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        run=run and _run(document, *run),
        case=case,
    )


def _run(document: d.Document, results: Results, tables: Tables) -> dict[str, Any]:
    data = cases.explorer_data(results, tables)
    causes = ranked_causes(tables["diagnoses"]).to_dicts()
    text = json.dumps(
        each_text(data, visible), ensure_ascii=False, separators=(",", ":"), allow_nan=False
    )
    return {
        "summary": d.titled(tables["summary"], results.titles).to_dicts(),
        "causes": causes,
        "advice": causes[0]["advice"],
        "trust": next(section.blocks for section in document.sections if section.title == TRUST),
        "trust_title": TRUST,
        "kept": len(data["cases"]),
        "total": data["total"],
        "limits": f"{cases.MOST_CASES:,} cases or {cases.MOST_MEGABYTES} MB",
        # So that no text can close the script element.
        "data": Markup(text.replace("<", "\\u003c")),
    }


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
