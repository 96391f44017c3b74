"""A document as Markdown, with every character that could be markup escaped."""

from __future__ import annotations

import re

from ragtriage.base.characters import visible
from ragtriage.report import document as d

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# An underscore inside a word is no emphasis. A "://", "www." or "@" would become a link or a mention.
_MARKUP = re.compile(
    r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )|"
    r":(?=//)|(?<=www)\.|(?<!\w)@"
)


def render(document: d.Document, figures: bool = True) -> str:
    parts = [f"# {escaped(document.title)}", *map(_block, document.lead)]
    for section in document.sections:
        shown = [block for block in section.blocks if figures or not isinstance(block, d.Figure)]
        if shown:
            parts += [f"## {escaped(section.title)}", *map(_block, shown)]
    return "\n\n".join(parts) + "\n"


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(visible(text).split())).translate(_ENTITIES)


def _block(block: d.Block) -> str:
    match block:
        case d.Headline(text):
            return f"**{text}**"
        case d.Notice(text):
            return f"> **{escaped(text)}**"
        case d.Subheading(text):
            return f"### {escaped(text)}"
        case d.Command(text):
            return "\n".join(f"    {line}" for line in text.splitlines())
        case d.Bullets(items):
            return "\n".join(f"- {escaped(item)}" for item in items)
        case d.Figure(name, caption):
            return f"![{escaped(d.label(name))}](figures/{name}.png)\n\n{escaped(caption)}"
        case d.Table():
            return _table(block)
    return escaped(block)


def _table(table: d.Table) -> str:
    rule = ["--:" if numeric else ":--" for numeric in d.numeric_columns(table)]
    head, *body = ([_cell(cell) for cell in row] for row in [table.shown.columns, *d.cells(table)])
    lines = "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *body])
    whole = f" tables/{table.name}.csv has all." if table.is_excerpt else ""
    return f"{lines}\n\n{escaped(table.caption + whole)}".rstrip()


def _cell(text: str) -> str:
    """Numbers and intervals hold nothing that a table cell would read as markup."""
    return (
        text if re.fullmatch(r"[-+\d.% ]*(?:\[[-\d., ]+\])?(?: \(\d+\))?", text) else escaped(text)
    )
