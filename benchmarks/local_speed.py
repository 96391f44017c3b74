"""Faithfulness on the local judge, beside the plain way of doing it with the same large model.

python -m benchmarks.local_speed DATA_DIR [EVERY]

The plain way judges each claim alone, in float32, against its whole context. Both run on every
EVERY-th row of ragtruth_qa with a cold cache, after the models have loaded.
"""

from __future__ import annotations

import json
import sys
import tempfile
import time
from pathlib import Path

from sklearn.metrics import balanced_accuracy_score

import ragtriage
from ragtriage.judges.local import models
from ragtriage.judges.local.profile import shipped_profile
from ragtriage.judges.local.statements import statements


def main(folder: str, every: str = "19") -> None:
    import torch

    lines = Path(folder, "ragtruth_qa.jsonl").read_bytes().splitlines()
    rows = [json.loads(line) for line in lines[:: int(every)]]
    labels = [row["label_strict_faithfulness"] for row in rows]
    pinned = shipped_profile().models
    for task in ("entailment", "quick_entailment", "embedding"):
        list(models.infer(task, pinned[task], [("Warm", "up")]))

    with tempfile.TemporaryDirectory() as cache:
        started = time.perf_counter()
        scores = ragtriage.evaluate(
            rows, ["strict_faithfulness"], overrides={"cache.dir": cache}
        ).scores
        ours = time.perf_counter() - started

    tokenizer, model = models.load(pinned["entailment"])
    started, plain_passes = time.perf_counter(), []
    for row in rows:
        chances = []
        for claim in (part.text for part in statements(row["answer"]) if part.kind == "claim"):
            with torch.inference_mode():
                encoded = tokenizer(" ".join(row["contexts"]), claim, return_tensors="pt").to(
                    model.device
                )
                chances.append(
                    float(
                        model(**encoded).logits.softmax(-1)[0, model.config.label2id["entailment"]]
                    )
                )
        plain_passes.append(min(chances, default=1) >= 0.5)
    plain = time.perf_counter() - started

    passes = (scores["score"].fill_null(1) == 1).to_list()
    for name, seconds, passed in (("ragtriage", ours, passes), ("plain", plain, plain_passes)):
        accuracy = balanced_accuracy_score(labels, passed)
        print(
            f"{name}: {seconds / len(rows):.2f} s an item, "
            f"balanced accuracy {accuracy:.3f} on {len(rows)} rows"
        )
    print(f"{plain / ours:.1f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
