"""The one look of every figure: a column wide, in Okabe and Ito's colour-blind-safe colours."""

from __future__ import annotations

import io
import math
import textwrap
import threading
import warnings
from collections.abc import Callable

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, VERMILION, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#666666"
SERIES = (BLUE, ORANGE, GREEN, VERMILION, "#CC79A7", "#56B4E9", GREY)
COLUMN_INCHES, PAGE_INCHES = 3.3, 6.5
_STYLE = {
    "font.family": "DejaVu Sans",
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
_MATPLOTLIB = threading.Lock()  # its settings are global


def rendered(draw: Callable[[], Figure]) -> dict[str, bytes]:
    """The figure as PDF and PNG."""
    files = {}
    with _MATPLOTLIB, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = draw()
        for suffix, metadata in (("pdf", {"CreationDate": None}), ("png", {})):
            figure.savefig(stream := io.BytesIO(), format=suffix, dpi=300, metadata=metadata)
            figure.set_layout_engine("none")  # the second format reuses the layout
            files[suffix] = stream.getvalue()
    return files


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
