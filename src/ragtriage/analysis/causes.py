"""The causes, from the most harmful to the least, each with what to do about it."""

from __future__ import annotations

from typing import NamedTuple

import polars as pl


class Cause(NamedTuple):
    """`what` says in a few words what such an answer does."""

    what: str
    advice: str


CAUSES = {
    "unsupported": Cause(
        "invents what the chunks do not say",
        "Tell the model to use only the chunks and to cite one for each claim, and lower the "
        "temperature.",
    ),
    "wrong_answer": Cause(
        "disagrees with the reference",
        "Read the answer beside its reference. If the reference is right, check what was retrieved.",
    ),
    "faithful_but_wrong": Cause(
        "follows its chunks to a wrong answer",
        "The answer follows its chunks to a wrong result. Look for outdated or look-alike "
        "documents, and check the reference itself.",
    ),
    "should_have_declined": Cause(
        "answers a question that has no answer",
        "Tell the model to decline when the chunks are only near the question. If the corpus does "
        "hold the answer, correct the item's answerable label.",
    ),
    "broke_rule": Cause(
        "breaks a rule of yours",
        "Put the rule in your system's prompt, with an example. If the judge misread the rule, "
        "word it more exactly.",
    ),
    "miscited": Cause(
        "cites a chunk that does not support it",
        "Number the chunks in the prompt as they are listed in contexts, and ask for each citation "
        "right after its sentence. If answers cite by name, give those names in context_ids.",
    ),
    "failed_metric": Cause(
        "fails a metric of your own",
        "Read your metric's explanation for these items. If it should not fail an answer at this "
        "score, set its fails_below.",
    ),
    "marked_wrong": Cause(
        "was marked wrong by a person",
        "Read the person's note. If no metric looks for this fault, put it in a rule.",
    ),
    "off_topic": Cause(
        "is about something else",
        "Check that the question reaches the prompt, and repeat it after the chunks.",
    ),
    "crashed": Cause(
        "was never given, as the system crashed",
        "Mend the system's error. If it was a passing one, freeze again with --retry-failed.",
    ),
    "incomplete": Cause(
        "leaves out part of what was asked",
        "Ask for every part of the question, and check the cap on the answer's length.",
    ),
    "missing_keyword": Cause(
        "lacks a required keyword",
        "Check that the chunks hold the keyword and that the prompt asks for it. If another "
        "wording is just as right, change the keyword.",
    ),
    "unclear": Cause(
        "is evasive or garbled",
        "Ask for a direct answer in the first sentence, or a plain refusal. If the text is "
        "garbled, lower the temperature.",
    ),
    "retrieval_miss": Cause(
        "is poor or declines, as the retriever missed what it needed",
        "Check that the corpus holds the answer. Then raise top_k, add keyword search or split the "
        "question, and tell the model to decline without evidence.",
    ),
    "over_refusal": Cause(
        "declines although the answer was there",
        "The answer was there to find. Soften the prompt's rule on refusing, and put the best "
        "chunk first.",
    ),
    "undetermined": Cause(
        "could not be checked",
        "The evidence names the check that is missing.",
    ),
    "wrong_chunk": Cause(
        "had the right document, but the wrong part of it",
        "The right document came back, but not the right part of it. Use larger or overlapping "
        "chunks, add their neighbours, or rerank.",
    ),
    "justified_refusal": Cause(
        "rightly declines",
        "The refusal was right. If such questions should have an answer, check that the corpus "
        "holds it, then raise top_k or rewrite the query.",
    ),
    "asked_back": Cause(
        "rightly asks the user what they mean",
        "The question back was fair. If it is frequent, ask for that detail before the search.",
    ),
    "labels_incomplete": Cause(
        "used good chunks that the labels lack",
        "The system did well and the labels missed it. Review these chunks and add them to "
        "relevant_ids or reference_contexts.",
    ),
    "noisy_retrieval": Cause(
        "had many idle chunks",
        "Lower top_k, or add a reranker or a score threshold.",
    ),
    "ok": Cause("passes", ""),
}
MISLEADING = ("unsupported", "wrong_answer", "faithful_but_wrong", "should_have_declined")
OUTCOMES = ("fail", "unsure", "pass")
_PLACE = {cause: place for place, cause in enumerate(CAUSES)}


def with_harm(diagnoses: pl.DataFrame) -> pl.DataFrame:
    """Adds each item's `worst` cause, and a `rank` that is lowest for the most harmful items.

    The primary cause is where to start mending, which is not always what did the harm: an invention
    after a retrieval miss is as bad as any other.
    """
    causes = pl.concat_list("cause", "other_causes")
    place = causes.list.eval(pl.element().replace_strict(_PLACE, return_dtype=pl.Int64)).list.min()
    outcome = pl.col("outcome").replace_strict(OUTCOMES, range(len(OUTCOMES)))
    return diagnoses.with_columns(
        worst=place.replace_strict(list(_PLACE.values()), list(_PLACE), return_dtype=pl.String),
        rank=outcome * len(CAUSES) + place,
    )
