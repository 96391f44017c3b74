import csv

import polars as pl

from ragtriage.report import markdown, tables
from ragtriage.report.document import Document, Table
from tests.helpers import shell
from tests.latex import COLUMN, PAGE, PAGE_HEIGHT, assert_tables_fit, measured, needs_pdflatex

HOSTILE = ["=1+1", "@a_b & 50% #1 {x} $y$ ~^\\", "[中文] é ð", "*a* | <b>\n[x](http://y)", "-0.5"]
TABLE = Table(pl.DataFrame({"=text": HOSTILE, "n": [0.5, None, -1.0, 2.0, 0.0]}), "50% & more", "t")


@needs_pdflatex
def test_latex_compiles_whatever_the_text(tmp_path):
    tables.save(TABLE, tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\begin{document}\input{t}\end{document}"
    )
    shell(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"], tmp_path)
    assert r"@a\_b \& 50\% \#1 \{x\} \$y\$" in (tmp_path / "t.tex").read_text()


@needs_pdflatex
def test_any_table_fits_the_room_that_it_names_and_loses_no_cell(tmp_path):
    settings = ("generator.params.chunk_size", "generator.params.reranker_model", "judge.model")
    means = ("Pass rate", "Strict faithfulness", "Answer completeness", "Clarity", "Coverage")
    frames = {
        "small": {"Cause": ["Unsupported"], "Items": [3]},
        "empty": {"Cause": [], "Items": []},
        "runs": {"Run": [f"golden-bm25-k{n}-local-0a1b2c3d" for n in range(30)]}
        | {name: ["cross-encoder/ms-marco-MiniLM-L6-v2"] * 30 for name in settings}
        | {name: ["0.93 [0.80, 1.00]"] * 30 for name in means}
        | {"Cost": [0.5] * 30},
        "wide": {" ": ["row"]} | {f"Metric {n}": [f"{n}.5 [-0.25, 0.75]"] for n in range(40)},
        "tall": {"Group": [f"group {n}" for n in range(200)], "Items": range(200)},
        "words": {"W" * 90: ["M" * 300, "9" * 200], "Link": ["https://x.org/" + "a_b/" * 60, "-"]},
        "prose": {name: ["A long answer, word by word. " * 200, "中文" * 400] for name in "ABCDE"},
        "one_column": {"Text": ["unbroken" * 200, *HOSTILE]},
        **{f"of_{ord(c)}": {"A": [c * 150], "B": [c * 150]} for c in map(chr, range(33, 127))},
    }
    for name, columns in frames.items():
        tables.save(Table(pl.DataFrame(columns), "", name), tmp_path)
    sizes = assert_tables_fit(tmp_path)
    assert sizes["small"].width < COLUMN < sizes["runs"].width
    assert sizes["tall"].height > PAGE_HEIGHT
    assert "one column" in (tmp_path / "small.tex").read_text()
    wide, tall = ((tmp_path / f"{name}.tex").read_text() for name in ("wide", "tall"))
    assert all(f" {n}.5" in wide for n in range(40))
    assert all(f"group {n} & {n} " in tall for n in range(200))


@needs_pdflatex
def test_the_measuring_sees_a_table_that_is_too_wide_or_spills(tmp_path):
    wide, spilt = tmp_path / "wide.tex", tmp_path / "spilt.tex"
    wide.write_text(r"\begin{tabular}{@{}l@{}}\rule{500pt}{1pt}\end{tabular}%")
    spilt.write_text(r"\begin{tabular}{p{5pt}}WWW\end{tabular}%")
    sizes = measured([wide, spilt])
    assert sizes[wide].width > PAGE
    assert [size.overflows for size in sizes.values()] == [False, True]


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
