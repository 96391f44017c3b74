"""Reads the samples and their scores, and writes the tables and metrics.json."""

from ragtriage.pipeline import run, stats

if __name__ == "__main__":
    run(stats)
