import sys
from pathlib import Path

from ragtriage import pipeline
from ragtriage.console import run_command

if __name__ == "__main__":
    run_command(lambda: pipeline.calibrate(sys.argv[1], *map(Path, sys.argv[2:])))
