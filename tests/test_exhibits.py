"""The tables of a run that has everything, and of a comparison, as a paper would set them."""

import polars as pl
import pytest

import ragtriage
from ragtriage.cli.main import dispatch
from ragtriage.config.composing import load_settings
from ragtriage.samples.datasets import build_dataset
from tests.helpers import ROOT
from tests.latex import COLUMN, assert_tables_fit, needs_pdflatex
from tests.told import INVENTION, Told, item

pytestmark = [needs_pdflatex, pytest.mark.xdist_group("ragas")]


def test_every_table_of_a_run_and_of_a_comparison_fits(server, tmp_path):
    settings = load_settings({"dataset.path": ROOT / "conf/dataset/starter.json"})
    items = build_dataset(settings)[0].with_columns(
        answer=pl.col("answer").str.replace(r"^(Yes|No)\. ", ""),  # or it supports no whole answer
        team=pl.format("customer-support-{}", pl.int_range(pl.len()) % 3),
        label_strict_faithfulness=pl.col("variant").is_in(["ideal", "partial"]).cast(pl.Int64),
    )
    judge = server.overrides() | {"report.slice_by": ["team"]}
    run = ragtriage.evaluate(items.head(15), overrides=judge | {"ragas": "on"})
    run.save(tmp_path / "ragas")
    panel = [{"judge.temperature": 0}, {"judge.temperature": 1}]
    calibrated = ragtriage.calibrate(items.head(50), panel, overrides=judge)
    ragtriage.audit(calibrated, random=True, plant=True).save(tmp_path / "audited")
    cut = items.head(50).with_columns(pl.col("answer").str.head(30))
    pair = (ragtriage.evaluate(one, overrides=judge) for one in (items.head(50), cut))
    ragtriage.compare(*pair).save(tmp_path / "compared")

    sizes = {}
    for folder in ("audited", "compared", "ragas"):
        sizes |= assert_tables_fit(tmp_path / folder / "tables")
    exhibits = """ragas_descriptive ragas_spearman ragas_cases ragas_planted_errors by_variant by_team
        calibration audit_agreement audit_corrected audit_planted differences"""
    assert set(exhibits.split()) <= set(sizes)
    assert sizes["ragas_planted_errors"].width <= COLUMN


def test_the_tables_of_many_runs_of_judges_and_of_a_history_fit(tmp_path):
    class Second(Told):
        pass

    metrics = ["strict_faithfulness", "answer_relevance", "answer_completeness", "clarity"]
    for number in range(8):
        items = [
            item(n, INVENTION if n < 3 * number else None, variant=f"variant_{n % 5}")
            | {"generation_cost": 0.001 * number, "generation_seconds": 1.5}
            for n in range(30)
        ]
        name = f"top_k={number}+prompt=a_rather_long_name_for_a_prompt"
        run = ragtriage.evaluate(items, metrics, Told(), overrides={"generator.top_k": number + 1})
        run.save(tmp_path / "runs" / name)
    other = ragtriage.evaluate(items, metrics, Second())
    ragtriage.compare(run, other, judges=True).save(tmp_path / "judges")
    assert dispatch(["compare", str(tmp_path / "runs"), "--out", str(tmp_path / "many")]) == 0
    assert dispatch(["history", str(tmp_path / "runs")]) == 0
    for folder in ("judges", "many", "runs"):
        assert_tables_fit(tmp_path / folder / "tables")
