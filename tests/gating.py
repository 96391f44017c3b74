"""What the tests of the gate and of compare share."""

import ragtriage
from ragtriage.analysis.baseline import make_baseline
from ragtriage.api.run import results_of

USUAL = [0.2, 1.0] * 10


@ragtriage.metric(needs=["given"])
def given(sample, scoring):
    return ragtriage.Score(sample.extra["given"])


def scored(values, metric=given, **changes):
    items = [
        {"id": n, "question": f"q{n}", "given": value} | changes.get(f"item{n}", {})
        for n, value in enumerate(values)
    ]
    return ragtriage.evaluate(items, [metric])


def write_baseline(path, *runs):
    made = make_baseline({str(n): results_of(run) for n, run in enumerate(runs)})
    path.write_text(made.model_dump_json())
    return path
