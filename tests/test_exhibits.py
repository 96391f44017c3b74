"""The tables of a run that has everything, and of a comparison, as a paper would set them."""

import polars as pl
import pytest

import ragtriage
from ragtriage.config.composing import load_settings
from ragtriage.samples.datasets import build_dataset
from tests.helpers import ROOT
from tests.latex import COLUMN, assert_tables_fit, needs_pdflatex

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
