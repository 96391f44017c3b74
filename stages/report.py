import sys
from pathlib import Path

from ragtriage import pipeline
from ragtriage.console import run_command

if __name__ == "__main__":
    run_command(lambda: pipeline.report(*map(Path, sys.argv[1:])))
