"""What a page says that its metrics mean."""

from __future__ import annotations

from ragtriage.metrics.composites import COMPOSITES
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.runs.results import Results
from ragtriage.scoring.records import Record


def meanings(results: Results) -> dict[str, str]:
    """A sentence or two for each metric, by its name."""
    return {name: _meaning(name, record) for name, record in results.records.items()}


def _meaning(name: str, record: Record) -> str:
    beside = (record.traits.beside or "").replace("_", " ")
    if record.traits.subject == "judges":
        return f"How closely the judges agree on {beside}: 1 less the widest gap between them."
    if record.traits.subject == "ragas":
        return f"RAGAS's own score. The nearest of our metrics is {beside}."
    if record.scale.rule:
        return f"1 if the answer keeps this rule, and 0 if it breaks it: “{record.scale.rule}”"
    ours = BUILT_IN.get(name) or COMPOSITES.get(name)
    if record.source or not ours:
        return f"{record.description} A metric of your own, from {record.source or name}.".strip()
    settings = record.scale.settings
    meaning = ours.description.replace("τ", str(settings.get("tau", "τ")))
    meaning = meaning.replace("top k", f"top {settings.get('k', 'k')}")
    meaning = meaning.replace("over k", f"over {settings.get('k', 'k')}")
    mode = settings.get("factual_mode")
    return f"{meaning} This run uses {mode}." if mode else meaning
