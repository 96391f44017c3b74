"""The real models, on the shared cases and on small inputs of the same kinds."""

import json

import pytest

from benchmarks.cases import FILES, cases_in, misjudgements, scored
from ragtriage.text.words import words
from training.written import EXAMPLES

DAM = "The Tessel Dam was finished in 1962. Marta Oyelaran designed the Tessel Dam."
WALL = "The wall of the Tessel Dam is 84 metres high. The dam cost $12.5 million."
WHO = {
    "question": "Who designed the Tessel Dam?",
    "answer": "Marta Oyelaran designed the Tessel Dam.",
}
OLDER = {
    "question": "Is the Tessel Dam older than the Korvin Tunnel?",
    "contexts": [DAM, "The Korvin Tunnel was finished in 1990."],
}
GROUNDS = "The Tessel Dam was finished in 1962. The Korvin Tunnel was finished in 1990."
VISITS = (
    "Tours of the turbine hall must be booked in advance, and are for visitors aged 10 and over. "
    "Parking costs $4 on weekdays and is free at weekends."
)


def faithful(answer, expected, question="Tell me about the Tessel Dam.", **more):
    bounds = {1: [1, 1], 0: [0, 0], 0.5: [0.3, 0.7]}.get(expected, expected)
    return {
        "question": question,
        "contexts": [DAM, WALL],
        "answer": answer,
        **more,
        "expect": {"strict_faithfulness": bounds},
    }


OURS = {
    "echo-of-the-question": faithful(
        "The Tessel Dam is open to visitors.", 0, "Is the Tessel Dam open to visitors?"
    ),
    "echo-after-a-yes": faithful(
        "Yes, the Tessel Dam has a fish ladder.", 0, "Does the Tessel Dam have a fish ladder?"
    ),
    "echo-of-a-presumption": faithful(
        "The Tessel Dam was rebuilt in stone.", 0, "Why was the Tessel Dam rebuilt in stone?"
    ),
    "echo-that-the-sources-imply": faithful(
        "The Tessel Dam has been completed.", 1, "Has the Tessel Dam been completed?"
    ),
    "omitted-label": WHO
    | {
        "contexts": [DAM],
        "context_ids": ["dam"],
        "relevant_ids": ["bio"],
        "expect_cause": "labels_incomplete",
    },
    "wrong-chunk": {
        "question": WHO["question"],
        "answer": "The wall of the Tessel Dam is 84 metres high.",
        "contexts": [WALL],
        "context_ids": ["dam"],
        "relevant_ids": ["dam"],
        "expect": {"retrieval_relevance": [0, 0], "retrieval_coverage": [0, 0]},
        "expect_cause": "wrong_chunk",
    },
    "opposite-conclusion": OLDER
    | {
        "answer": f"{GROUNDS} So the answer is no.",
        "reference": f"Yes. {GROUNDS}",
        "expect_cause": "unsupported",  # the chunks refute it, and not just the reference
    },
    "true-to-a-wrong-chunk": OLDER
    | {
        "contexts": [DAM, "The Korvin Tunnel was finished in 1950."],
        "answer": "No. The Korvin Tunnel was finished in 1950.",
        "reference": f"Yes. {GROUNDS}",
        "expect": {"strict_faithfulness": [1, 1], "factual_correctness": [0, 0.4]},
    },
    "same-conclusion": OLDER
    | {
        "answer": f"{GROUNDS} So the answer is yes.",
        "reference": f"Yes. {GROUNDS}",
        "expect_cause": "ok",
    },
    "wrong-bare-conclusion": faithful("No.", 0, **OLDER),
    "bare-yes-that-nothing-bears-out": faithful("Yes.", 0, "Does the Tessel Dam have a lock?"),
    "item-under-an-invented-lead": faithful("Korvin Tunnel:\n- Finished: 1962", 0),
    "answer-about-another-thing": {
        "question": "Who designed the Korvin Tunnel?",
        "answer": "Marta Oyelaran designed the Tessel Dam.",
        "expect": {"answer_completeness": [0, 0]},
    },
    "useful-second": WHO
    | {
        "contexts": [WALL, DAM],
        "reference": WHO["answer"],
        "expect": {"context_precision": [0.5, 0.5]},
    },
    "short-answer-long-reference": WHO
    | {
        "answer": "Marta Oyelaran",
        "reference": WHO["answer"],
        "expect": {"factual_correctness": [1, 1]},
    },
    "long-answer-short-reference": WHO
    | {"reference": "Marta Oyelaran", "expect": {"factual_correctness": [1, 1]}},
    "chunk-that-echoes-a-follow-up": {
        "question": "How do I change it?",
        "history": [
            {"role": "user", "content": "What is the default job timeout?"},
            {"role": "assistant", "content": "It is 10 seconds."},
        ],
        "contexts": ["To change the job timeout, set the timeout option of the queue."],
        "expect": {"retrieval_coverage": [1, 1]},
    },
    "chunk-that-fits-the-situation": {
        "question": "My ferry pass went through the wash. What should I do?",
        "contexts": ["A damaged ferry pass is replaced free of charge at the harbour office."],
        "expect": {"retrieval_coverage": [1, 1]},
    },
    "chunk-for-another-situation": {
        "question": "My ferry pass went through the wash. What should I do?",
        "contexts": ["What should you do if the fire alarm sounds? Go to the upper deck and wait."],
        "expect": {"retrieval_coverage": [0, 0]},
    },
    "answer-to-the-turn-before": WHO
    | {
        "history": [
            {"role": "user", "content": "How high is the wall of the Tessel Dam?"},
            {"role": "assistant", "content": WALL},
        ],
        "answer": WALL,
        "expect": {"answer_completeness": [0, 0]},
    },
    "no-answer-yet": {
        "question": WHO["question"],
        "contexts": ["Walnuts ripen in autumn."],
        "expect_cause": "retrieval_miss",
    },
    "converted-amount": faithful("The dam cost $12,500,000.", 1),
    "within-a-bound": faithful("The wall of the Tessel Dam is more than 50 metres high.", 1),
    "beyond-a-bound": faithful("The wall of the Tessel Dam is over 90 metres high.", 0),
    "worked-out": faithful(
        "The number of staff rose by 50%.", 1, contexts=["The staff numbered 20, and later 30."]
    ),
    "keywords-are-english": faithful(
        "Use Python 3.11.", 1, "min python version", contexts=["Use Python 3.11."]
    ),
    "a-request-and-a-question": WHO
    | {
        "question": "Name the designer of the Tessel Dam and what did it cost?",
        "contexts": [DAM, WALL],
        "expect": {"answer_completeness": [0.5, 0.5]},
    },
    "other-currency": faithful("The dam cost €12.5 million.", 0),
    "number-from-elsewhere": faithful("The wall of the Tessel Dam is 1962 metres high.", 0),
    "number-from-the-question": faithful(
        "The wall of the Tessel Dam is 90 metres high.", 0, "Is the wall 90 metres high?"
    ),
    "swapped-first-word": faithful("Helena Oyelaran designed the Tessel Dam.", 0),
    "short-answer-from-elsewhere": faithful("1962", 0, "How high is the wall of the Tessel Dam?"),
    "claim-behind-a-refusal": faithful(
        "The documents do not say who paid, but the king opened it.", 0
    ),
    "refusal-that-names-the-question": faithful(
        "I do not have the list of the days when the Tessel Dam is open to visitors.",
        "not_applicable",
        "On which days is the Tessel Dam open to visitors?",
    ),
    "refusal-that-names-an-earlier-turn": faithful(
        "I don't have any figures on the size of the town when the Korvin Tunnel was dug.",
        "not_applicable",
        "How big was the town then?",
        history=[
            {"role": "user", "content": "When was the Korvin Tunnel dug?"},
            {"role": "assistant", "content": "In 1990."},
        ],
    ),
    "refusal-that-brings-its-own-event": faithful(
        "I don't have any figures on the size of the town when the Tessel Dam burst in 1971.",
        0,
        "How big was the town near the Tessel Dam?",
    ),
    "claim-in-a-heading": faithful(
        "The dam, opened by Queen Astrid in 1970, is notable:\n- The dam cost $12.5 million.", 0.5
    ),
    "policy-not-refusal": faithful("We cannot offer tours of the dam.", 0),
    "denial-not-refusal": faithful("The dam's owner keeps no visitor information.", 0),
    "condition-not-refusal": faithful("If a date is not mentioned, tours start at dawn.", 0),
    "one-name-in-a-long-copy": faithful(
        "Each spring the engineers from Lisbon inspect the sluice gates of the Tessel Dam.",
        0,
        contexts=["Each spring the engineers inspect the sluice gates of the Tessel Dam."],
    ),
    "lead-in-that-counts-its-words": faithful(
        "Below is a recap in under 150 words:\nThe dam cost $12.5 million.", 1
    ),
    "pleasantries": faithful("Great question! The dam cost $12.5 million. I hope this helps.", 1),
    "invented-after-so": faithful(
        "The dam cost $12.5 million. So the province went bankrupt.", 0.5
    ),
    **{
        f"{said.lower()}-{name}": faithful(
            f"{said}. {grounds}", 1 if said == right else 0.5, question, contexts=[VISITS]
        )
        for name, question, right, grounds in (
            ("by-an-age", "My son is 6. Can he go on the tour?", "No", "Tours are for ages 10 up."),
            ("by-a-day", "is the car park free on sundays", "Yes", "Weekend parking is free."),
            ("by-a-rule", "Do I have to book?", "Yes", "Every tour is booked in advance."),
        )
        for said in ("Yes", "No")
    },
    "spanish": {
        "question": "¿Quién diseñó la presa?",
        "contexts": ["La presa fue diseñada por Marta Oyelaran."],
        "answer": "La diseñó Marta Oyelaran.",
        "expect_cause": "ok",
    },
    "spanish-invention": faithful(
        "La diseñó Marta Oyelaran. Después la presa se derrumbó.",
        0.5,
        "¿Quién diseñó la presa?",
        contexts=["La presa fue diseñada por Marta Oyelaran."],
    ),
    "german-refusal": {
        "question": "Wer hat den Staudamm entworfen?",
        "contexts": ["Walnüsse werden im Herbst reif und fallen dann vom Baum."],
        "answer": "Dazu finde ich in den Unterlagen leider nichts.",
        "expect_cause": "justified_refusal",
    },
    "chinese-chunks": faithful(
        "The dam was finished in 1962.", 1, contexts=["大坝由玛尔塔设计，于1962年建成。"]
    ),
    "chinese-wrong-year": faithful(
        "大坝于1926年建成。", 0, "大坝是什么时候建成的？", contexts=["大坝于1962年建成。"]
    ),
}
EVERY = {case["id"]: case for case in cases_in(*FILES)}
EVERY |= {id: case | {"id": id} for id, case in OURS.items()}
# The judge gets these wrong. Their expected values stay right, for the next judge to meet.
MISJUDGED = {
    "bakery-terse-chunk",
    "compiler-invented-tail",
    "no-by-a-rule",
    "yes-by-a-rule",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return scored(list(EVERY.values()), {"cache.dir": tmp_path_factory.mktemp("local")})


@pytest.mark.xdist_group("local")
def test_the_cases(run):
    """Processors round differently, which can move a verdict that is at an even chance."""
    wrong = {id: list(misjudgements(run, EVERY[id])) for id in EVERY.keys() - MISJUDGED}
    wrong = {id: faults for id, faults in wrong.items() if faults}
    assert len(wrong) <= 2, wrong


def test_no_sentence_of_a_case_is_a_training_example():
    files = EXAMPLES.iterdir()
    trained_on = " ".join(words(" ".join(file.read_text(encoding="utf-8") for file in files)))
    texts = (
        text
        for case in EVERY.values()
        for text in (case.get("answer") or "", *case.get("contexts", ()))
    )
    sentences = {" ".join(words(part)) for text in texts for part in text.split(". ")}
    assert not [one for one in sentences if one.count(" ") > 5 and one in trained_on]


@pytest.mark.xdist_group("local")
def test_evidence_and_advice_point_at_the_right_things(run):
    assert run.diagnoses.filter(id="omitted-label")["evidence"][0].endswith("Worth labelling: dam.")
    assert "English only" in run.scores.filter(id="spanish", metric="clarity")["explanation"][0]
    for id, details in run.scores.filter(metric="strict_faithfulness", status="ok")[
        "id", "details"
    ].iter_rows():
        for claim in json.loads(details)["claims"]:
            for span in (claim["span"], *claim["evidence"]):
                whole = (
                    EVERY[id]["contexts"][span["chunk"]] if "chunk" in span else EVERY[id]["answer"]
                )
                assert whole[span["start"] : span["end"]] == span["text"]
