import csv

import numpy as np
import openpyxl
import polars as pl
import pytest
from scipy.stats import spearmanr
from sklearn import metrics as sk

import ragtriage
from benchmarks import simulate
from ragtriage.analysis.agreement import agreement, corrected_mean
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch
from ragtriage.config.settings import Stats
from tests.gating import given

STATS = Stats(seed=0, resamples=300)


def measured(label, score, passing=0.5):
    rows = pl.DataFrame({"group": range(len(label)), "label": label, "score": score})
    return {row["measure"]: row for row in agreement(rows, passing, STATS)}


def test_the_measures_equal_scikit_learns():
    rng = np.random.default_rng(0)
    label = (rng.random(80) < 0.6).astype(float)
    score = np.clip(0.3 * label + rng.random(80) * 0.8, 0, 1).round(1)
    expected = {
        "balanced_accuracy": sk.balanced_accuracy_score(label, score >= 0.5),
        "auroc": sk.roc_auc_score(label, score),
        "f1": sk.f1_score(label == 0, score < 0.5),
        "kappa": sk.cohen_kappa_score(label == 0, score < 0.5),
        "spearman": spearmanr(label, score)[0],
    }
    found = measured(label, score)
    for name, value in expected.items():
        assert found[name]["value"] == pytest.approx(value)
        assert found[name]["ci_low"] < value < found[name]["ci_high"]


def test_graded_one_sided_and_unscored_labels():
    assert set(measured([0.0, 0.5, 1.0], [0.1, 0.2, 0.3])) == {"spearman"}
    assert measured([1.0, 1.0], [0.1, 0.9])["balanced_accuracy"]["value"] is None
    found = measured([0.0, 0.0, 1.0], [0.0, None, 1.0])
    assert (found["balanced_accuracy"]["value"], found["balanced_accuracy_all_rows"]["value"]) == (
        1,
        (1 / 2 + 1) / 2,
    )


def test_the_corrected_mean_removes_a_constant_bias():
    score = np.linspace(0.3, 1, 40)
    label = [value - 0.2 if n < 12 else None for n, value in enumerate(score)]
    estimate, _ = corrected_mean(pl.DataFrame({"group": range(40), "score": score, "label": label}))
    assert estimate == pytest.approx(0.65 - 0.2)


def test_the_corrected_interval_covers_the_truth_and_beats_the_labels_alone():
    covered, width, from_labels_alone = simulate.corrected_coverage(300, labels=50, misses=0.4)
    assert 0.92 <= covered <= 0.99
    assert width < 0.9 * from_labels_alone


def test_partial_label_columns_give_no_corrected_mean_unless_called_random():
    labels = ["yes", "0,0", "No", 1, None, "n/a"] * 5
    items = [
        {"question": f"q{n}", "given": n % 2, "label_given": label}
        for n, label in enumerate(labels)
    ]
    run = ragtriage.evaluate(items, [given])
    found = ragtriage.audit(run)
    assert found.agreement.filter(measure="balanced_accuracy").select("value", "n").row(0) == (
        0.5,
        20,
    )
    assert found.disagreements.height == 10
    assert found.corrected is None
    assert ragtriage.audit(run, random=True).corrected["corrected_mean"][0] == pytest.approx(0.5)
    with pytest.raises(UserError, match="label_given: 4 is not a number from 0 to 1"):
        ragtriage.evaluate([items[0] | {"label_given": 4}], [given])


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_sheet_goes_out_blind_and_comes_back_as_a_random_sample(tmp_path, suffix, capsys):
    items = [
        {"id": f"={n}", "question": f"q{n}", "contexts": ["=A1", "b"], "given": n % 2}
        for n in range(40)
    ]
    folder, sheet = (
        str(ragtriage.evaluate(items, [given]).save(tmp_path / "run")),
        tmp_path / f"sheet.{suffix}",
    )
    dispatch(["audit", folder, "--export", str(sheet), "--rows", "20"])
    if suffix == "xlsx":
        book = openpyxl.load_workbook(sheet)
        assert [cell.value for cell in book.active[1]] == [
            "id",
            "question",
            "contexts",
            "label_given",
        ]
        for row in book.active["A2:D16"]:
            assert row[0].data_type == "s"
            row[3].value = int(row[0].value[1:]) % 2
        book.save(sheet)
    else:
        head, *rows = csv.reader(sheet.read_text().splitlines(keepends=True))
        with sheet.open("w", newline="") as stream:
            csv.writer(stream, delimiter=";").writerows(
                [head, *([*r[:3], f"{int(r[0][2:]) % 2}．０"] for r in rows[:15])]
            )
    dispatch(["audit", folder, "--labels", str(sheet)])
    assert "Corrected mean" in capsys.readouterr().out
    assert (tmp_path / "run/figures/audit_agreement.pdf").exists()
    assert ragtriage.audit(folder).corrected.select("labelled", "corrected_mean").row(0) == (
        15,
        pytest.approx(0.5),
    )
    with pytest.raises(UserError, match="may hold labels"):
        dispatch(["audit", folder, "--export", str(sheet)])


def test_with_no_labels_it_plants_errors_and_counts_the_catches(server):
    facts = [f"The weir near Orsova was widened to {n}4 metres in 19{n}2." for n in range(3, 7)]
    items = [
        {"question": f"q{n}", "contexts": [fact], "answer": fact} for n, fact in enumerate(facts)
    ]
    run = ragtriage.evaluate(
        [*items, items[0] | {"answer": "Invented."}],
        ["strict_faithfulness"],
        overrides=server.overrides(),
    )
    caught = dict(
        ragtriage.audit(run).planted.filter(planted=4).select("kind", "caught").iter_rows()
    )
    # The scripted judge compares words of four letters or more, so it cannot see a "not".
    assert caught == {
        "changed_number": 4,
        "changed_date": 4,
        "swapped_name": 4,
        "negation": 0,
        "invented_sentence": 4,
    }


def test_rows_that_agree_are_no_disagreements(server):
    chunk = "Walnuts ripen during autumn."
    rows = {"agrees": (f"{chunk} Wolves guard them.", 0), "misses": (chunk, 0), "fine": (chunk, 1)}
    items = [
        {"id": id, "question": "When?", "contexts": chunk, "answer": answer}
        | {"label_strict_faithfulness": label}
        for id, (answer, label) in rows.items()
    ]
    run = ragtriage.evaluate(items, ["strict_faithfulness"], overrides=server.overrides())
    assert ragtriage.audit(run).disagreements["id"].to_list() == ["misses"]
