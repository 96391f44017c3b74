"""Requests that name nothing to search for."""

from __future__ import annotations

from ragtriage.text.words import terms

_ABOUT_THE_SOURCES = set(
    terms("summarise summarize summary article text passage document news please write give brief")
)


def is_about_the_sources(question: str) -> bool:
    """Whether it only says what to do with a given text, as "Summarise the article" does."""
    found = set(terms(question))
    return bool(found) and found <= _ABOUT_THE_SOURCES
