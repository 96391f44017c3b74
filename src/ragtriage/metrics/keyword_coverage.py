from __future__ import annotations

import unicodedata

from ragtriage.config.settings import Scoring
from ragtriage.metrics.base import Score, built_in
from ragtriage.samples.sample import Sample
from ragtriage.text.thinking import without_thoughts


@built_in(needs=["answer", "keywords"], fails_below=1, cause="missing_keyword")
def keyword_coverage(sample: Sample, scoring: Scoring) -> Score:
    """The share of the required strings that the answer contains, letter case aside."""
    required = set(map(_folded, sample.keywords or ()))
    if not required:
        return Score.not_applicable("no_labels", "No keyword is required.")
    missing = missing_keywords(sample)
    explanation = f"Missing: {', '.join(missing)}" if missing else "Every keyword is there."
    return Score((len(required) - len(missing)) / len(required), explanation, {"missing": missing})


def missing_keywords(sample: Sample) -> list[str]:
    answer = _folded(without_thoughts(sample.answer or ""))
    required = {_folded(keyword): keyword for keyword in sample.keywords or ()}
    return [keyword for folded, keyword in required.items() if folded not in answer]


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
