"""Whether two sets of scores are on one scale, and which of their items are the same."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ragtriage.base.errors import UserError
from ragtriage.base.files import digest
from ragtriage.metrics.registry import BUILT_IN
from ragtriage.runs.results import Results
from ragtriage.samples.table import from_frame

_SETTINGS_READ = {
    "retrieval_relevance": ("tau",),
    "retrieval_overall": ("tau",),
    "answer_overall": ("weights",),
    "factual_correctness": ("factual_mode",),
    **dict.fromkeys(("precision_at_k", "recall_at_k", "ndcg_at_k"), ("k",)),
}


def scales(results: Results) -> dict[str, dict[str, Any]]:
    """For each metric, all that gives its scores their meaning."""
    manifest, found = results.manifest, {}
    for metric in results.metrics:
        scale = {"metric version": manifest["metrics"].get(metric)}
        scale |= {
            f"scoring.{k}": manifest["config"]["scoring"][k] for k in _SETTINGS_READ.get(metric, ())
        }
        if metric not in BUILT_IN or BUILT_IN[metric].judged:
            scale |= {
                f"judge's {key.replace('_', ' ')}": value
                for key, value in manifest["judge"].items()
            }
        if not metric.endswith("answer_relevancy"):
            scale.pop("judge's embedding model", None)
        if metric.startswith("ragas_"):
            scale["RAGAS version"] = manifest["packages"].get("ragas")
        if metric.startswith("calibration_"):
            scale["panel of judges"] = manifest.get("panel")
        found[metric] = scale
    return found


def check_scales(
    before: Mapping[str, dict[str, Any]],
    after: Mapping[str, dict[str, Any]],
    metrics: Iterable[str],
) -> None:
    for metric in metrics:
        for key in {**before[metric], **after[metric]}:
            old, new = before[metric].get(key), after[metric].get(key)
            if old != new:
                raise UserError(
                    f"The runs are not comparable: for {metric}, the {key} differs ({old} and {new}). "
                    "Score both sets of samples the same way."
                )


def fingerprints(results: Results) -> dict[str, str]:
    """By id, a digest of the question and its labels: what the system under test does not control."""
    asked = results.samples.with_columns(answer=None, contexts=None)
    found = {}
    for sample in from_frame(asked):
        keywords = sample.keywords and sorted(sample.keywords)
        labels = [sample.reference, sample.relevant_ids, keywords]
        found[sample.id] = digest([sample.question, *labels])[:12]
    return found


def paired(
    before: Mapping[str, str], after: Mapping[str, str]
) -> tuple[list[str], dict[str, list[str]]]:
    """The ids that are the same item in both, and those left out by why."""
    same = [id for id in after if before.get(id) == after[id]]
    if not same:
        raise UserError(
            "The runs are not comparable: they share no item with the same id, question and labels."
        )
    left_out = {
        "added": [id for id in after if id not in before],
        "edited": [id for id in after if before.get(id, after[id]) != after[id]],
        "removed": [id for id in before if id not in after],
    }
    return same, {why: ids for why, ids in left_out.items() if ids}
