"""The causes of failure, in the order in which they are tried, each with what to do about it."""

from __future__ import annotations

import polars as pl

ADVICE = {
    "justified_refusal": "The refusal was right, so mend retrieval: check that the corpus holds the "
    "answer, then raise top_k or rewrite the query.",
    "over_refusal": "The answer was in the chunks. Soften the prompt's rule on refusing, and put the "
    "best chunk first.",
    "off_topic": "Check that the question reaches the prompt, and repeat it after the chunks.",
    "unclear": "Ask for a direct answer in the first sentence, or a plain refusal. If the text is "
    "garbled, lower the temperature.",
    "retrieval_miss": "Check that the corpus holds the answer. Then raise top_k, add keyword search or "
    "split the question, and tell the model to decline without evidence.",
    "unsupported": "Tell the model to use only the chunks and to cite one for each claim, and lower "
    "the temperature.",
    "faithful_but_wrong": "The answer follows its chunks to a wrong result. Look for outdated or "
    "look-alike documents, and check the reference itself.",
    "incomplete": "The chunks held more than the answer used. Ask for every part of the question, and "
    "check the cap on the answer's length.",
    "wrong_chunk": "The right document came back, but not the right part of it. Use larger or "
    "overlapping chunks, add their neighbours, or rerank.",
    "labels_incomplete": "The system did well and the labels missed it. Review these chunks and add "
    "them to relevant_ids.",
    "noisy_retrieval": "Lower top_k, or add a reranker or a score threshold.",
    "undetermined": "Retry the errors, run all six default metrics, or use an LLM judge where the "
    "local one could not judge.",
    "ok": "",
}
NOT_FAULTS = ("undetermined", "ok")
FAULTS_FIRST = [pl.col("cause") == cause for cause in reversed(NOT_FAULTS)]  # as sort keys
