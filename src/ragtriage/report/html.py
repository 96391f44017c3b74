"""A document as one HTML file that asks the network for nothing."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ragtriage.analysis.statistics import Tables
from ragtriage.base.characters import each_text, visible
from ragtriage.report import cases
from ragtriage.report import document as d
from ragtriage.report.drawing import Drawn
from ragtriage.report.explorer import explorer_data
from ragtriage.report.layout import laid_out
from ragtriage.report.overview import overview
from ragtriage.runs.results import Results

_PAGE = Path(__file__).with_name("page")
_STYLES = ("theme", "page", "cases", "case", "narrow", "print")
_SHOWING_CASES = ("elements", "text", "sources", "answer", "case", "list")
_SCRIPTS = {
    "run": (*_SHOWING_CASES, "filters", "review", "explorer"),
    "comparison": (*_SHOWING_CASES, "comparison"),
    "page": (),
}
_ESCAPED_CONTROL = re.compile(r"\\[ubf]")
_COLUMNS_THAT_FIT, _ROWS_MEASURED = 5, 50


def render(
    document: d.Document,
    figures: Mapping[str, Drawn],
    run: tuple[Results, Tables] | None = None,
    case: str | None = None,
) -> str:
    """With `run`, the page opens with its overview and its case explorer."""
    if run:
        template, data = "run", explorer_data(*run)
    elif document.changed_cases:
        template, data = "comparison", document.changed_cases()
    else:
        template, data = "page", {"cases": []}
    script = _joined(_SCRIPTS[template], "js")
    return (
        _environment()
        .get_template(f"{template}.html")
        .render(
            overview(document, *run) if run else {},
            document=document,
            figures=figures,
            style=Markup(_joined(_STYLES, "css")),
            script=Markup(script),
            script_hash=_base64(hashlib.sha256(script.encode()).digest()),
            data=data,
            on_the_page={one["id"] for one in data["cases"]},
            limits=f"{cases.MOST_CASES:,} cases or {cases.MOST_MEGABYTES} MB",
            case=case,
        )
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.globals.update(d=d, kind=lambda block: type(block).__name__, split=re.split)
    environment.filters.update(base64=_base64, bands=_bands, as_script=_as_script, visible=visible)
    return environment


def _bands(table: d.Table) -> list[list[int]]:
    """The numbers of the columns that share a printed page. Each band repeats the first."""
    if table.shown.width <= _COLUMNS_THAT_FIT:
        return [list(range(table.shown.width))]
    first_rows = d.cells(d.Table(table.shown.head(_ROWS_MEASURED)))
    _, bands = laid_out([table.shown.columns, *first_rows])
    return [list(band.widths) for band in bands]


def _as_script(data: dict[str, Any]) -> Markup:
    dumps = partial(json.dumps, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    text = dumps(data)
    if _ESCAPED_CONTROL.search(text) or visible(text) != text:  # else the slow walk is spared
        text = dumps(each_text(data, visible))
    return Markup(text.replace("<", "\\u003c"))  # so that no text can close the script element


def _joined(names: tuple[str, ...], suffix: str) -> str:
    return "\n".join((_PAGE / f"{name}.{suffix}").read_text(encoding="utf-8") for name in names)


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
