import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from ragtriage.config.composing import load_settings
from ragtriage.metrics.registry import BUILT_IN
from tests.helpers import one, sample
from tests.scripted import Raw, Server

SCORING = load_settings().scoring
IDS = st.sampled_from("abcdefgh")


@given(
    st.lists(IDS, min_size=1, max_size=12),
    st.dictionaries(IDS, st.integers(0, 3), min_size=1),
    st.integers(1, 10),
)
def test_id_metrics_equal_trec_eval(retrieved, labels, k):
    names = {
        "precision_at_k": f"P_{k}",
        "recall_at_k": f"recall_{k}",
        "mrr": "recip_rank",
        "ndcg_at_k": f"ndcg_cut_{k}",
    }
    run = {id: -float(retrieved.index(id)) for id in retrieved}
    expected = pytrec_eval.RelevanceEvaluator({"q": labels}, set(names.values())).evaluate(
        {"q": run}
    )["q"]
    item = sample(context_ids=tuple(retrieved), relevant_ids=labels)
    for ours, theirs in names.items():
        found = BUILT_IN[ours].function(item, SCORING.model_copy(update={"k": k}))
        assert found.value == pytest.approx(expected[theirs])


def test_no_labels_is_not_applicable_and_no_retrieval_is_zero():
    assert one("mrr", context_ids=("a",), relevant_ids={})["status"] == "not_applicable"
    assert one("mrr", context_ids=("a",))["status"] == "not_applicable"
    assert one("ndcg_at_k", context_ids=(), relevant_ids={"a": 1})["score"] == 0


def test_keywords_ignore_letter_case():
    row = one(
        "keyword_coverage", answer="Die STRASSE, 30\ndays", keywords=("straße", "30 Days", "refund")
    )
    assert (row["score"], row["details"]["missing"]) == (2 / 3, ["refund"])


def test_context_precision_is_average_precision(server):
    server.script = lambda request: {"useful": [False, True, False, True]}
    row = one("context_precision", server.overrides(), contexts=list("abcd"), reference="r")
    assert row["score"] == (1 / 2 + 2 / 4) / 2


def test_context_recall_judges_the_reference(server):
    reference = "The Tessel Dam was finished in 1962. Wolves guard everything."
    assert one("context_recall", server.overrides(), reference=reference)["score"] == 1 / 2


@pytest.mark.parametrize(
    ("mode", "expected", "empty"),
    [("recall", 1 / 2, 0), ("precision", 1 / 3, None), ("f1", 2 / 5, 0)],
)
def test_factual_correctness_compares_both_ways(server, mode, expected, empty):
    overrides = server.overrides() | {"scoring.factual_mode": mode}
    reference = "Apples ripen early. Pears ripen late."
    answer = "Apples ripen early. Plums taste sour. Figs need warmth."
    assert one("factual_correctness", overrides, reference=reference, answer=answer)[
        "score"
    ] == pytest.approx(expected)
    assert one("factual_correctness", overrides, reference=reference, answer="")["score"] == empty


@pytest.mark.parametrize(
    ("vectors", "expected"), [([[2, 0], [0, 1], [3, 4]], 1.6 / 3), ([[-1, 0]] * 3, 0)]
)
def test_answer_relevancy_is_a_clipped_mean_cosine_from_its_own_endpoint(
    server, monkeypatch, vectors, expected
):
    monkeypatch.setenv("JUDGE_KEY", "sk-for-the-judge")
    data = [{"index": n, "embedding": vector} for n, vector in enumerate([[1, 0], *vectors])]
    with Server() as embedder:
        embedder.script = lambda request: Raw(200, {"data": data[::-1]})
        overrides = server.overrides(
            api_key_env="JUDGE_KEY", **{"embedding.base_url": embedder.url}
        )
        assert one("answer_relevancy", overrides)["score"] == pytest.approx(expected)
    assert "sk-for-the-judge" not in str(embedder.requests[0].headers)


def test_answer_relevancy_with_local_embeddings_and_not_on_the_local_judge(server):
    overrides = server.overrides(**{"embedding.model": "local"})
    assert (
        one("answer_relevancy", overrides)["score"]
        > 0.7
        > 0.2
        > one("answer_relevancy", overrides, answer="Bake the bread.")["score"]
    )
    assert one("answer_relevancy")["reason"] == "judge_cannot"
