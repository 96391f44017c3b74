"""What run.json says of a run: its settings, its judge, its versions and what it cost."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import polars as pl

from ragtriage.base.characters import each_text
from ragtriage.base.files import FORMAT_VERSION, digest
from ragtriage.base.messages import Message, Setting
from ragtriage.config.settings import JudgeSettings, Price, Settings
from ragtriage.judges.setup import Identity
from ragtriage.runs.score_set import Origin
from ragtriage.scoring.records import Records


def describe_run(
    settings: Settings,
    name: str,
    key: str,
    provenance: dict[str, Any],
    origins: Sequence[Origin],
    spending: dict[str, Any],
    calls: pl.DataFrame,
) -> dict[str, Any]:
    """It depends on its arguments alone, so making a report again changes none of its bytes."""
    records = {name: record for origin in origins for name, record in origin.records.items()}
    panels = [r.scale.judge for r in records.values() if r.traits.subject == "judges"]
    return {
        "format_version": FORMAT_VERSION,
        "name": name,
        "key": key,
        "run_id": digest([key, [origin.id for origin in origins]]),
        "created": max(origin.created for origin in origins),
        "judge": _judge(settings.judge, records) | _as_sent(calls, bool(panels)),
        **(panels[0] or {} if panels else {}),
        "metrics": {name: record.scale.version for name, record in records.items()},
        "records": {name: record.model_dump(mode="json") for name, record in records.items()},
        "samples": each_text(provenance, str),  # a file has one wording for all its readers
        "totals": spending,
        "warnings": list(map(str, warnings(settings, provenance))),
        "config": settings.as_written() | {"run": {"name": name}},
        "packages": {name: at for origin in origins for name, at in origin.packages.items()},
    }


def settings_used(current: Settings, origins: Sequence[Origin]) -> Settings:
    """The current settings, except where those that made the scores were others."""
    records = [(origin, record) for origin in origins for record in origin.records.values()]
    read = {name: value for _, record in records for name, value in record.scale.settings.items()}
    changes: dict[str, Any] = {"scoring": current.scoring.model_copy(update=read)}
    judged = (
        o for o, record in records if record.scale.judge and record.traits.subject != "judges"
    )
    if origin := next(judged, None):
        then, now = (JudgeSettings(**one) for one in (origin.judge, current.as_written()["judge"]))
        changes["judge"] = current.judge if then.shaping() == now.shaping() else then
    return current.model_copy(update=changes)


def totals(calls: pl.DataFrame, price: Price) -> dict[str, Any]:
    """What was spent now, and what the run would cost with an empty cache."""
    return {"spent": _total(calls.filter(~pl.col("cached")), price), "cold": _total(calls, price)}


def within_share(alone: dict[str, Any], share: float) -> dict[str, Any]:
    """From the totals of an LLM alone, the most that a cascade would spend, and the least that it saves."""
    cold = alone["cold"]
    sent = int(share * cold["requests"] + 1e-9)

    def part(requests: int) -> dict[str, Any]:
        scaled = {k: v and v * requests / max(cold["requests"], 1) for k, v in cold.items()}
        return {key: value if key == "cost" else round(value) for key, value in scaled.items()}

    unpaid = part(min(sent, alone["spent"]["requests"]))
    saved = part(cold["requests"] - sent)
    return {"spent": unpaid, "cold": part(sent), "cascade": {"alone": cold, "saved": saved}}


def warnings(settings: Settings, provenance: dict[str, Any]) -> list[str]:
    found: list[str] = []
    judge, generator = settings.judge.model, provenance.get("generator_model")
    if judge and generator and _without_publisher(judge) == _without_publisher(str(generator)):
        found.append(
            f"The judge, {judge}, also generated the answers. Models favour their own text: "
            "confirm these scores with another judge."
        )
    if (cap := settings.judge.capped().max_tokens) < settings.judge.max_tokens:
        found.append(
            Message(
                Setting("judge.max_tokens"),
                f" is cut from {settings.judge.max_tokens:,} to {cap:,}, a third of ",
                Setting("judge.context_tokens"),
                ". Raise that too if replies need more.",
            )
        )
    return found


def _as_sent(calls: pl.DataFrame, has_a_panel: bool) -> dict[str, Any]:
    """Each set of parameters that went out. A setting that the server never got is recorded as null."""
    counts = calls["sent"].drop_nulls().value_counts().sort("sent")
    sent = [json.loads(text) | {"calls": count} for text, count in counts.iter_rows()]
    if not sent:
        return {}
    is_whole = not has_a_panel and calls.filter(~pl.col("failed"))["sent"].null_count() == 0
    settings = ("temperature", "reasoning_effort") if is_whole else ()
    return {name: None for name in settings if not any(name in one for one in sent)} | {
        "sent": sent
    }


def _without_publisher(model: str) -> str:
    return model.lower().rpartition("/")[2]


def _total(calls: pl.DataFrame, price: Price) -> dict[str, Any]:
    """Reasoning is a part of the completion. A provider's batch costs half."""
    prompt, completion = (int(calls[name].sum()) for name in ("prompt_tokens", "completion_tokens"))
    uncounted = calls.filter(~pl.col("failed"))["prompt_tokens"].null_count()
    batched = calls.filter(pl.col("sent").str.json_path_match("$.batch") == "true")
    saved = (int(batched[name].sum()) / 2 for name in ("prompt_tokens", "completion_tokens"))
    charged = (whole - half for whole, half in zip((prompt, completion), saved, strict=True))
    return {
        "calls": calls.height,
        "requests": int(calls["requests"].sum()),
        "seconds": round(float(calls["seconds"].sum()), 3),
        "prompt_tokens": prompt,
        "completion_tokens": completion,
        "reasoning_tokens": int(calls["reasoning_tokens"].sum()),
        "calls_without_token_counts": uncounted,
        "cost": None if uncounted else price.of(*charged),
    }


def _judge(settings: JudgeSettings, records: Records) -> Identity:
    """The run's own judge, with the versions of all the kinds of question that it was asked."""
    merged: Identity = settings.model_dump(include={"name", "model"}, exclude_none=True)
    merged["versions"] = {}
    for record in records.values():
        if record.scale.judge and record.traits.subject == "system":
            for key, value in record.scale.judge.items():
                merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
    return merged | {"prompts": digest(merged["versions"])[:8]}
