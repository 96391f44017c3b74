"""The stages of dvc.yaml. The scripts in stages/ import them from here.

`ragtriage init` copies those scripts into users' projects, so each name keeps its arguments.
"""

from ragtriage.pipeline.freezing import build, describe_system, freeze, watch
from ragtriage.pipeline.reporting import report, stats
from ragtriage.pipeline.scoring import calibrate, describe_scores, ragas, score
from ragtriage.pipeline.scripts import run

__all__ = [
    "build",
    "calibrate",
    "describe_scores",
    "describe_system",
    "freeze",
    "ragas",
    "report",
    "run",
    "run_stage",
    "score",
    "stats",
    "watch",
]


def run_stage(name: str) -> None:
    """What the scripts of the first release call."""
    run(globals()[name])
