"""The judge, its endpoint and its key."""

from __future__ import annotations

import os
from functools import partial
from itertools import cycle
from typing import Any

import streamlit as st

from ragtriage.config.composing import load_settings, presets
from ragtriage.config.settings import JudgeSettings
from ragtriage.judges.factory import set_up
from ragtriage.ui import places
from ragtriage.ui.wording import MORE_OF_THE_JUDGE, control, said

_EFFORTS = ("none", "minimal", "low", "medium", "high")
_CASCADE = "The local judge goes first, and an LLM takes what it doubts or cannot judge."


def judge() -> tuple[dict[str, Any], str | None]:
    """The settings, and apart from them the pasted key, which is never stored."""
    names = sorted(presets("judge"), key=lambda name: (name != "local", name != "cascade"))
    left, right = st.columns(2)
    name = control(left.selectbox, "judge", names)
    made_by = "The page “Fit” makes a profile from your labels."
    profile = control(
        right.selectbox, "judge.profile", places.profiles(), None, placeholder="none", help=made_by
    )
    chosen = {"judge": name, "judge.profile": profile and str(places.profile_file(profile))}
    setup = set_up(preset := load_settings({"judge": name}).judge)
    if summary := (_CASCADE if setup.tiers else setup.summary):
        st.caption(summary)
    if not setup.sends_requests:
        return chosen, None
    chosen |= _endpoint(preset)
    key = pasted_key(name, chosen["judge.api_key_env"])
    chosen |= _prices(preset) | (_shares(preset) if setup.tiers else {})
    with st.expander(MORE_OF_THE_JUDGE):
        return chosen | _limits(preset), key


def pasted_key(of: str, variable: str | None) -> str | None:
    """`variable` is the environment's, which stands in if no key is pasted."""
    is_set = variable and os.environ.get(variable, "").strip()
    key = control(
        st.text_input,
        "judge.api_key_env",
        of=of,
        type="password",
        autocomplete="off",
        help="It stays in memory, for this browser tab and its runs only.",
    )
    if is_set:
        st.caption(said(f"If this is empty, the key in {variable} is used."))
    return key.strip() or None


def variable_for(endpoint: str | None, preset: JudgeSettings) -> str | None:
    """The environment's key is for the preset's own endpoint, and never for one that was typed."""
    is_its_own = preset.base_url and (endpoint or "").rstrip("/") == preset.base_url.rstrip("/")
    return preset.api_key_env if is_its_own else None


def _endpoint(preset: JudgeSettings) -> dict[str, Any]:
    left, right = st.columns(2)
    model = control(left.text_input, "judge.model", preset.model or "", of=preset.name)
    endpoint = control(right.text_input, "judge.base_url", preset.base_url or "", of=preset.name)
    return {
        "judge.model": model.strip() or None,
        "judge.base_url": endpoint.strip() or None,
        "judge.api_key_env": variable_for(endpoint.strip(), preset),
    }


def _prices(preset: JudgeSettings) -> dict[str, Any]:
    ask = partial(
        control, of=preset.name, value=None, format="%g", placeholder="for a million tokens"
    )
    keys = ("judge.price.input", "judge.price.output")
    return {
        key: ask(place.number_input, key, 0.0)
        for key, place in zip(keys, st.columns(2), strict=True)
    }


def _shares(preset: JudgeSettings) -> dict[str, Any]:
    left, right = st.columns(2)
    share = "The most that it sends, of the requests that the LLM alone would take."
    sample = "Items drawn for the LLM, to measure how far the two judges differ."
    return {
        "judge.share": control(
            left.slider, "judge.share", 0.0, 1.0, preset.share, 0.05, help=share
        ),
        "judge.sample": control(
            right.number_input, "judge.sample", 0, value=preset.sample, help=sample
        ),
    }


def _limits(preset: JudgeSettings) -> dict[str, Any]:
    """A report is the same file for every reader, and calls these by their keys."""
    places, chosen = cycle(st.columns(2)), dict[str, Any]()

    def ask(widget: str, key: str, *more: Any, **options: Any) -> None:
        called = f"In a report, this is `{key}`."
        place = getattr(next(places), widget)
        chosen[key] = control(place, key, *more, of=preset.name, help=called, **options)

    effort = _EFFORTS.index(preset.reasoning_effort) if preset.reasoning_effort else None
    ask("number_input", "judge.context_tokens", 1024, value=preset.context_tokens, step=1024)
    ask("number_input", "judge.max_tokens", 1, value=preset.max_tokens, step=256)
    ask("selectbox", "judge.reasoning_effort", _EFFORTS, effort, placeholder="the server's own")
    ask("number_input", "judge.concurrency", 1, 512, preset.concurrency)
    ask("number_input", "judge.requests_per_minute", 1, value=None, placeholder="no limit")
    ask("number_input", "judge.timeout", 1, value=preset.timeout and int(preset.timeout))
    ask("text_input", "judge.embedding.model", preset.embedding.model)
    return chosen
