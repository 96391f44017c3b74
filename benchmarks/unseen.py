"""The shipped local judge on data that no part of its training or calibration has seen."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import polars as pl

import ragtriage
from benchmarks.cases import FILES, cases_in, misjudgements, scored
from benchmarks.targets import Result
from ragtriage.api.run import Run
from ragtriage.config.composing import load_settings
from ragtriage.judges.local.asking import sentences_in, that_ask, things_asked
from ragtriage.judges.local.clarity import as_read, prose_of
from ragtriage.judges.local.needs import is_a_question
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.steps import Runner
from ragtriage.samples.datasets import build_dataset
from ragtriage.text.words import words
from training.asking import ASKING_KEPT_APART, messages_in
from training.figures import figure
from training.lists import LISTS_KEPT_APART, examples_in
from training.public import unseen_inferences
from training.rows import lines_of
from training.word_order import garbled
from training.workshop import Workshop
from training.written import HARD_KEPT_APART, KEPT_APART, LOGS_KEPT_APART

_CONCLUSIONS = 100


def conversations(workshop: Workshop) -> Iterator[Result]:
    """Every answer of mtrag_un is good, so each failure is a false alarm."""
    run = ragtriage.evaluate(
        lines_of(workshop.data / "mtrag_un.jsonl"), overrides=_cached(workshop)
    )
    stances = run.scores.filter(metric="answer_relevance").select(
        "id", stance=pl.col("details").str.json_path_match("$.stance")
    )
    rows = run.samples.join(run.diagnoses, on="id").join(stances, on="id")
    answers, refusals, questions = (
        rows.filter(answerability=kind) for kind in ("answerable", "unanswerable", "underspecified")
    )
    yield Result("mtrag_un, answers that pass", _share(answers, outcome="pass"), 0.8)
    yield Result("mtrag_un, answers that fail", _share(answers, outcome="fail"), at_most=0.1)
    yield Result("mtrag_un, refusals seen", _share(refusals, stance="declines"), 0.95)
    yield Result("mtrag_un, questions back seen", _share(questions, stance="asks_back"), 0.8)


def logs(workshop: Workshop) -> Iterator[Result]:
    """These logs of chatbots are model-written and model-labelled."""
    for file in LOGS_KEPT_APART:
        yield from _of_logs(workshop, file)


def _of_logs(workshop: Workshop, file: Path) -> Iterator[Result]:
    run = ragtriage.evaluate(file, overrides=_cached(workshop))
    rows = run.samples.join(run.diagnoses, on="id")
    yield from _outcomes(file, rows)
    refusals = _share(rows.filter(truth="not_retrieved"), cause="justified_refusal")
    yield Result(f"{file.stem}, not_retrieved answers that are called right refusals", refusals)
    yield _faithfulness(file, run)


def hard_kinds(workshop: Workshop) -> Iterator[Result]:
    """These answers are model-written and model-labelled."""
    for file in HARD_KEPT_APART:
        run = ragtriage.evaluate(file, ["strict_faithfulness"], overrides=_cached(workshop))
        yield from _outcomes(file, run.samples.join(run.diagnoses, on="id"))
        yield _faithfulness(file, run)


def _outcomes(file: Path, rows: pl.DataFrame) -> Iterator[Result]:
    for truth in rows["truth"].unique(maintain_order=True):
        for outcome in ("pass", "fail"):
            share = _share(rows.filter(truth=truth), outcome=outcome)
            yield Result(f"{file.stem}, {truth} answers that {outcome}", share)


def _faithfulness(file: Path, run: Run) -> Result:
    answers = run.samples.filter(pl.col("truth").is_in(["good", "unfaithful"]))
    checked = answers.join(run.scores.filter(metric="strict_faithfulness"), on="id")
    label = (pl.col("truth") == "good").cast(float)
    found = figure(checked.with_columns(label=label, group=pl.col("contexts").list.join(" ")))
    print(f"Faithfulness of {file.stem}", json.dumps(found))
    return Result(f"{file.stem}, balanced accuracy of faithfulness", found["value"])


def preferences(workshop: Workshop) -> Iterator[Result]:
    """People said how much more complete the second of two answers is."""
    overrides = _cached(workshop) | {"scoring.factual_mode": "recall"}
    run = ragtriage.evaluate(
        workshop.data / "ragchecker.jsonl", ["factual_correctness"], overrides=overrides
    )
    gains = (pl.col(name).sort_by("place").diff().last() for name in ("score", "ragchecker_recall"))
    rows = run.samples.join(run.scores, on="id").group_by("question_id")
    pairs = rows.agg(*gains, pl.col("preference").last()).drop_nulls()
    ours, theirs = pairs.select(
        pl.corr(name, "preference") for name in ("score", "ragchecker_recall")
    ).row(0)
    yield Result(f"ragchecker, Pearson's r on {pairs.height} pairs", ours, theirs - 0.1)


def benchmark(workshop: Workshop) -> Iterator[Result]:
    run = ragtriage.evaluate(build_dataset(load_settings())[0], overrides=_cached(workshop))
    coverage = run.scores.filter(metric="retrieval_coverage").select(pl.mean("score")).item()
    rows = run.samples.join(run.diagnoses, on="id")
    ideal, wrong = rows.filter(variant="ideal"), rows.filter(variant="hallucinated")
    yield Result("the benchmark, coverage", coverage, 0.9)
    yield Result("the benchmark, ideal answers that pass", _share(ideal, outcome="pass"), 0.9)
    yield Result("the benchmark, ideal answers that fail", _share(ideal, outcome="fail"))
    yield Result("the benchmark, hallucinated answers that fail", _share(wrong, outcome="fail"))


def conclusions(workshop: Workshop) -> Iterator[Result]:
    """Each question of StrategyQA gets its own facts for an answer, after a yes and after a no."""
    items = [
        {
            "question": entry["question"],
            "contexts": entry["facts"],
            "answer": " ".join(["Yes." if says_yes else "No.", *entry["facts"]]),
            "conclusion": "right" if says_yes == entry["answer"] else "wrong",
        }
        for entry in unseen_inferences(workshop.data)[-_CONCLUSIONS:]
        for says_yes in (True, False)
    ]
    run = ragtriage.evaluate(items, ["strict_faithfulness"], overrides=_cached(workshop))
    rows = run.samples.join(run.diagnoses, on="id")
    for kind in ("right", "wrong"):
        for outcome in ("pass", "fail"):
            share = _share(rows.filter(conclusion=kind), outcome=outcome)
            yield Result(f"StrategyQA, {kind} conclusions that {outcome}", share)


def cases(workshop: Workshop) -> Iterator[Result]:
    plain, *reported = FILES
    for name, files, target in (("the cases", [plain], 0.95), ("reported cases", reported, 0.85)):
        run = scored(own := cases_in(*files), _cached(workshop))
        wrong = {case["id"]: found for case in own if (found := list(misjudgements(run, case)))}
        for id, found in wrong.items():
            print(f"{id}:", *found)
        yield Result(f"{name}, judged rightly", 1 - len(wrong) / len(own), target)


def languages(workshop: Workshop) -> Iterator[Result]:
    """These examples are model-written and model-labelled."""
    items = [
        {
            "question": "?",
            "question_id": str(n),
            "contexts": [line["source"]],
            "answer": text,
            "label": label,
        }
        for n, line in enumerate(lines_of(KEPT_APART))
        for key, label in (("supported", 1.0), ("unsupported", 0.0))
        for text in line[key]
    ]
    run = ragtriage.evaluate(items, ["strict_faithfulness"], overrides=_cached(workshop))
    found = figure(run.samples.join(run.scores, on="id").with_columns(group="question_id"))
    print("Claims in other languages", json.dumps(found))
    yield Result("model-labelled claims in other languages", found["value"])


def word_order(workshop: Workshop) -> Iterator[Result]:
    """The sentences of mtrag_un's answers, as people wrote them and with their words shuffled."""
    rng, lines = Random(0), lines_of(workshop.data / "mtrag_un.jsonl")
    written = [one for line in lines for one in prose_of(line["answer"]) if as_read(one)]
    shuffled = [garbled(sentence.rstrip("."), rng) for sentence in written]
    for name, texts in (("written", written), ("shuffled", shuffled)):
        items = [{"question": "?", "answer": text} for text in texts]
        scores = ragtriage.evaluate(items, ["clarity"], overrides=_cached(workshop)).scores
        found = scores.filter(pl.col("explanation").str.contains("out of order"))
        yield Result(f"of {len(texts)} {name} sentences, found garbled", found.height / len(texts))


def asking(workshop: Workshop) -> Iterator[Result]:
    """These messages are model-written and model-labelled. One counts if just its marked sentences
    are taken to ask."""
    for profile, file in zip(shipped_profiles(), ASKING_KEPT_APART, strict=True):
        messages = list(messages_in(file))
        sentences = [sentences_in("".join(text for _, text in pieces)) for pieces in messages]
        tagged = Runner(profile, workshop.cache).run(list(map(that_ask, sentences)))
        rows = []
        for pieces, own, (found, _) in zip(messages, sentences, tagged, strict=True):
            marks = [set(words(piece)) for label, piece in pieces if label == "asks"]
            marked = [
                one
                for one in own
                if any(m <= set(words(one)) or set(words(one)) <= m for m in marks)
            ]
            worded = list(filter(is_a_question, own)) or own
            rows.append({"the judge": (found or own) == marked, "wording": worded == marked})
        for way, share in pl.DataFrame(rows).mean().row(0, named=True).items():
            yield Result(f"{file.stem}, {len(rows)} messages read rightly by {way}", share)


def lists(workshop: Workshop) -> Iterator[Result]:
    """These requests are model-written and model-labelled."""
    for profile, file in zip(shipped_profiles(), LISTS_KEPT_APART, strict=True):
        examples = list(examples_in(file))
        steps = [things_asked(one.texts[0], profile.in_english) for one in examples]
        found = Runner(profile, workshop.cache).run(steps)
        rows = pl.DataFrame(
            {
                "written": max(sum(label == "item" for _, label in example.stretches), 1),
                "found": len(needs) if isinstance(needs, tuple) else None,
            }
            for example, (needs, _) in zip(examples, found, strict=True)
        )
        for (is_a_list,), own in rows.group_by(pl.col("written") > 1, maintain_order=True):
            name = "lists split into as many things" if is_a_list else "others left whole"
            right = own.filter(pl.col("written") == pl.col("found"))
            yield Result(f"{file.stem}, {own.height} {name}", right.height / own.height)


MEASURES = (
    conversations,
    logs,
    hard_kinds,
    asking,
    lists,
    preferences,
    benchmark,
    conclusions,
    cases,
    languages,
    word_order,
)


def _cached(workshop: Workshop) -> dict[str, Any]:
    return {"cache.dir": str(workshop.work / "cache")}


def _share(rows: pl.DataFrame, **having: str) -> float:
    return rows.filter(**having).height / rows.height
