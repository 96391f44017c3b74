"""A small RAG system for an invented town library: BM25 over paragraphs, then their best sentences.

By default it answers with a single sentence, and it matches words only, so it fails in instructive ways.
"""

import re
from pathlib import Path

from rank_bm25 import BM25Okapi

STOP_WORDS = set("a an and at be can do does for how i in is many much of on the to what".split())
CHUNKS = [
    {"id": path.stem, "text": paragraph.strip()}
    for path in sorted((Path(__file__).parent / "docs").glob("*.txt"))
    for paragraph in path.read_text(encoding="utf-8").split("\n\n")
]


def words(text: str) -> list[str]:
    return [w.rstrip("s") for w in re.findall(r"\w+", text.lower()) if w not in STOP_WORDS]


INDEX = BM25Okapi([words(chunk["text"]) for chunk in CHUNKS])


def answer(question: str, top_k: int = 2, sentences: int = 1) -> dict[str, object]:
    return _answer_from(question, INDEX.get_top_n(words(question), CHUNKS, top_k), sentences)


def answer_with_stale_index(question: str, top_k: int = 2) -> dict[str, object]:
    """A broken retriever: the chunks were reordered, and the index was not rebuilt."""
    return _answer_from(question, INDEX.get_top_n(words(question), CHUNKS[3:] + CHUNKS[:3], top_k))


def _answer_from(question: str, chunks: list[dict[str, str]], most: int = 1) -> dict[str, object]:
    asked = set(words(question))
    sentences = [s for chunk in chunks for s in re.split(r"(?<=\.) ", chunk["text"])]
    shared = {sentence: len(asked & set(words(sentence))) for sentence in sentences}
    best = [s for s in sorted(shared, key=lambda s: -shared[s])[:most] if shared[s] >= 2]
    return {"answer": " ".join(best) or "I cannot find that in the documents.", "contexts": chunks}
