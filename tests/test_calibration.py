import json

import polars as pl
import pytest

import ragtriage
from ragtriage.base.errors import UserError
from ragtriage.cli.main import dispatch

ITEMS = [
    {"id": id, "question": "Why?", "answer": f"The old bridge is {id}."}
    for id in ("steady", "shaky", "broken")
]


def by_temperature(request):
    heat = request.body["temperature"]
    if "broken" in request.user and heat:
        return "?"
    clarity = 9 - int(6 * heat) * ("shaky" in request.user)
    return {"reason": f"Seen at {heat}.", "clarity": clarity, "suggestions": []}


def test_temperatures_and_the_local_judge_from_the_command_line(server, tmp_path):
    server.script = by_temperature
    (tmp_path / "in.json").write_text(json.dumps(ITEMS))
    words = [
        "calibrate",
        str(tmp_path / "in.json"),
        "--out",
        str(tmp_path / "run"),
        "--metrics",
        "clarity",
    ]
    assert (
        dispatch([*words, "--temperatures", "0,0.5", "--judge", "local", *server.arguments()]) == 1
    )
    rows = pl.read_parquet(tmp_path / "run/scores.parquet").filter(metric="calibration_clarity")
    assert rows["score"].to_list() == [
        pytest.approx(1 - (1 - 0.9)),
        pytest.approx(1 - (1 - 0.6)),
        None,
    ]
    assert rows["status"][2] == "error"
    report = (tmp_path / "run/report.md").read_text()
    assert (
        "| shaky | Why? | 0.60 | 1.00: No fault was found. | 0.90: Seen at 0.0. | 0.60: Seen at 0.5. |"
        in report
    )
    panel = pl.read_csv(tmp_path / "run/tables/calibration.csv")
    assert panel["n", "no_score"].rows() == [(3, 0), (3, 0), (2, 1)]
    assert panel["mean"].to_list()[1:] == pytest.approx([0.9, (0.9 + 0.6) / 2])
    assert panel["from_others"][2] == pytest.approx((0.95 - 0.9 + 0.95 - 0.6) / 2)
    assert panel["agreement"].to_list() == pytest.approx([(0.9 + 0.6) / 2] * 3)
    assert pl.read_csv(tmp_path / "run/tables/calibration_clarity_least_stable.csv").height == 3
    assert (tmp_path / "run/figures/calibration.pdf").read_bytes().startswith(b"%PDF")


def test_a_judge_that_cannot_judge_is_no_agreement(server, tmp_path):
    class Abstains:
        def judge(self, questions):
            return [ragtriage.CannotJudge()] * len(questions)

    run = ragtriage.calibrate(ITEMS, [server.overrides(), Abstains()], ["clarity"])
    assert set(run.scores.filter(metric="calibration_clarity")["status"]) == {"not_applicable"}
    panel = pl.read_csv(run.save(tmp_path) / "tables/calibration.csv")
    assert panel["n", "mean", "agreement"].row(1) == (0, None, None)


@pytest.mark.parametrize(
    ("judges", "message"), [(["local"], "at least two"), (["local", "judge=local"], "are the same")]
)
def test_a_panel_that_cannot_disagree_is_refused(judges, message):
    with pytest.raises(UserError, match=message):
        ragtriage.calibrate(ITEMS, judges)


def test_ragas_is_refused_rather_than_left_out(server):
    judges = ["judge.temperature=0", "judge.temperature=1"]
    with pytest.raises(UserError, match="does not run RAGAS"):
        ragtriage.calibrate(ITEMS, judges, overrides=server.overrides() | {"ragas": "on"})
