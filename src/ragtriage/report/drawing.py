"""The one look of every figure: a column wide, in Okabe and Ito's colour-blind-safe colours."""

from __future__ import annotations

import io
import math
import textwrap
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

BLUE, ORANGE, GREEN, VERMILION, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#666666"
SERIES = (BLUE, ORANGE, GREEN, VERMILION, "#CC79A7", "#56B4E9", GREY)
COLUMN_INCHES, PAGE_INCHES = 3.3, 6.5
_STYLE = {
    "font.size": 7,
    "axes.titlesize": 7,
    "axes.titlepad": 3,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers reject Type 3 fonts
    "text.parse_math": False,  # a user's "$" is a dollar
    "text.usetex": False,
}
# Each letter is drawn in the first of these that has it. The first comes with matplotlib, and the
# others have Chinese, Japanese or Korean on Linux, macOS or Windows.
FAMILIES = (
    "DejaVu Sans",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Arial Unicode MS",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "Malgun Gothic",
)
_NO_FONT = (
    "Some letters are boxes, since no font for them was found where this report was made. For "
    "Chinese, Japanese or Korean, install WenQuanYi Micro Hei, delete the fontlist files in "
    "matplotlib's cache, and save the report again."
)
_MATPLOTLIB = threading.Lock()  # its settings are global


@dataclass(frozen=True)
class Drawn:
    """`files` has the PDF and the PNG by their suffixes. `note` is for the reader, and may be empty."""

    files: dict[str, bytes]
    note: str


def rendered(draw: Callable[[], Figure]) -> Drawn:
    installed = set(font_manager.get_font_names())
    families = [family for family in FAMILIES if family in installed]
    style = _STYLE | {"font.family": families}
    files = {}
    with _MATPLOTLIB, matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = draw()
        for suffix, metadata in (("pdf", {"CreationDate": None}), ("png", {})):
            figure.savefig(stream := io.BytesIO(), format=suffix, dpi=300, metadata=metadata)
            figure.set_layout_engine("none")  # the second format reuses the layout
            files[suffix] = stream.getvalue()
        return Drawn(files, "" if _has_every_letter(families, figure) else _NO_FONT)


def _has_every_letter(families: list[str], figure: Figure) -> bool:
    fonts = [font_manager.get_font(font_manager.findfont(family)) for family in families]
    letters = {letter for text in figure.findobj(Text) for letter in text.get_text()}
    return all(
        any(font.get_char_index(ord(letter)) for font in fonts)
        for letter in letters
        if letter.isalnum()
    )


def canvas(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(COLUMN_INCHES, height), layout="constrained")
    return figure, figure.subplots()


def panels(metrics: list[str], height: float) -> tuple[Figure, dict[str, Axes]]:
    """A titled panel for each metric, two abreast, on one vertical scale."""
    columns = min(2, len(metrics))
    rows = math.ceil(len(metrics) / columns)
    figure = Figure(figsize=(COLUMN_INCHES, rows * height + 0.25), layout="constrained")
    grid = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for unused in grid[len(metrics) :]:
        unused.remove()
    for axes, metric in zip(grid, metrics, strict=False):
        axes.set_title(textwrap.fill(metric, 22))
        axes.set_xlim(-0.06, 1.06)
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    return figure, dict(zip(metrics, grid, strict=False))
