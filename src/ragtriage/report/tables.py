"""Tables as CSV that a spreadsheet will not execute, and as LaTeX that compiles and fits."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from ragtriage.base.characters import PICTURES, visible
from ragtriage.base.files import write_text
from ragtriage.report import document as d
from ragtriage.report import layout

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
    "*": "{*}", "–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "…": r"\dots{}",
    "τ": r"$\tau$", "ρ": r"$\rho$", "≥": r"$\geq$", "±": r"$\pm$", "→": r"$\to$",
    "×": r"$\times$", "−": "$-$", "·": r"$\cdot$",
}  # fmt: skip
_NEEDS = {
    layout.COLUMN: f"It fits one column ({layout.COLUMN} pt): use table.",
    layout.PAGE: f"It needs the page's width ({layout.PAGE} pt): use table*.",
}
_TOO_TALL = (
    "It is too tall for a float: \\input it in the text{}, where it breaks between its parts."
)
_RULES = 20  # the height of a part's rules, and of the space after it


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
    """A tabular to `\\input`, or several if it must be split. Its comment says what room it needs.

    It uses booktabs' rules if they are loaded, and needs no package.
    """
    head, *body = rows = [
        [layout.shortened(" ".join(cell.split())) for cell in row]
        for row in [table.shown.columns, *d.cells(table)]
    ]
    room, bands = layout.laid_out(rows)
    parts = [(band, *part) for band in bands for part in _pages(band, head, body)]
    needs = _NEEDS[room]
    if sum(height for _, _, height in parts) > layout.PAGE_HEIGHT:
        where = r" after \onecolumn" if room == layout.PAGE else ""
        needs = f"{needs.partition(':')[0]}. {_TOO_TALL.format(where)}"
    size, numeric = bands[0].size, d.numeric_columns(table)
    tabulars = [_tabular(band, head, part, numeric) for band, part, _ in parts]
    lines = [
        f"% {_escaped(' '.join(table.caption.split()))}",
        f"% {needs}",
        "".join(rf"\providecommand{{\{rule}rule}}{{\hline}}" for rule in ("top", "mid", "bottom"))
        + "%",
        rf"{{\fontsize{{{size}}}{{{size * layout.LEADING:.1f}}}\selectfont\frenchspacing"
        rf"\setlength{{\tabcolsep}}{{{layout.GUTTER / 2}pt}}\setlength{{\parindent}}{{0pt}}%",
        "\\par\\medskip\n".join(tabulars) + (r"\par}" if tabulars[1:] else "}%"),
    ]
    return "\n".join(lines) + "\n"


def _pages(
    band: layout.Band, head: list[str], body: list[list[str]]
) -> Iterator[tuple[list[list[str]], float]]:
    """The rows in parts that each fit a page under their head, with the height of each."""
    part: list[list[str]] = []
    height = bare = band.height(head) + _RULES
    for row in body:
        if part and height + band.height(row) > layout.PAGE_HEIGHT:
            yield part, height
            part, height = [], bare
        part.append(row)
        height += band.height(row)
    yield part, height


def _tabular(
    band: layout.Band, head: list[str], body: list[list[str]], numeric: Sequence[bool]
) -> str:
    def line(row: list[str], anchor: str) -> str:
        wraps = {at: layout.width(row[at], band.size) > room for at, room in band.widths.items()}
        # If one interval must go under its number, so do the others of its row.
        is_stacked = any(wraps[at] and numeric[at] for at in wraps)
        cells = (
            _wrapped(row[at], room, band.size, numeric[at], anchor)
            if wraps[at] or (is_stacked and numeric[at] and " [" in row[at])
            else _escaped(row[at])
            for at, room in band.widths.items()
        )
        return " & ".join(cells) + r" \\"

    columns = "".join("r" if numeric[at] else "l" for at in band.widths)
    lines = [
        rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
        *(r"\toprule", line(head, "b"), r"\midrule"),
        *(line(row, "t") for row in body),
        *(r"\bottomrule", r"\end{tabular}"),
    ]
    return "\n".join(lines)


def _wrapped(text: str, room: float, size: int, is_numeric: bool, anchor: str) -> str:
    wrapped, before = "", " "
    for piece in layout.pieces(text, room, size):
        joint = "" if before.endswith(" ") or piece == " " else r"\allowbreak{}"
        wrapped += joint + _escaped(piece).replace(" ", "~", piece.rstrip().count(" "))
        before = piece
    if is_numeric:
        wrapped = wrapped.replace(" {[}", r"\par{[}", 1)
    ragged = r"\raggedleft" if is_numeric else r"\raggedright"
    return rf"\parbox[{anchor}]{{{room:.1f}pt}}{{{ragged}\strut {wrapped}\strut}}"


def _escaped(text: str) -> str:
    return re.sub(r"(?<![^\s}(])-(?=\d)", "$-$", "".join(map(_character, text)))


def _character(char: str) -> str:
    if layout.SETTABLE.match(char):
        return _LATEX.get(char, char)
    code = f"{{[}}U+{ord(char):04X}{{]}}"
    # XeLaTeX and LuaLaTeX set the character. pdfLaTeX would stop at it, so it sets the code.
    return rf"\ifdefined\Umathcode {char}\else {code}\fi{{}}" if char.isprintable() else code
