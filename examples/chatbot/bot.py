"""A documentation chatbot for an invented job queue. It quotes the best page, and cites it."""

import re
from pathlib import Path

PAGES = {
    path.name: path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("docs/*.md"))
}


def stems(text):
    return {word[:5] for word in re.findall(r"[a-z]{3,}", text.lower())} - {"the", "and", "how"}


def answer(question, history):
    """The earlier questions count too, so that a follow-up finds the page that it is about."""
    earlier = stems(" ".join(turn["content"] for turn in history if turn["role"] == "user"))

    def fit(name):
        return 2 * len(stems(question) & stems(PAGES[name])) + len(earlier & stems(PAGES[name]))

    best = max(PAGES, key=fit)
    body = PAGES[best].partition("\n\n")[2].strip()
    return {"answer": f"{body}\n\n[{best}]", "contexts": [{"id": best, "text": PAGES[best]}]}
