"""What a run was made with, as dotted settings, so that runs can be told apart by what differs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from ragtriage.config.sweeping import as_typed
from ragtriage.runs.results import Results

Setup = dict[str, str]
COMMIT = "commit"
_OF_THE_SAMPLES = {
    "generator": "generator",
    "generator.model": "generator_model",
    "generator.temperature": "temperature",
    "generator.top_k": "top_k",
    "generator.version": "generator_version",
    "generator.params": "generator_params",
}


def setup_of(run: Results) -> Setup:
    """What changes only speed or price is left out. The system's settings come from the samples,
    since it may have been frozen by another command."""
    source, config = run.manifest["samples"], run.manifest["config"]
    dataset = config["dataset"] if config["dataset"]["name"] != "file" else {}
    drawn = {key: config["dataset"].get(key) for key in ("sample", "seed", "since", "until")}
    found = {
        "dataset": {"file": source.get("source") and PurePath(source["source"]).name}
        | drawn
        | {key: value for key, value in dataset.items() if key not in ("path", "url", "sha256")},
        "generator": source.get("generator_settings", {}),
    }
    recorded = {key: source.get(name) for key, name in _OF_THE_SAMPLES.items()}
    commit = source.get("git_commit") and source["git_commit"][:7] + "+" * source["git_dirty"]
    return {
        **dict(_dotted(found)),
        **dict(_dotted(recorded)),
        **scoring_of(run),
        **dict(_dotted({"diagnosis": config["diagnosis"], COMMIT: commit})),
    }


def scoring_of(run: Results) -> Setup:
    """The part that says how it was scored."""
    config, judge = run.manifest["config"], run.settings.judge
    shaping = {key: value for key, value in config["judge"].items() if key in judge.shaping()}
    shaping["replicate"] = judge.replicate
    scoring = {"judge": shaping, "scoring": config["scoring"], "rules": config.get("rules")}
    return dict(_dotted(scoring))


def differing(setups: Sequence[Setup]) -> list[str]:
    keys = dict.fromkeys(key for setup in setups for key in setup)
    return [key for key in keys if len({setup.get(key) for setup in setups}) > 1]


def telling(setups: Sequence[Setup]) -> list[str]:
    """As few of those as tell the runs apart: another judge has another URL too, and so on."""
    chosen: list[str] = []
    kinds = 1
    for key in differing(setups):
        now = len({tuple(setup.get(one) for one in [*chosen, key]) for setup in setups})
        if now > kinds:
            chosen, kinds = [*chosen, key], now
    return chosen


def _dotted(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A section's `name` is its preset, which is typed as `judge=openai`."""
    for key, value in sorted(values.items(), key=lambda pair: pair[0] != "name"):
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        elif value is not None:
            is_preset = key == "name" and prefix.count(".") == 1
            yield prefix[:-1] if is_preset else prefix + key, as_typed(value)
