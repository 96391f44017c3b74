"""Reads the dataset, and writes its items and their exports."""

from ragtriage.pipeline import build, run

if __name__ == "__main__":
    run(build)
