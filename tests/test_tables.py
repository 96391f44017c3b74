import csv
import shutil

import polars as pl
import pytest

from ragtriage.report import markdown, tables
from ragtriage.report.document import Document, Table
from tests.helpers import shell

HOSTILE = ["=1+1", "@a_b & 50% #1 {x} $y$ ~^\\", "[中文] é ð", "*a* | <b>\n[x](http://y)", "-0.5"]
TABLE = Table(pl.DataFrame({"=text": HOSTILE, "n": [0.5, None, -1.0, 2.0, 0.0]}), "50% & more", "t")


@pytest.mark.skipif(
    not shutil.which("pdflatex"), reason="It needs pdflatex: apt-get install texlive-latex-base"
)
def test_latex_compiles_whatever_the_text(tmp_path):
    tables.save(TABLE, tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\begin{document}\input{t}\end{document}"
    )
    shell(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"], tmp_path)
    assert r"@a\_b \& 50\% \#1 \{x\} \$y\$" in (tmp_path / "t.tex").read_text()


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(tmp_path):
    tables.save(TABLE, tmp_path)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.reader(stream))
    assert rows[:2] == [["'=text", "n"], ["'=1+1", "0.5"]]
    assert rows[3] == ["[中文] é ð", "-1.0"]


def test_markdown_keeps_text_as_text():
    from markdown_it import MarkdownIt

    page = markdown.render(Document("# t", [TABLE, "1. one", "# two"], []))
    html = MarkdownIt().enable("table").render(page)
    assert "*a* | &lt;b&gt; [x](http://y)</td>" in html
    assert "<p>1. one</p>\n<p># two</p>" in html
