"""Tables as CSV that a spreadsheet will not execute, and as LaTeX that compiles."""

from __future__ import annotations

import re
from pathlib import Path

import polars as pl

from ragtriage.base.characters import PICTURES, visible
from ragtriage.base.files import write_text
from ragtriage.report import document as d

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
    "*": "{*}", "–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "…": r"\dots{}",
    "τ": r"$\tau$", "ρ": r"$\rho$", "≥": r"$\geq$", "±": r"$\pm$", "→": r"$\to$",
}  # fmt: skip
_ANY_ENGINE = re.compile(r"[ -~¡¿À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")


def save(table: d.Table, folder: Path) -> None:
    write_text(
        folder / f"{table.name}.csv", csv_text(table.shown if table.data is None else table.data)
    )
    write_text(folder / f"{table.name}.tex", latex(table))


def csv_text(frame: pl.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    texts = pl.col(pl.String).str.replace_many(PICTURES)
    guarded = frame.with_columns(texts.str.replace(_FORMULA, "'${1}"))
    text = guarded.rename(lambda name: re.sub(_FORMULA, r"'\1", visible(name))).write_csv()
    # Excel reads UTF-8 only after a byte order mark, which ASCII can do without.
    return text if text.isascii() else "\ufeff" + text


def latex(table: d.Table) -> str:
    """A bare tabular to `\\input`. It uses booktabs' rules if they are loaded, and needs nothing."""
    columns = "".join("r" if numeric else "l" for numeric in d.numeric_columns(table))
    head, *body = (
        " & ".join(map(_escaped, row)) + r" \\" for row in [table.shown.columns, *d.cells(table)]
    )
    lines = [
        f"% {_escaped(table.caption)}",
        "".join(rf"\providecommand{{\{rule}rule}}{{\hline}}" for rule in ("top", "mid", "bottom"))
        + "%",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", "".join(map(_character, " ".join(text.split()))))


def _character(char: str) -> str:
    if char in _LATEX or _ANY_ENGINE.match(char):
        return _LATEX.get(char, char)
    code = f"{{[}}U+{ord(char):04X}{{]}}"
    # XeLaTeX and LuaLaTeX set the character. pdfLaTeX would stop at it, so it sets the code.
    return rf"\ifdefined\Umathcode {char}\else {code}\fi{{}}" if char.isprintable() else code
