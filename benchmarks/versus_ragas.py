"""Our six metrics beside RAGAS's four, on a scripted server with a fixed delay and cold caches.

python -m benchmarks.versus_ragas [DATA_DIR]

With DATA_DIR, ragtruth_qa.jsonl from it is run too.
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.harness import benchmark_items, timed
from tests.scripted import Server

os.environ["RAGAS_DO_NOT_TRACK"] = "true"
DELAY, CONCURRENCY = 0.25, 16
THEIR_FOUR = ["faithfulness", "answer_relevancy", "context_relevance", "response_groundedness"]


def score(system: str, items: str, *overrides: str) -> None:
    """Runs in its own process. It prints the seconds of scoring, which leave out imports."""
    from ragtriage.config.composing import parse_overrides
    from ragtriage.metrics.ragas import ragas_metrics
    from ragtriage.runs.preparing import prepare

    job = prepare(items, overrides=parse_overrides(overrides))
    __import__(
        "ragtriage.judges.llm.judge" if system == "ragtriage" else "ragas.metrics.collections"
    )
    started = time.perf_counter()
    if system == "ragtriage":
        scores = job.run(lambda rows: None).scores
    else:
        scores = job.score_with_ragas(ragas_metrics(THEIR_FOUR), lambda rows: None).scores
    if errors := (scores["status"] == "error").sum():
        sys.exit(f"{errors} rows are errors")
    print(time.perf_counter() - started)


def measure(system: str, items: Path, tokenizer: Any) -> dict[str, float]:
    with Server(DELAY) as server, tempfile.TemporaryDirectory() as cache:
        settings = [*server.arguments(concurrency=CONCURRENCY), f"cache.dir={cache}"]
        run = timed(
            [
                sys.executable,
                "-m",
                "benchmarks.versus_ragas",
                "--score",
                system,
                str(items),
                *settings,
            ]
        )
    prompts = [
        "\n".join([*(m["content"] for m in body.get("messages", ())), *body.get("input", ())])
        + (json.dumps(body["response_format"]) if "response_format" in body else "")
        for body in (request.body for request in server.requests)
    ]
    return {
        "requests": len(prompts),
        "prompt characters": sum(map(len, prompts)),
        "prompt tokens": sum(len(encoded.ids) for encoded in tokenizer.encode_batch(prompts)),
        "scoring seconds": float(run.output.split()[-1]),
        "process seconds": run.seconds,
        "peak MB": run.peak_mb,
    }


def main(data: str | None = None) -> None:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    with tempfile.TemporaryDirectory() as folder:
        sets = [benchmark_items(100, Path(folder, "benchmark.jsonl"))]
        for items in sets + ([Path(data, "ragtruth_qa.jsonl")] if data else []):
            ours, theirs = (measure(system, items, tokenizer) for system in ("ragtriage", "RAGAS"))
            print(f"\n| {items.stem} | ragtriage | RAGAS | ratio |\n|---|--:|--:|--:|")
            for name in ours:
                print(
                    f"| {name} | {ours[name]:,.1f} | {theirs[name]:,.1f} | {ours[name] / theirs[name]:.2f} |",
                    flush=True,
                )
        ours = measure("ragtriage", benchmark_items(500, Path(folder, "500.jsonl")), tokenizer)
        ideal = ours["requests"] * DELAY / CONCURRENCY
        for name in ("scoring seconds", "process seconds"):
            print(
                f"500 items: {ours[name]:.1f} {name}, {ours[name] / ideal:.2f} of the ideal {ideal:.1f}"
            )


if __name__ == "__main__":
    score(*sys.argv[2:]) if sys.argv[1:2] == ["--score"] else main(*sys.argv[1:])
