"""Measuring saved tables with pdflatex."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.helpers import shell

COLUMN, PAGE, PAGE_HEIGHT = 229, 469, 620
needs_pdflatex = pytest.mark.skipif(
    not shutil.which("pdflatex"), reason="It needs pdflatex: apt-get install texlive-latex-base"
)
# The last line of a paragraph, unpacked, has its natural width. Each part of a table is one.
_MEASURE = r"""
\documentclass[11pt]{article}
\newdimen\widest \newdimen\tallest
\def\parts{\unskip\unskip\unpenalty\setbox2\lastbox
  \ifvoid2 \else \setbox2\hbox{\unhbox2}\ifdim\wd2>\widest \global\widest\wd2 \fi
  \dimen0\dimexpr\ht2+\dp2\relax \ifdim\dimen0>\tallest \global\tallest\dimen0 \fi
  \unskip\expandafter\parts\fi}
\def\measure#1{\typeout{TABLE #1}\widest0pt \tallest0pt
  \setbox0\vbox{\hsize\maxdimen \input{#1}\par\parts}%
  \setbox0\vbox{\hsize\maxdimen \input{#1}\par}%
  \typeout{SIZE \the\widest,\the\tallest,\the\dimexpr\ht0+\dp0\relax}}
\begin{document}
"""


class Size(NamedTuple):
    """In points: the widest and the tallest of a table's parts, and the height of all of them."""

    width: float
    tallest: float
    height: float
    overflows: bool


def measured(files):
    """The `Size` of each .tex file, as plain pdflatex sets it with no package."""
    with tempfile.TemporaryDirectory() as folder:
        for number, file in enumerate(files):
            shutil.copy(file, Path(folder, f"t{number}.tex"))
        body = "".join(f"\\measure{{t{number}}}\n" for number in range(len(files)))
        Path(folder, "paper.tex").write_text(_MEASURE + body + r"\end{document}")
        said = shell(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"], folder)
    sizes = {}
    for file, log in zip(files, said.stdout.split("TABLE ")[1:], strict=True):
        lengths = re.search(r"SIZE (.+)pt,(.+)pt,(.+)pt", log).groups()
        sizes[file] = Size(*map(float, lengths), r"Overfull \hbox" in log)
    return sizes


def assert_tables_fit(folder):
    """Each table in the folder fits the room that its comment names. Returns the sizes by name."""
    sizes = measured(sorted(Path(folder).glob("*.tex")))
    assert sizes
    for file, size in sizes.items():
        comment = file.read_text(encoding="utf-8").splitlines()[1]
        room = {"one column": COLUMN, "the page's width": PAGE}[
            re.search("one column|the page's width", comment).group()
        ]
        assert 0 < size.width <= room, (file.name, size)
        assert not size.overflows, f"A cell of {file.name} runs into the next."
        assert (size.tallest if "too tall" in comment else size.height) <= PAGE_HEIGHT, file.name
    return {file.stem: size for file, size in sizes.items()}
