import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score

import ragtriage
from ragtriage.base.errors import UserError
from tests.told import INVENTION, Told, item

METRICS = ["strict_faithfulness"]
HALF = {"claims": ["supported", "unsupported"]}


class Mild(Told):
    """It misses a half-true answer."""

    def judge(self, questions):
        good = ragtriage.ClaimsVerdict((ragtriage.Claim("Claim.", "supported"),))
        return [
            good if '"supported", "unsupported"' in question.text else verdict
            for question, verdict in zip(questions, super().judge(questions), strict=True)
        ]


def samples(seed=0, count=12):
    flaws = {"ideal": None, "invented": INVENTION, "half": HALF}
    return [
        item(f"{n}-{variant}", (told or {}) | {"seed": seed}, variant=variant, question=f"Q{n}?")
        for n in range(count)
        for variant, told in flaws.items()
    ]


def by(judge, items):
    return ragtriage.evaluate(items, METRICS, judge)


def test_two_judges_are_refused_unless_they_are_what_is_compared(tmp_path):
    strict, mild = by(Told(), samples()), by(Mild(), samples())
    with pytest.raises(UserError, match=r"not comparable.*judges=True"):
        ragtriage.compare(strict, mild)
    found = ragtriage.compare(strict, mild, judges=True)
    caught = found.detection.pivot("run", index="variant", values="fail").rows()
    assert caught == [("ideal", 0, 0), ("invented", 12, 12), ("half", 12, 0)]
    [pair] = found.agreement.to_dicts()
    outcomes = (run.diagnoses["outcome"] for run in (strict, mild))
    assert pair["kappa"] == pytest.approx(cohen_kappa_score(*outcomes))
    assert (pair["mean"], pair["only_a_fails"]) == (pytest.approx(2 / 3), 12)
    rho = spearmanr(strict.scores["score"], mild.scores["score"]).statistic
    assert found.correlations["spearman"][0] == pytest.approx(rho)
    assert found.means.filter(metric=METRICS[0])["mean"].to_list() == pytest.approx([0.5, 2 / 3])
    found.save(tmp_path)
    assert {"means.pdf", "detection.pdf"} <= {path.name for path in tmp_path.glob("figures/*")}


def test_seeds_count_together_but_their_questions_count_once():
    runs = [by(judge, samples(seed)) for seed in (0, 1) for judge in (Told(), Mild())]
    one, both = ragtriage.compare(*runs[:2], judges=True), ragtriage.compare(*runs, judges=True)
    assert both.judges["fail"].to_list() == [48, 24]
    assert both.means["ci_low"].to_list() == pytest.approx(one.means["ci_low"].to_list())


def test_a_judge_can_be_held_against_its_own_second_draw():
    found = ragtriage.compare(by(Told(), samples()), by(Told(), samples()), judges=True)
    assert found.agreement["mean", "kappa"].row(0) == (1, 1)


def test_being_unsure_together_is_not_agreeing(tmp_path):
    doubtful = [item(n, {"confidence": 0.55}) for n in range(12)]
    found = ragtriage.compare(by(Told(), doubtful), by(Mild(), doubtful), judges=True)
    assert found.agreement["both_sure", "mean", "kappa"].row(0) == (0, None, None)
    assert found.detection is None
    found.save(tmp_path)


def test_the_samples_must_be_the_same_or_a_part_of_them(tmp_path):
    whole = by(Told(), samples())
    with pytest.raises(UserError, match="0-half is not the same"):
        ragtriage.compare(whole, by(Mild(), samples(1)), judges=True)
    with pytest.raises(UserError, match="have the same judge"):
        ragtriage.compare(whole, by(Told(), samples(1)), judges=True)
    part = ragtriage.compare(whole, by(Mild(), samples(count=10)), judges=True)
    assert (
        "not every judge scored them: 6 items" in (part.save(tmp_path) / "compare.md").read_text()
    )
