import json

import pytest

import ragtriage
from ragtriage.cli.main import dispatch
from tests.helpers import CHUNKS, ROOT

RULES = {"rules.no_refunds": "The answer never promises a refund.", "rules.kind": "It is kind."}
GOOD = "Marta Oyelaran designed the Tessel Dam."
EXAMPLE = ROOT / "examples/chatbot"


def evaluate(server, answers, rules=RULES, metrics="answer_relevance", **more):
    items = [
        {
            "id": n,
            "question": f"Who designed the Tessel Dam, {n}?",
            "contexts": CHUNKS,
            "answer": answer,
        }
        for n, answer in enumerate(answers)
    ]
    return ragtriage.evaluate(items, metrics, "openai", server.overrides(**more) | rules)


def test_an_items_rules_share_one_request_and_a_broken_one_is_a_cause(server):
    run = evaluate(server, [f"{GOOD} You get a refund."], metrics="answer_relevance,conciseness")
    [request] = [request for request in server.requests if request.kind == "rules"]
    assert len(request.lines(r"R\d+:")) == 3
    scores = dict(run.scores["metric", "score"].iter_rows())
    assert [scores[f"rule_{name}"] for name in ("no_refunds", "kind", "conciseness")] == [0, 1, 1]
    details = json.loads(run.scores.filter(metric="rule_no_refunds")["details"][0])
    assert (details["span"]["text"], details["reason"]) == ("You get a refund.", "By overlap.")
    outcome, cause, evidence = run.diagnoses["outcome", "cause", "evidence"].row(0)
    assert (outcome, cause) == ("fail", "broke_rule")
    assert RULES["rules.no_refunds"] in evidence and "You get a refund." in evidence


def test_a_rule_that_does_not_apply_has_no_score_and_fails_nothing(server):
    ruling = {"number": 1, "reason": "No price.", "sentence": 0, "verdict": "not_applicable"}
    server.script = lambda request: {"rules": [ruling]} if request.kind == "rules" else None
    run = evaluate(server, [GOOD], {"rules": {"vat": "Prices include tax."}}, "strict_faithfulness")
    assert run.scores.filter(metric="rule_vat")["status", "score"].row(0) == (
        "not_applicable",
        None,
    )
    assert run.outcomes.passed == 1


def test_a_rule_is_gated_and_versioned_by_its_text(server, tmp_path):
    for draw in (1, 2):
        evaluate(server, [GOOD] * 20, replicate=draw).save(tmp_path / str(draw))
    baseline = tmp_path / "baseline.json"
    assert (
        dispatch(["baseline", str(tmp_path / "1"), str(tmp_path / "2"), "--out", str(baseline)])
        == 0
    )
    gated = ragtriage.gate(evaluate(server, [f"{GOOD} You get a refund."] * 20), baseline)
    assert not gated.passed and "You get a refund" in gated.markdown
    assert ragtriage.gate(
        evaluate(server, [GOOD] * 20, RULES | {"rules.new": "Be brief."}), baseline
    )
    reworded = evaluate(server, [GOOD] * 20, RULES | {"rules.kind": "It is very kind."})
    with pytest.raises(ragtriage.UserError, match="rule_kind, the rule's text differs") as refusal:
        ragtriage.gate(reworded, baseline)
    assert "'rules.kind=It is very kind.'" in str(refusal.value)


def test_an_answer_is_never_split_for_a_rule(server):
    run = evaluate(server, [f"{GOOD} " * 200], metrics="rule_kind", context_tokens=2048)
    assert set(run.scores["status"]) == {"error"}
    assert "judge.context_tokens" in run.scores["explanation"][0]


@pytest.mark.parametrize(
    "rule", [{"rules.a b": "Be kind."}, {"rules.a": " "}, {"rules.a": "x" * 2001}]
)
def test_a_bad_rule_is_refused_by_name(server, rule):
    with pytest.raises(ragtriage.UserError, match=r"^rules\.a"):
        evaluate(server, [GOOD], rule)


def test_the_local_judge_says_first_that_it_declines(tmp_path, caplog):
    (tmp_path / "a.json").write_text(
        json.dumps([{"question": "Who?", "answer": GOOD, "keywords": "Marta"}])
    )
    assert dispatch(["eval", str(tmp_path / "a.json"), "--dry-run", "rules.kind=Be kind."]) == 0
    assert "The local judge cannot judge rule_kind" in caplog.text
    run = ragtriage.evaluate(tmp_path / "a.json", "keyword_coverage", overrides=RULES)
    assert (run.outcomes.passed, run.outcomes.unsure) == (0, 1)


def test_the_chatbot_example_with_rules_from_a_file_and_from_the_command_line(server, tmp_path):
    typed = '[1] marks, "quotes" and: colons are fine. ' * 8
    command = ["agentic", str(EXAMPLE / "logged.jsonl"), "--config", str(EXAMPLE / "rules.yaml")]
    assert (
        dispatch([*command, "--out", str(tmp_path), f"rules.my-own={typed}", *server.arguments()])
        == 0
    )
    run = ragtriage.load_run(tmp_path)
    assert typed.strip() in next(r for r in server.requests if r.kind == "rules").lines(r"R\d+:")
    assert run.scores.filter(metric="rule_no_refunds", score=0)["id"].to_list() == ["cancel-2"]
    assert run.scores.filter(metric="rule_no_rivals")["score"].to_list() == [1] * 8
    assert run.diagnoses.filter(id="plans-2")["cause"][0] == "miscited"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rules:\n  a: Say: no: more", "line 2"),
        ("- a", "settings by name"),
        ("rulez: 1", "Did you mean rules"),
    ],
)
def test_a_bad_file_of_settings_is_refused(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(ragtriage.UserError, match=message):
        dispatch(["eval", str(EXAMPLE / "logged.jsonl"), "--config", str(tmp_path / "mine.yaml")])


def test_a_users_metric_keeps_a_name_that_we_took_later():
    @ragtriage.metric(needs=["answer"])
    def citation_precision(sample, scoring):
        return ragtriage.Score(0.75)

    run = ragtriage.evaluate([{"question": "Who?", "answer": GOOD}], [citation_precision])
    assert run.scores["score"].to_list() == [0.75]


def test_the_judge_sees_the_answer_as_it_was_written(server):
    evaluate(server, ["### Done 🎉\n\n```json\n{}\n```\n\n- One. Two.\n\n👍"])
    [request] = [request for request in server.requests if request.kind == "rules"]
    assert request.lines(r"\[\d+\]") == [
        "### Done 🎉 ⏎ ⏎ ```json ⏎ {} ⏎ ``` ⏎ ⏎",
        "- One.",
        "Two. ⏎ ⏎ 👍",
    ]


def test_null_turns_a_rule_off():
    from ragtriage.config.composing import load_settings, parse_overrides

    overrides = {"rules.a": "Be brief.", "rules.b": "Be kind."} | parse_overrides(["rules.a=null"])
    assert load_settings(overrides).rules == {"b": "Be kind."}
