"""What is said of the documents that were read, and of the set that was made from them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from ragtriage.golden.documents import Corpus
from ragtriage.golden.making import GoldenSet

_DROPPED = {
    "duplicate": "near-duplicates",
    "needs_its_passage": "questions that only make sense beside their passage",
    "unsupported": "references that the passage does not support",
    "answered": "“unanswerable” questions that the documents answer",
    "nothing_to_ask": "passages in which the model found nothing to ask",
    "spare": "spare questions that were not needed",
}


def what_was_not_read(corpus: Corpus) -> Iterator[str]:
    names = defaultdict(list)
    for name, why in corpus.unread.items():
        names[why].append(name)
    for why, its in names.items():
        yield f"Not read, since {why}: {'; '.join(its)}"


def what_was_made(made: GoldenSet, corpus: Corpus) -> Iterator[str]:
    kinds = Counter(draft.task.kind for draft in made.kept)
    used = {passage.source for draft in made.kept for passage in draft.task.passages}
    mix = ", ".join(f"{kind} {count:,}" for kind, count in kinds.most_common())
    yield (
        f"Kept {len(made.kept):,} of the {made.wanted:,} questions wanted, from {len(used):,} of "
        f"{len(corpus.texts):,} documents{f': {mix}' if mix else ''}."
    )
    dropped = Counter(one.why for one in made.dropped)
    yield "Dropped:"
    for why, said in _DROPPED.items():
        first = next((one.question for one in made.dropped if one.why == why), "")
        yield f"  {said}: {dropped[why]:,}" + f", such as “{first[:100]}”" * bool(first)
    first = f" The first: {made.failed[0].explanation}" if made.failed else ""
    yield f"Failed requests: {len(made.failed):,}.{first}"
    if len(made.kept) < made.wanted and not made.failed:
        yield "For more questions, give more documents, or use a stronger model."
