import pytest

import ragtriage
from tests.gating import USUAL, scored, write_baseline
from tests.told import INVENTION, REFUSAL, item, judged


def test_a_small_steady_change_shows_because_items_are_paired(tmp_path):
    found = ragtriage.compare(
        scored(USUAL), scored([value - 0.02 for value in USUAL[:-1]] + [None])
    )
    row = found.metrics.row(0, named=True)
    assert (row["verdict"], row["n"], row["worse"], row["lost"]) == ("worse", 19, 19, 1)
    assert row["difference"] == pytest.approx(-0.02)
    assert "have none in B" in (found.save(tmp_path) / "compare.md").read_text()


def test_noise_and_too_few_questions_are_said_plainly():
    assert (
        ragtriage.compare(scored(USUAL), scored([1.0, 0.2] * 10)).metrics["verdict"][0]
        == "within noise"
    )
    assert (
        ragtriage.compare(scored([1] * 9), scored([0] * 9)).metrics["verdict"][0]
        == "too few questions to tell"
    )


def said(comparison, folder):
    return (comparison.save(folder) / "compare.md").read_text().replace("\\", "")


def test_inventions_in_the_place_of_refusals_are_worse_and_the_reverse_is_better(tmp_path):
    good = list(map(item, range(20)))
    declining, inventing = (
        judged([*good, *(item(f"none{n}", answer, ["idle"]) for n in range(10))])
        for answer in (REFUSAL, INVENTION)
    )
    found = ragtriage.compare(declining, inventing)
    assert set(found.items["change"]) == set(found.outcomes["change"]) == {"worse"}
    assert "better" not in found.metrics["verdict"]
    page = said(found, tmp_path)
    assert "B is worse on pass_rate." in page
    assert "would fail B" in page
    assert "What does the harm there is unsupported." in page
    back = ragtriage.compare(inventing, declining)
    assert set(back.items["change"]) == {"better"}
    assert "worse" not in back.metrics["verdict"]
    assert "would pass B" in said(back, tmp_path)


def test_one_failure_is_worse_than_another_only_if_it_alone_misleads():
    a = judged([item("gives up", {"addressed": False}), item("invents", REFUSAL)])
    b = judged([item("gives up", REFUSAL), item("invents", INVENTION)])
    changes = dict(ragtriage.compare(a, b).outcomes["id", "change"].iter_rows())
    assert changes == {"gives up": None, "invents": "worse"}


def test_items_are_sorted_by_their_change_of_outcome_and_then_by_harm():
    before_and_after = {
        "mended": (INVENTION, None),
        "less clear": (None, {"clarity": 0.6}),
        "open": (None, {"confidence": 0.6, "clarity": 0.9}),
        "declines": (None, REFUSAL),
        "invents": (None, {"claims": ["supported"] * 9 + ["unsupported"]}),
    }
    a, b = (judged([item(id, s[n]) for id, s in before_and_after.items()]) for n in (0, 1))
    found = ragtriage.compare(a, b)
    assert found.outcomes["id"].to_list() == ["invents", "declines", "open", "mended"]
    assert found.items["id"].unique(maintain_order=True).to_list() == [
        "invents",
        "declines",
        "open",
        "less clear",
        "mended",
    ]


@pytest.mark.parametrize(("ruined", "passes"), [(0, True), (1, True), (2, False), (10, False)])
def test_it_gives_the_verdict_of_the_gate_and_names_the_items(ruined, passes, tmp_path):
    a, again, b = (
        judged([item(f"i{n:02}", INVENTION if n < count else None) for n in range(25)])
        for count in (0, 0, ruined)
    )
    gated = ragtriage.gate(b, write_baseline(tmp_path / "baseline.json", a, again))
    page = said(ragtriage.compare(a, b), tmp_path)
    assert gated.passed == ragtriage.compare(a, b).passes_gate == passes
    assert f"would {'pass' if passes else 'fail'} B" in page
    assert ("The intervals here cannot say as much" in page) == (ruined == 2)
    assert ("i00" in page) == ("i00" in gated.markdown) == (ruined > 0)


def test_it_says_when_the_gate_would_refuse(tmp_path):
    page = said(ragtriage.compare(scored(USUAL), scored(USUAL[:10])), tmp_path)
    assert "would refuse B. The run has only 10 of the baseline's 20 items" in page
    lacking = ragtriage.compare(judged([item(0)]), judged([item(0, INVENTION)], ["clarity"]))
    assert lacking.passes_gate is None
    assert "may differ from a run's own" in said(lacking, tmp_path)
